"""NumPy, MATLAB, HDF5 and Matrix Market files. Each claimed shape is checked before its data are read."""

import faulthandler
import io
import math
import os
import re
import signal
import warnings
import zipfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from bcs.core.errors import InputError
from bcs.core.limits import MAX_ENTRIES, require_size
from bcs.files.table import Layout, Table, Variables

SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets"}
NOT_NUMBERS = ("char", "cell", "object", "function", "opaque")


def require_shape(name: str, shape: tuple[int, ...], stored: int | None = None) -> None:
    require_size(name, shape[0] if shape else 1, math.prod(shape[1:]), stored)


def checked(matrix: Any) -> Table:
    """A sparse matrix whose indices lie within its shape. SciPy would crash on any that do not."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return Table(matrix.tocsr())


def npy_header(open_file: Callable[[], IO[bytes]]) -> tuple[tuple[int, ...], np.dtype]:
    with open_file() as file:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        read = (
            np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        )
        shape, _, dtype = read(file)
    return shape, dtype


def npy_array(name: str, open_file: Callable[[], IO[bytes]]) -> Table:
    shape, dtype = npy_header(open_file)
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which are never loaded. "
            "Save numbers with numpy.save, or a sparse matrix with scipy.sparse.save_npz"
        )
    if dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, not {dtype}")
    require_shape(name, shape)
    with open_file() as file:
        return Table(np.lib.format.read_array(file, allow_pickle=False))


def read_npy(path: Path, layout: Layout) -> Variables:
    return {"": partial(npy_array, "the array", lambda: path.open("rb"))}


def read_npz(path: Path, layout: Layout) -> Variables:
    def member(name: str) -> IO[bytes]:
        with zipfile.ZipFile(path) as archive:
            return archive.open(f"{name}.npy")

    def sparse() -> Table:
        from scipy.sparse import load_npz

        stored = max(math.prod(npy_header(partial(member, part))[0]) for part in SPARSE_PARTS & set(names))
        require_shape("the matrix", tuple(variables["shape"]().values.tolist()), stored)
        return checked(load_npz(path))

    with zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    variables: Variables = {name: partial(npy_array, name, partial(member, name)) for name in names}
    if {"format", "shape", "data"} <= set(names):
        return {"A": sparse} | {
            name: variables[name] for name in names if name not in {*SPARSE_PARTS, "_is_array"}
        }
    return variables


def read_mat(path: Path, layout: Layout) -> Variables:
    import h5py
    from scipy.io import whosmat

    if h5py.is_hdf5(path):
        return read_hdf5(path, layout)
    shapes, stored = {}, {}
    for name, shape, kind in whosmat(path):
        if kind not in NOT_NUMBERS and (kind != "struct" or shape == (1, 1)):
            # A header does not tell whether a logical matrix is sparse, but zlib shrinks by 1,032 at most.
            is_sparse = kind == "sparse" or (
                kind == "logical" and 1032 * path.stat().st_size < math.prod(shape)
            )
            shapes[name], stored[name] = (shape, kind), 0 if is_sparse else math.prod(shape)
    contents = cache(partial(_load_mat, path, [name for name in shapes if stored[name] <= MAX_ENTRIES]))

    def load(name: str, field: str = "") -> Table:
        require_shape(name, shapes[name][0], stored[name])
        values = contents()[name][field].item() if field else contents()[name]
        return checked(values) if hasattr(values, "nnz") else Table(values)

    variables: Variables = {}
    for name, (_, kind) in shapes.items():
        fields = contents()[name].dtype.names or () if kind == "struct" else [""]
        variables |= {f"{name}.{field}".rstrip("."): partial(load, name, field) for field in fields}
    return variables


def _load_mat(path: Path, names: list[str]) -> dict[str, Any]:
    """SciPy's reader crashes the interpreter on some damaged files, so a forked copy tries it first."""
    from scipy.io import loadmat

    if hasattr(os, "fork"):
        with warnings.catch_warnings(action="ignore"):  # the copy uses no other thread's locks
            if not (child := os.fork()):
                try:
                    faulthandler.disable()
                    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
                    loadmat(path, variable_names=names)
                finally:
                    os._exit(0)
        if os.waitpid(child, 0)[1]:
            raise ValueError("it is damaged")
    return loadmat(path, variable_names=names)


def read_hdf5(path: Path, layout: Layout) -> Variables:
    """Plain HDF5, and MATLAB's v7.3, which stores arrays transposed."""
    import h5py

    def numbers(dataset: h5py.Dataset) -> np.ndarray:
        require_shape(dataset.name.lstrip("/"), dataset.shape)
        values = np.asarray(dataset[()])
        return values["real"] + 1j * values["imag"] if values.dtype.names == ("real", "imag") else values

    def load(name: str) -> Table:
        with h5py.File(path) as file:
            node = file[name]
            if "MATLAB_sparse" in node.attrs:
                from scipy.sparse import csc_array

                shape = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
                require_shape(name, shape, 0)
                if "data" not in node:
                    return checked(csc_array(shape))
                return checked(csc_array(tuple(numbers(node[part]) for part in ("data", "ir", "jc")), shape))
            if node.attrs.get("MATLAB_empty"):  # its data are its shape
                shape = tuple(numbers(node).ravel().tolist())
                require_shape(name, shape)
                return Table(np.zeros(0).reshape(shape))
            return Table(numbers(node).T if "MATLAB_class" in node.attrs else numbers(node))

    def visit(name: str, node: Any) -> None:
        is_array = isinstance(node, h5py.Dataset) and node.dtype.kind in "biufcV"
        is_part = "MATLAB_sparse" in node.parent.attrs or name.startswith("#")
        is_text = node.attrs.get("MATLAB_class") in (b"char", b"string")
        if (is_array or "MATLAB_sparse" in node.attrs) and not (is_part or is_text):
            variables[name.replace("/", ".")] = partial(load, name)

    variables: Variables = {}
    with h5py.File(path) as file:
        file.visititems(visit)
    return variables


def read_matrix_market(path: Path, layout: Layout) -> Variables:
    def load() -> Table:
        from scipy.io import mminfo, mmread

        rows, columns, entries, form, kind, _ = mminfo(path)
        require_size("the matrix", rows, columns, entries if form == "coordinate" else None)
        data = path.read_bytes()
        # SciPy stops at a character that it does not expect, and so would read 1,5 as 1.
        body = re.sub(rb"(?m)^[ \t]*%.*", b"", data)
        if stray := body.translate(None, b"0123456789+- \t\r\n" + (b"" if kind == "integer" else b".eE")):
            raise InputError(f"it has '{stray[:1].decode('latin-1')}' among its {kind} numbers")
        if entries > len(body):
            raise InputError(f"its header claims {entries:,} entries, and the file is too short for them")
        values = mmread(io.BytesIO(data + b"\n"))
        return checked(values) if form == "coordinate" else Table(values)

    return {"": load}
