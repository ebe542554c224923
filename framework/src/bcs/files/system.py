"""Puts A and y together from one file or two, and checks that they belong together."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bcs.core.errors import InputError
from bcs.core.limits import require_size
from bcs.core.sensing import is_sparse
from bcs.files.equations import read_equations
from bcs.files.grid import counts
from bcs.files.images import IMAGES, read_image
from bcs.files.rows import TOTAL
from bcs.files.source import Source, usual
from bcs.files.table import Layout, Table, listed, note, reading

AUTOMATIC = Layout()
LONG_COUNT = 8  # a shorter row of 0, 1, 2, ... may well be an equation


@dataclass(frozen=True)
class System:
    A: Any  # as stored: dense or sparse, of any numeric type
    y: np.ndarray  # (M,), or (M, K) for several right-hand sides
    names: list[str] | None  # of the unknowns
    y_names: list[str] | None  # of the right-hand sides


def read_system(
    path: str | Path,
    y_path: str | Path | None = None,
    *,
    a_var: str | None = None,
    y_var: str | None = None,
    a_layout: Layout = AUTOMATIC,
    y_layout: Layout = AUTOMATIC,
    transpose: bool = False,
) -> System:
    """`a_var` and `y_var` name a variable or a sheet. `y_var` may also name a column."""
    source = Source(path, a_layout)
    if y_path is not None:
        A, y = source.read("A", a_var), _read_y(Source(y_path, y_layout, is_vector=True), y_var)
    elif y_var is None and source.holds_equations():
        with reading(source.path):
            A, y = read_equations(source.lines)
    elif len(source.variables) > 1 and not (a_var and y_var and y_var not in source.variables):
        name = source.choose("A", a_var, y_var or next(iter(usual("y", list(source.variables))), None))
        y_source = source if y_layout == a_layout else Source(path, y_layout)
        A, y = source.load(name), y_source.load(source.choose("y", y_var, name))
    else:
        table = source.read("A", a_var)
        A, y = _split(table.transposed() if transpose else table, y_var, source.path)
        transpose = False

    if A.values.ndim < 2:
        A.values = A.values.reshape(1, -1)
    y.values = _dense(y.values)
    _settle_numbered_header(A, y, transpose)
    A = A.transposed() if transpose else A
    y = _upright(y, *A.values.shape)
    if A.columns and len(A.columns) > 1 and (TOTAL.fullmatch(A.columns[-1]) or A.columns[-1] == "y"):
        raise InputError(f"{path}: the last column of A is '{A.columns[-1]}'. Remove or rename it")
    values = _aligned(y, A.rows, "y", "the rows of A")
    is_batch = values.shape[1] != 1
    return System(A.values, values if is_batch else values[:, 0], A.columns, y.columns if is_batch else None)


def read_default_model(
    path: str | Path, names: list[str] | None = None, decimal: str | None = None
) -> np.ndarray:
    """A default model: one value for each unknown, put in the order of `names` if it has labels."""
    table = Source(path, Layout(decimal=decimal), is_vector=True).read("default_model")
    table.values = _dense(table.values)
    table = table.transposed() if len(table.values) == 1 else table
    return _aligned(table, names, "the default model", "the columns of A")


def read_array(
    path: str | Path, size: int | None = None, var: str | None = None, decimal: str | None = None
) -> np.ndarray:
    """A vector, or a 2-D array for an image. `size` reduces an image to size x size."""
    if Path(path).suffix.lower() in IMAGES:
        return read_image(path, size)
    if size is not None:
        raise InputError(f"only an image can be resized, and {path} is not one")
    values = _dense(Source(path, Layout(decimal=decimal), is_vector=True).read("x", var).values)
    return values.ravel() if 1 in values.shape else values


def _dense(values: Any) -> np.ndarray:
    """As a 2-D array, in which a vector is a column."""
    if is_sparse(values):
        require_size("a vector", values.shape[0], values.shape[-1])
        values = values.toarray()
    return values if values.ndim == 2 else values.reshape(-1, 1)


def _read_y(source: Source, y_var: str | None) -> Table:
    """y from a file of its own, where `y_var` names a variable, or else a column."""
    if y_var is None or y_var in source.variables or len(source.variables) > 1:
        return source.read("y", y_var)
    table = source.read("y")
    if y_var not in (names := table.columns or []):
        choices = listed(names or list(source.variables)) or "one array, without a name"
        raise InputError(f"{source.path} has nothing called '{y_var}'. It holds: {choices}")
    return Table(table.values[:, [names.index(y_var)]], rows=table.rows)


def _split(table: Table, y_var: str | None, path: Path) -> tuple[Table, Table]:
    """A and y from one table in which y is a column."""
    names = table.columns or []
    found = usual("y", names) if y_var is None else [name for name in names if name == y_var]
    if y_var is None and found and found[0].lower() == "b" and "a" in map(str.lower, names):
        found = []  # the columns are merely lettered
    if table.values.ndim != 2 or table.values.shape[1] < 2 or not (len(found) == 1 or y_var == "last"):
        choices = f", or name its column with --y-var: {listed(names)}" if names else ""
        raise InputError(
            f"{path} holds one array, and y was not found in it. Give y's file after it, "
            f"or use --y-var last if y is its last column{choices}"
        )
    width = table.values.shape[1]
    if table.may_have_header and width > 3 and counts(table.values[0]):
        raise _header_doubt(f"the first row of {path} counts its columns")
    at = names.index(found[0]) if found else width - 1
    others = np.delete(np.arange(width), at)
    A = Table(table.values[:, others], names[:at] + names[at + 1 :] or None)
    return A, Table(table.values[:, [at]])


def _header_doubt(cause: str) -> InputError:
    return InputError(
        f"{cause}, so it may hold either names or data. Say which with --header A, both or none"
    )


def _settle_numbered_header(A: Table, y: Table, transpose: bool) -> None:
    """A first row of 0, 1, 2, ... is the header that pandas writes, if the length of y leaves no doubt."""
    if transpose or not A.may_have_header or min(A.values.shape) < 2 or not counts(A.values[0]):
        return
    rows, columns = A.values.shape
    length = y.values.size if len(y.values) == 1 else len(y.values)
    if length == rows - 1 and columns >= LONG_COUNT:
        tables = [A]
    elif len(y.values) == rows and y.may_have_header and A.values[0, 0] == y.values[0, 0] == 0:
        if columns < LONG_COUNT:
            raise _header_doubt("the first row of A counts its columns, and y starts with 0")
        tables = [A, y]
    else:
        return
    for table in tables:
        table.columns = [f"{name:g}" for name in table.values[0].real]
        table.values, table.rows = table.values[1:], table.rows and table.rows[1:]
    note(f"took the first row ({listed(A.columns or [], 3)}) as a header")


def _upright(y: Table, m: int, n: int) -> Table:
    """y with a row for each row of A. Only a single row is ever turned."""
    rows, columns = y.values.shape
    if rows == m:
        return y
    if (rows, columns) == (1, m):
        return y.transposed()
    length = max(rows, columns) if 1 in (rows, columns) else rows
    size = f"has {length} values" if 1 in (rows, columns) else f"is {rows} x {columns}"
    if y.blank and rows < m:
        fix = f"Row {y.blank}, column {columns} of y is empty"
    elif length == n:
        fix = "If each column of A is a measurement, use --transpose"
    elif columns == m:
        fix = "Each right-hand side must be a column of y"
    else:
        fix = "y needs one value for each row of A"
    if abs(length - m) == 1 and not y.blank:
        fix += f". If a first row holds names that are numbers, use --header {'A' if length < m else 'y'}"
    raise InputError(f"A is {m} x {n}, but y {size}. {fix}")


def _aligned(table: Table, wanted: list[str] | None, what: str, whose: str) -> np.ndarray:
    """The table's rows in the order of `wanted`, when both sides have the same labels."""
    labels = table.rows
    if not labels or not wanted or labels == wanted or len(labels) != len(wanted):
        return table.values
    place = {label: at for at, label in enumerate(labels)}
    if len(place) == len(labels) and set(place) == set(wanted):
        note(f"put {what} in the order of {whose}, by their labels")
        return table.values[[place[label] for label in wanted]]
    is_numbering = all(map(str.isdecimal, labels)) and counts([int(label) for label in labels])
    if is_numbering or place.keys().isdisjoint(wanted):
        note(f"the labels of {what} are not those of {whose}, so they were paired in order")
        return table.values
    ours, theirs = next(pair for pair in zip(labels, wanted, strict=True) if pair[0] != pair[1])
    raise InputError(f"the labels of {what} do not match {whose}: it has '{ours}' where they have '{theirs}'")
