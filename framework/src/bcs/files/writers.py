"""Writes arrays in the format that a path's suffix names."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bcs.core.errors import InputError
from bcs.files.images import LOSSLESS
from bcs.files.output import atomic, inert

SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " "}
CONTAINERS = (".npz", ".mat", ".xlsx")
ARRAYS = (*SEPARATORS, ".npy", *CONTAINERS, ".mtx")
SHEET_SHAPE = (1_048_575, 16_383)  # leaving room for names


def check_writable(
    path: str | Path, shape: tuple[int, ...] = (), images: bool = False, holds_two: bool = False
) -> None:
    """Refuse a suffix that is not written, or a shape that its format cannot hold."""
    suffix, known = Path(path).suffix.lower(), ARRAYS + LOSSLESS if images else ARRAYS
    if holds_two and suffix not in CONTAINERS:
        raise InputError(f"{path} cannot hold both A and y. Use {', '.join(CONTAINERS)}, or two files")
    if suffix not in known:
        raise InputError(f"cannot tell a format to write from the name {path}. End it in: {', '.join(known)}")
    if suffix == ".xlsx" and any(side > most for side, most in zip(shape, SHEET_SHAPE, strict=False)):
        raise InputError(f"cannot write {path}: an array of shape {shape} does not fit on a sheet. Use .npz")


def write_array(
    path: str | Path,
    name: str,
    values: np.ndarray,
    rows: list[str] | None = None,
    columns: list[str] | None = None,
) -> None:
    """Write one array in full precision, with NaN where it is masked. Text and sheets also hold the names."""
    check_writable(path, values.shape)
    suffix = Path(path).suffix.lower()
    lines = _lines(name, values, rows, columns)
    values = np.ma.filled(values.astype(float), np.nan) if np.ma.is_masked(values) else np.asarray(values)
    if suffix in (".npz", ".mat"):
        return write_variables(path, {name: values} | ({"names": np.array(rows)} if rows else {}))
    with atomic(path) as temporary:
        if suffix == ".xlsx":
            _write_sheets(temporary, {name: lines})
        elif suffix in SEPARATORS:
            # Excel takes a file for UTF-8 only after a byte-order mark.
            encoding = "ascii" if "".join((rows or []) + (columns or [])).isascii() else "utf-8-sig"
            with temporary.open("w", encoding=encoding, newline="") as text:
                writer = csv.writer(text, delimiter=SEPARATORS[suffix], lineterminator="\n")
                writer.writerows((map(inert, line) for line in lines) if rows or columns else lines)
        else:
            with temporary.open("wb") as file:
                if suffix == ".npy":
                    np.save(file, values)
                else:
                    from scipy.io import mmwrite

                    mmwrite(file, values.reshape(len(values), -1), symmetry="general")


def write_variables(path: str | Path, variables: dict[str, np.ndarray]) -> None:
    """Write several arrays to one .npz, .mat or .xlsx file."""
    suffix = Path(path).suffix.lower()
    for values in variables.values():
        check_writable(path, values.shape, holds_two=True)
    with atomic(path) as temporary:
        if suffix == ".xlsx":
            return _write_sheets(
                temporary, {name: _lines(name, values) for name, values in variables.items()}
            )
        with temporary.open("wb") as file:
            if suffix == ".npz":
                np.savez(file, **variables)  # type: ignore[arg-type]
            else:
                from scipy.io import savemat

                savemat(file, variables, oned_as="column")


def _lines(
    name: str, values: np.ndarray, rows: list[str] | None = None, columns: list[str] | None = None
) -> Iterator[list[Any]]:
    values = values[:, None] if values.ndim == 1 else values
    if rows or columns:
        count = values.shape[1]
        numbered = [name] if count == 1 else [f"{name}{at + 1}" for at in range(count)]
        yield (["name"] if rows else []) + (columns or numbered)
    for at, line in enumerate(values):
        yield ([rows[at]] if rows else []) + ["NaN" if cell is None else cell for cell in line.tolist()]


def _write_sheets(path: Path, sheets: dict[str, Iterable[list[Any]]]) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with path.open("wb") as file, Workbook(file, options) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for row, line in enumerate(lines):
                for column, cell in enumerate(line):
                    is_text = isinstance(cell, str | complex)
                    (sheet.write_string if is_text else sheet.write_number)(
                        row, column, str(cell) if is_text else cell
                    )
