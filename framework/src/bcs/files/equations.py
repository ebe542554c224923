"""Integer systems as QOBLIB and solvediophant write them: `m n`, then m rows that end in their sums."""

import re
from itertools import takewhile

import numpy as np

from bcs.core.errors import InputError
from bcs.core.limits import require_size
from bcs.files.rows import GAP, Row, read_numbers
from bcs.files.table import Table, note
from bcs.files.text import content

SIZES = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})(\s+1)?\s*")


def is_equations(lines: list[str]) -> bool:
    _, first = next(content(lines), (0, ""))
    return bool(SIZES.fullmatch(first))


def read_equations(lines: list[str]) -> tuple[Table, Table]:
    (_, sizes), *rest = content(lines)
    m, n = map(int, sizes.split()[:2])
    require_size("the system", m, n)
    rows = [Row(at, GAP.join(line.split())) for at, line in rest]
    body = list(takewhile(lambda row: not row.text[:1].isalpha(), rows))
    if len(body) != m:
        raise InputError(f"its first line announces {m} equations, and {len(body)} follow")
    for row in body:
        if row.width != n + 1:
            raise InputError(f"line {row.line} has {row.width} numbers, and needs {n} and a right-hand side")
    values = read_numbers(body, 0, n + 1, ".") if m else np.zeros((0, n + 1))

    trailer = [word for row in rows[m:] for word in row.cells()]
    bounds = _section(trailer, "BOUNDS", n)
    if bounds.max(initial=0) > 1:
        raise InputError(f"its BOUNDS let unknowns reach {bounds.max()}, so it is not a binary problem")
    barred = (bounds == 0) | (_section(trailer, "SELECTEDCOLUMNS", n) == 0)
    if barred.any():
        values = np.vstack([values, np.append(barred, False).astype(int).astype(values.dtype)])
        note(f"added an equation that holds at 0 the {barred.sum()} unknowns that the file rules out")
    return Table(values[:, :-1]), Table(values[:, -1])


def _section(trailer: list[str], keyword: str, n: int) -> np.ndarray:
    """The value for each unknown that follows a keyword and a count; all 1 without the keyword."""
    if keyword not in trailer:
        return np.ones(n, dtype=int)
    words = list(takewhile(str.isdecimal, trailer[trailer.index(keyword) + 1 :]))
    if len(words) != n + 1:
        raise InputError(f"{keyword} must be followed by a count and {n} whole numbers")
    return np.array(words[1:], dtype=int)
