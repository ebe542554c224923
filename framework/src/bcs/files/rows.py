"""Rows of cells, and their conversion to numbers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bcs.core.decimals import SURELY_WHOLE, WHOLE_IN_DOUBLE, are_whole, look_like_floats
from bcs.core.errors import InputError
from bcs.files.cells import decimal_mark, is_missing, is_text, number

GAP = "\x1f"  # parts the cells of a row, whatever parted them in the file
BLOCK = 30_000  # cells converted at once
TOTAL = re.compile(r"(grand )?(total|sum)s?:?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    text: str  # without empty cells at its end

    @property
    def width(self) -> int:
        return self.text.count(GAP) + 1

    def cells(self, first: int | None = None) -> list[str]:
        return [cell.strip() for cell in self.text.split(GAP, first or -1)[:first]]

    @property
    def has_data(self) -> bool:
        """Whether it has a number, or a word such as NaN in place of one, after what may be a label."""
        cells = [cell for cell in self.cells(60) if cell]
        return any(cell != "-" and not is_text(cell) for cell in cells[1:] or cells)

    @property
    def is_labelled(self) -> bool:
        return is_text(self.text.lstrip(GAP).partition(GAP)[0])

    @property
    def is_total(self) -> bool:
        return bool(TOTAL.fullmatch(self.text.lstrip(GAP).partition(GAP)[0].strip()))

    def __str__(self) -> str:
        return f"line {self.line} ({self.text[:40].replace(GAP, ' ').strip()!r})"


def read_numbers(
    rows: list[Row], start: int, width: int, decimal: str | None, doubt_points: bool = False
) -> np.ndarray:
    """The cells from `start` to `width`. `doubt_points` is for files in which 1.234 may mean 1234."""
    decimal = decimal or decimal_mark(_marked_cells(rows, start, doubt_points))
    step = BLOCK // width + 1
    blocks = [_numbers(rows[at : at + step], start, width, decimal) for at in range(0, len(rows), step)]
    return _typed(np.concatenate(blocks))


def _typed(values: np.ndarray) -> np.ndarray:
    """Integers if large numbers are spelled as whole ones, so that no float rounds them. Floats otherwise."""
    if values.dtype != object:
        return values
    cells = values.ravel().tolist()
    large = [cell for cell in cells if abs(cell) >= SURELY_WHOLE]
    is_spelled_whole = bool(large) and all(isinstance(cell, int) for cell in large)
    if (
        is_spelled_whole
        and all(cell.imag == 0 == cell.real % 1 for cell in cells)
        and not look_like_floats(large)
    ):
        integers = [int(cell.real) for cell in cells]
        return np.array(integers, np.int64 if max(map(abs, large)) < 2**63 else object).reshape(values.shape)
    try:
        return values.astype(complex if any(isinstance(cell, complex) for cell in cells) else float)
    except OverflowError:
        raise InputError("it holds a number too large for a float among others that are not whole") from None


def _marked_cells(body: list[Row], start: int, doubt_points: bool) -> Iterator[tuple[int, str]]:
    for row in body:
        if "," in row.text or (doubt_points and "." in row.text):
            yield from ((row.line, cell) for cell in row.cells()[start:] if "," in cell or "." in cell)


def column_numbers(text: bytes | memoryview, decimal: str = ".") -> np.ndarray:
    """One plain, finite number on each line, correctly rounded. Anything else raises a ValueError."""
    import pyarrow as pa
    from pyarrow import csv

    table = csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(delimiter=GAP, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": "float64"}, null_values=[], decimal_point=decimal),
    )
    values = np.concatenate([np.from_dlpack(chunk) for chunk in table["cell"].chunks])
    if not np.isfinite(values).all():
        raise ValueError("not finite")
    return values


def _numbers(rows: list[Row], start: int, width: int, decimal: str) -> np.ndarray:
    """A block with anything but plain numbers is read cell by cell."""
    if all(row.width == width for row in rows):
        column = "\n".join(row.text.split(GAP, start)[-1] for row in rows).replace(GAP, "\n")
        with suppress(ValueError):
            values = column_numbers(column.encode(), decimal).reshape(len(rows), width - start)
            largest = np.abs(values).max(initial=0)
            if largest < SURELY_WHOLE or not are_whole(values):
                return values
            if largest < WHOLE_IN_DOUBLE and not re.search("[.,eE]", column):
                return values.astype(np.int64).astype(object)
    return np.array([_row_numbers(row, start, width, decimal) for row in rows], object)


def _row_numbers(row: Row, start: int, width: int, decimal: str) -> list:
    cells = row.cells()
    if len(cells) > width:
        raise InputError(f"row {row.line} has {len(cells)} columns, and the other rows have {width}")
    cells += [""] * (width - len(cells))
    values = [number(cell, decimal) for cell in cells[start:]]
    if None in values:
        column = start + values.index(None)
        cell, place = cells[column], f"row {row.line}, column {column + 1}"
        if is_missing(cell):
            raise InputError(f"{place} is {cell or 'empty'}, and every entry must be a finite number")
        raise InputError(
            f"{place} holds {cell[:40]!r}, which is not a number. "
            "If it is a name in the first row or column, use --header or --labels"
        )
    return values
