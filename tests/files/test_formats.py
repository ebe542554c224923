"""Binary formats, `m n` systems, images, and writing."""

import contextlib
import io
import os
import struct
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse

from bcs import InputError, files

A = np.array([[1.5, 0, -2], [0, 0.1, 3]])
Y = np.array([-0.5, 3])
WRITTEN = [".csv", ".tsv", ".txt", ".npy", ".npz", ".mat", ".mtx", ".xlsx"]


def save_v73(path, **variables):
    """MATLAB's layout: a text header, then HDF5 with each array transposed."""

    def stored(values):
        if not np.iscomplexobj(values):
            return values
        return np.rec.fromarrays([values.real, values.imag], names="real,imag")

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            if sparse.issparse(values):
                node = file.create_group(name)
                node.attrs["MATLAB_sparse"] = values.shape[0]
                node.update(
                    data=stored(values.data), ir=values.indices.astype("u8"), jc=values.indptr.astype("u8")
                )
            else:
                node = file.create_dataset(name, data=stored(values.T))
            node.attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.mark.parametrize("suffix", WRITTEN)
@pytest.mark.parametrize("factor", [1, 1 + 2j])
def test_what_is_written_reads_back(tmp_path, suffix, factor):
    paths = tmp_path / f"A{suffix}", tmp_path / f"y{suffix.upper().replace('MAT', 'npy')}"
    files.write_array(paths[0], "A", A * factor)
    files.write_array(paths[1], "y", Y * factor)
    system = files.read_system(*paths)
    assert (system.A.tolist(), system.y.tolist()) == ((A * factor).tolist(), (Y * factor).tolist())


@pytest.mark.parametrize("matrix", [A.astype(np.float32), sparse.csc_array(A * 1j)])
@pytest.mark.parametrize("save", [save_v73, lambda path, **variables: scipy.io.savemat(path, variables)])
def test_matlab_keeps_types(tmp_path, matrix, save):
    save(tmp_path / "d.mat", Phi=matrix, b=Y[:, None], x=np.ones((3, 1)))
    system = files.read_system(tmp_path / "d.mat")
    assert (system.A.dtype, sparse.issparse(system.A)) == (matrix.dtype, sparse.issparse(matrix))
    assert abs(system.A - matrix).max() == 0
    assert system.y.tolist() == Y.tolist()


def test_struct_group_and_sparse_files(tmp_path):
    scipy.io.savemat(tmp_path / "s.mat", {"data": {"A": A, "y": Y}, "title": "run"})
    with h5py.File(tmp_path / "g.h5", "w") as file:
        file.update({"run/A": A, "run/y": Y})
    for name in ("s.mat", "g.h5"):
        assert files.read_system(tmp_path / name).A.tolist() == A.tolist()
    scipy.io.mmwrite(tmp_path / "A.mtx", sparse.coo_array(A))
    for form in ("csr", "coo", "dia"):
        sparse.save_npz(tmp_path / f"{form}.npz", sparse.coo_array(A).asformat(form))
    for name in ("A.mtx", "csr.npz", "coo.npz", "dia.npz"):
        assert files.read_system(tmp_path / name, tmp_path / "g.h5").A.toarray().tolist() == A.tolist()


def test_a_choice_of_variables_is_listed(tmp_path):
    path = tmp_path / "d.npz"
    np.savez(path, first=A, second=Y)
    with pytest.raises(InputError, match=r"holds first, second.*--a-var"):
        files.read_system(path)
    with pytest.raises(InputError, match=r"no variable or sheet 'A'\. It holds: first, second"):
        files.read_system(path, a_var="A")
    assert files.read_system(path, a_var="first").y.tolist() == Y.tolist()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(str(tmp_path / "sprung"))])
    np.save(tmp_path / "A.npy", trap)
    np.savez(tmp_path / "A.npz", A=trap, y=Y)
    for name in ("A.npy", "A.npz"):
        with pytest.raises(InputError, match="pickled"):
            files.read_system(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_huge_claims_are_refused_from_the_header(tmp_path):
    side = 10**6
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (side, side)}
    )
    (tmp_path / "a.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("A.npy", header.getvalue())
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix array real general\n{side} {side}\n1\n")
    (tmp_path / "b.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{side}00 9 1\n1 1 1\n")
    (tmp_path / "a.dat").write_text(f"{side} {side}\n1 2\n")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("A", (side, side), float, chunks=(8, 8))
    scipy.io.savemat(mat := tmp_path / "a.mat", {"A": A})
    mat.write_bytes(mat.read_bytes().replace(struct.pack("<ii", 2, 3), struct.pack("<ii", side, side)))
    for path in list(tmp_path.iterdir()):
        with pytest.raises(InputError, match="limit"):
            files.read_system(path)
    (tmp_path / "a.pgm").write_bytes(b"P5 90000 90000 255 ")
    with pytest.raises(InputError, match="limit"):
        files.read_image(tmp_path / "a.pgm")


def test_faults_that_libraries_let_through(tmp_path):
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\n1,5\n")
    with pytest.raises(InputError, match="',' among its real numbers"):
        files.read_array(tmp_path / "a.mtx")
    np.savez(tmp_path / "a.npz", format="csr", shape=[1, 2], data=[1.0], indices=[10**6], indptr=[0, 1])
    with pytest.raises(InputError, match="damaged"):
        files.read_array(tmp_path / "a.npz")
    scipy.io.savemat(mat := tmp_path / "a.mat", {"A": A})
    mat.write_bytes(
        mat.read_bytes().replace(struct.pack("<ii", 9, A.nbytes), struct.pack("<ii", 0, A.nbytes))
    )
    with pytest.raises(InputError, match="damaged"):
        files.read_array(mat)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for suffix in WRITTEN:
        files.write_array(folder / f"a{suffix}", "A", A, ["p", "q"] if suffix == ".csv" else None)
    save_v73(folder / "b.mat", A=A)
    sparse.save_npz(folder / "b.npz", sparse.csr_array(A), compressed=False)
    files.write_image(folder / "a.png", A > 0)
    (folder / "a.dat").write_text("2 2 1\n1 2 3\n4 5 9\nBOUNDS 2\n1 1\n")
    return folder


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["a.csv", "a.txt", "a.npy", "a.npz", "a.mtx", "a.xlsx", "b.mat", "b.npz", "a.png", "a.dat"]
)
@given(place=st.floats(0, 1), cut=st.sampled_from([0, 1, 4, 10**6]), junk=st.binary(max_size=8))
def test_any_bytes_end_in_an_answer_or_a_refusal(samples, name, place, cut, junk):
    data = (samples / name).read_bytes()
    at = int(place * len(data))
    path = samples / f"damaged-{name}"
    path.write_bytes(data[:at] + junk + data[at + cut :])
    with contextlib.suppress(InputError):
        system = files.read_system(path, y_var=None if name == "a.dat" else "last")
        assert system.A.shape[0] == len(system.y)


def test_equations(tmp_path):
    def read(text):
        (tmp_path / "s.dat").write_text(text)
        return files.read_system(tmp_path / "s.dat")

    system = read("% note\n\n2 3 1\n1\t2 3 4\n5 6 7 8\nBOUNDS 3\n1 0 1\n")
    assert (system.A.tolist(), system.y.tolist()) == ([[1, 2, 3], [5, 6, 7], [0, 1, 0]], [4, 8, 0])
    assert read("0 3\n").A.shape == (0, 3)
    with pytest.raises(InputError, match="announces 2 equations, and 1 follow"):
        read("2 2\n1 2 3\n")
    with pytest.raises(InputError, match="line 2 has 2 numbers"):
        read("1 2\n1 2\n")


def test_public_data(shared):
    data = shared / "data"
    paths = list((data / "qoblib").glob("*.dat"))
    assert paths
    for path in paths:
        m, system = int(path.name[3:5]), files.read_system(path)
        assert system.A.shape == (m, 10 * (m - 1))
        assert np.all(np.abs(system.y / system.A.sum(axis=1) - 0.5) < 0.25)
    with pytest.raises(InputError, match=r"BOUNDS.*not a binary problem"):
        files.read_system(data / "designs/in_sd.txt")
    assert files.read_array(data / "donoho_tanner/PredPT.mat", var="delta_Pos").ndim == 1
    spiral = data / "images/spiral.png"
    assert np.array_equal(files.read_image(spiral), np.asarray(Image.open(spiral).convert("L")) == 255)


def test_images(tmp_path):
    bits, path = np.kron([[1, 0], [1, 1]], np.ones((8, 8), int)), tmp_path / "a.png"
    clear = np.dstack([0 * bits] * 3 + [255 - 255 * bits])
    for pixels in (254 * bits, 7 + bits, np.dstack([255 * bits] * 3), clear):
        Image.fromarray(pixels.astype(np.uint8)).save(path)
        assert np.array_equal(files.read_image(path), bits)
    Image.fromarray((300 + bits).astype(np.uint16)).save(path)
    assert files.read_image(path, 2).tolist() == [[1, 0], [1, 1]]
    Image.linear_gradient("L").save(path)
    with pytest.raises(InputError, match="256 grey levels"):
        files.read_image(path)


def test_a_failure_leaves_the_old_file(tmp_path):
    path = tmp_path / "new/x.csv"
    files.write_array(path, "x", np.array([1, 0]))
    with pytest.raises(KeyboardInterrupt), files.atomic(path) as temporary:
        assert (temporary.parent, temporary.name[0], temporary.suffix) == (path.parent, ".", ".csv")
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_text(), list(path.parent.iterdir())) == ("1\n0\n", [path])


def test_names_stay_text(tmp_path):
    files.write_array(tmp_path / "x.xlsx", "x", np.array([1, 0]), ["=1+1", "007"])
    cells = openpyxl.load_workbook(tmp_path / "x.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[1:]] == [("=1+1", "s"), ("007", "s")]
    files.write_array(tmp_path / "x.csv", "x", np.array([-1, 1]), ["=1+1", "é"])
    assert (tmp_path / "x.csv").read_text("utf-8") == "\ufeffname,x\n'=1+1,-1\né,1\n"
    frames = [pd.DataFrame({"@a": ["-b"], "c": [-1]}), pd.DataFrame({"c": [2], "@a": ["d"]})]
    files.write_table(tmp_path / "t.csv", frames)
    assert (tmp_path / "t.csv").read_text() == "'@a,c\n'-b,-1\nd,2\n"


def test_the_import_is_light():
    code = "import sys, bcs.files; print({'pandas', 'pyarrow', 'h5py', 'PIL', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
