"""Numbers as people and programs spell them."""

import cmath
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from bcs.core.errors import InputError

WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
MISSING = re.compile(r"|[-+]?(nan|inf(inity)?)|n/?a|null|none|[-?.]|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
REAL = r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?{REAL}(j|[-+]{REAL}j)?")
DIGITS = re.compile(r"[-+]?(\d{1,100000}|\d{16,400}\.0+)")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?")
# Typeset minus signs and apostrophes, Fortran's exponent and MATLAB's imaginary unit.
PLAIN = str.maketrans("\u2212\u2013\u2019di", "--'ej")
SWAP_MARKS = str.maketrans(",.", ".,")


def number(cell: str, decimal: str = ".") -> float | complex | None:
    """The finite number in a cell, or None. Plain digits give an int, of any length."""
    cell = unicodedata.normalize("NFKC", cell).strip().lower()
    if cell in WORDS:
        return WORDS[cell]
    if len(cell) > 400 and not DIGITS.fullmatch(cell):
        return None
    cell = cell.removeprefix("'").translate(PLAIN)
    if decimal == ",":
        cell = cell.translate(SWAP_MARKS)
    if "j" in cell:
        cell = cell.strip("()").replace(" ", "").replace("+-", "-")
    elif THOUSANDS.fullmatch(cell):
        cell = re.sub("[,' ]", "", cell)
    if not NUMBER.fullmatch(cell):
        return None
    if DIGITS.fullmatch(cell):
        return int(Decimal(cell))  # int() alone refuses thousands of digits
    value = complex(cell) if "j" in cell else float(cell)
    return value if cmath.isfinite(value) else None


def is_number(cell: str) -> bool:
    return number(cell) is not None or number(cell, ",") is not None


def is_missing(cell: str) -> bool:
    return bool(MISSING.fullmatch(cell.strip()))


def is_text(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell))


def decimal_mark(cells: Iterable[tuple[int, str]]) -> str:
    """Tell the mark from the first of these cells, each with its line, that can be read in one way only."""
    doubtful = None
    for line, cell in cells:
        with_point, with_comma = number(cell), number(cell, ",")
        if (with_point is None) != (with_comma is None):
            return "," if with_point is None else "."
        if with_point != with_comma:
            doubtful = doubtful or f"'{cell}' on line {line} is either {with_point:g} or {with_comma:g}"
    if doubtful:
        raise InputError(f"{doubtful}. Say which with --decimal point or --decimal comma")
    return "."
