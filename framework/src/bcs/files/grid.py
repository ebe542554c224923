"""Finds the numbers, the header and the labels among the cells of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bcs.core.errors import InputError
from bcs.core.limits import require_size
from bcs.files.cells import decimal_mark, is_missing, is_number, is_text, number
from bcs.files.table import Layout, Table, note

GAP = "\x1f"  # parts the cells of a row, whatever parted them in the file
BLOCK = 100_000  # cells converted at once
MAX_LABEL_COLUMNS = 4
LABEL_HEADING = re.compile(
    r"|#|unnamed: 0|(id|index|label|name|no|nr|row|pool|test|sample|well|measurement)s?[ _.]?(id|no|name)?",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int
    text: str  # without empty cells at its end

    @property
    def width(self) -> int:
        return self.text.count(GAP) + 1

    def cells(self, first: int | None = None) -> list[str]:
        return [cell.strip() for cell in self.text.split(GAP, first or -1)[:first]]

    def __str__(self) -> str:
        return f"line {self.line} ({self.text[:40].replace(GAP, ' ').strip()!r})"


def spread(items: Sequence, count: int = 15) -> Sequence:
    """A few items from all over, the last among them."""
    return items[:: -(len(items) // count + 1)]


def counts(values: Sequence) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return values[0] in (0, 1) and all(value == values[0] + step for step, value in enumerate(values))


def read_grid(rows: list[Row], layout: Layout, doubt_points: bool = False) -> Table:
    """`doubt_points` is for files from where 1.234 may mean 1234."""
    skipped, header, body = _divide(rows, layout)
    margin = min(len(row.text) - len(row.text.lstrip(GAP)) for row in body)
    width = Counter(row.width for row in spread(body)).most_common(1)[0][0]
    names = header.cells() if header else []
    if header and len(names) == width - 1 and names[margin]:  # R gives its row labels no heading
        names.insert(margin, "")
    start = margin + _label_columns(body, margin, width, names, layout)
    if header and len(names) != width:
        raise InputError(f"the header on {header} has {len(names)} cells, and the rows have {width}")
    require_size("the table", len(body), width - start)

    decimal = layout.decimal or decimal_mark(_marked_cells(body, start, doubt_points))
    step = BLOCK // width + 1
    blocks = [_numbers(body[at : at + step], start, width, decimal) for at in range(0, len(body), step)]
    labels = [" ".join(row.cells(start)).strip() for row in body] if start > margin else None
    for row in skipped:
        note(f"skipped {row}, which is not part of the table")
    if labels and any(map(is_number, body[0].cells(start))):
        note(f"took the first column ({labels[0]}, ...) as row labels")
    may_have_header = header is None and layout.header is None
    return Table(np.concatenate(blocks), names[start:] or None, labels, may_have_header)


def _divide(rows: list[Row], layout: Layout) -> tuple[list[Row], Row | None, list[Row]]:
    """Titles and footers, the header, and the rows of data."""

    def has_data(row: Row) -> bool:
        cells = [cell for cell in row.cells(60) if cell]
        return any(cell and not is_text(cell) for cell in cells[1:] or cells)

    def is_remark(row: Row) -> bool:
        """Text, or a short line such as 'Plate 7'. A short row of data is not one."""
        is_short = row.width <= 2 + row.text.startswith(GAP) < width - 1 or 2 * row.width <= width
        return not has_data(row) or (is_short and any(map(is_text, row.cells(2))))

    widths = Counter(row.width for row in spread(rows) if has_data(row))
    if not widths:
        raise InputError("it holds no table of numbers" + (f", only text such as {rows[-1]}" if rows else ""))
    width = max(widths, key=lambda width: (widths[width], width))
    first = next(at for at, row in enumerate(rows) if not is_remark(row))
    # Whatever stands above a full row of names, and is narrower than it, is a title.
    for at, row in enumerate(rows[first:20], first):
        if row.width >= width:
            first = at + 1 if not has_data(row) and at + 1 < len(rows) else first
            break
    end = len(rows)
    while end > first + 1 and rows[end - 1].width < width and is_remark(rows[end - 1]):
        end -= 1
    above, body, below = rows[:first], rows[first:end], rows[end:]

    if layout.header is False:
        return above + below, None, body
    # Of several rows of text, the first that is wide enough holds the names, and the next ones units.
    headers = [row for row in above if row.width == width] or [
        row for row in above[-1:] if row.width >= width - 1 >= 2 or _lacks_corner(row, body[-1])
    ]
    if headers:
        header = headers[0 if width > 2 else -1]
        return [row for row in above if row is not header] + below, header, body
    if len(body) > 1 and (layout.header or _is_numbered_header(body)):
        return above + below, body[0], body[1:]
    return above + below, None, body


def _lacks_corner(header: Row, row: Row) -> bool:
    return header.width == row.width - 1 and is_text(row.cells(1)[0])


def _is_numbered_header(body: list[Row]) -> bool:
    """Whether the first row names its columns by numbers, as pandas does, under a corner that shows it."""
    corner, *names = body[0].cells()
    below = [row.cells(1)[0] for row in body[1:]]
    if not names or not all(below) or corner in below or len(set(names)) < len(names):
        return False
    if corner:
        return bool(LABEL_HEADING.fullmatch(corner))
    return is_text(below[0]) or (counts([number(name) for name in names]) and all(map(str.isdigit, below)))


def _label_columns(body: list[Row], margin: int, width: int, names: list[str], layout: Layout) -> int:
    if layout.labels is False or width == margin + 1:
        return 0
    span = min(margin + MAX_LABEL_COLUMNS, width - 1)
    sample = [row.cells(span)[margin:] for row in spread(body) if row.width >= span]
    textual = [2 * sum(map(is_text, column)) > len(column) for column in zip(*sample, strict=True)]
    found = max((at + 1 for at, is_label in enumerate(textual) if is_label), default=0)
    if not found and names[margin:] and LABEL_HEADING.fullmatch(names[margin]):
        return 1
    at = margin + found
    if len(body) > 3 and at < width - 1 and counts([number(row.cells(at + 1)[-1]) for row in body[:1000]]):
        if layout.labels:
            return found + 1
        raise InputError(
            f"column {at + 1} counts the rows, so it may hold either labels or data. "
            "Say which with --labels A, y, both or none"
        )
    return found or int(bool(layout.labels))


def _marked_cells(body: list[Row], start: int, doubt_points: bool) -> Iterator[tuple[int, str]]:
    for row in body:
        if "," in row.text or (doubt_points and "." in row.text):
            yield from ((row.line, cell) for cell in row.cells()[start:] if "," in cell or "." in cell)


def _numbers(rows: list[Row], start: int, width: int, decimal: str) -> np.ndarray:
    """Arrow converts plain numbers, correctly rounded. A block with anything else is read cell by cell."""
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = [row.text.split(GAP, start)[-1] for row in rows] if start else [row.text for row in rows]
    if decimal == ",":
        texts = [text.replace(".", "?").replace(",", ".") for text in texts]
    cells = pc.split_pattern(pa.array(texts, pa.string()), GAP)
    flat = pc.ascii_trim_whitespace(cells.values) if " " in texts[0] else cells.values
    try:
        values = np.from_dlpack(flat.cast(pa.float64()))
        is_even = np.all(np.diff(np.from_dlpack(cells.offsets)) == width - start)
        if (
            is_even
            and np.isfinite(values).all()
            and (width - start > 1 or all(r.width == width for r in rows))
        ):
            return values.reshape(len(rows), -1)
    except pa.ArrowInvalid:
        pass
    return np.array([_row_numbers(row, start, width, decimal) for row in rows])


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
