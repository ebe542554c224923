"""Finds the numbers, the header and the labels among the cells of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from bcs.core.errors import InputError
from bcs.core.limits import require_size
from bcs.files.cells import is_number, is_text, number
from bcs.files.rows import GAP, Row, read_numbers
from bcs.files.table import Layout, Table, note

MAX_LABEL_COLUMNS = 4
LABEL_HEADING = re.compile(
    r"|#|unnamed: 0|(id|index|label|name|no|nr|row|pool|test|sample|well|measurement)s?[ _.]?(id|no|name)?",
    re.IGNORECASE,
)


def spread(items: Sequence, count: int = 15) -> Sequence:
    """A few items from all over, the last among them."""
    return items[:: -(len(items) // count + 1)]


def counts(values: Sequence) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return values[0] in (0, 1) and all(value == values[0] + step for step, value in enumerate(values))


def read_grid(rows: list[Row], layout: Layout, separator: str = GAP) -> Table:
    skipped, header, body = _divide(rows, layout, separator)
    margin = min(len(row.text) - len(row.text.lstrip(GAP)) for row in body)
    widths = Counter(row.width for row in spread(body))
    width = max(widths, key=lambda width: (widths[width], width))
    names = header.cells() if header else []
    if header and len(names) == width - 1 and names[margin]:  # R gives its row labels no heading
        names.insert(margin, "")
    start = margin + _label_columns(body, margin, width, names, layout)
    if header and len(names) != width:
        raise InputError(f"the header on {header} has {len(names)} cells, and the rows have {width}")
    require_size("the table", len(body), width - start)

    values = read_numbers(body, start, width, layout.decimal, doubt_points=separator == ";")
    labels = [" ".join(row.cells(start)).strip() for row in body] if start > margin else None
    for row in skipped:
        note(f"skipped {row}, which is not part of the table")
    if labels and any(map(is_number, body[0].cells(start))):
        note(f"took the first column ({labels[0]}, ...) as row labels")
    may_have_header = header is None and layout.header is None
    lines = [row.line for row in [header, *body] if row]
    blank = next((line + 1 for line, following in pairwise(lines) if following > line + 1), None)
    return Table(values, names[start:] or None, labels, may_have_header, blank)


def _divide(rows: list[Row], layout: Layout, separator: str) -> tuple[list[Row], Row | None, list[Row]]:
    """Titles and footers, the header, and the rows of data."""
    sample = [row for row in spread(rows) if row.has_data]
    if not sample:
        raise InputError("it holds no table of numbers" + (f", only text such as {rows[-1]}" if rows else ""))
    widths = Counter(row.width for row in sample)
    typical = max(
        sample, key=lambda row: (widths[row.width], not row.is_total, not row.is_labelled, row.width)
    )
    width = typical.width

    def is_remark(row: Row) -> bool:
        """Text, or a line such as 'Plate 7' that is unlike the rows of data."""
        is_unlike = 2 * row.width <= width + 1 or not typical.is_labelled
        return not row.has_data or (row.width != width and row.is_labelled and is_unlike)

    # Whatever is narrower than a full row of names, and stands above it, is a title.
    full = next((at for at, row in enumerate(rows[: min(20, rows.index(typical))]) if row.width >= width), 0)
    first = 0 if rows[full].has_data else full
    while is_remark(rows[first]):
        first += 1
    end = len(rows)
    while rows[end - 1] is not typical and (rows[end - 1].is_total or is_remark(rows[end - 1])):
        end -= 1
    # A line that joins on to the table is a faulty row of it, unless it is plainly a footer.
    while end < len(rows) and rows[end].line == rows[end - 1].line + 1 and not rows[end].is_total:
        if not (rows[end].has_data or rows[end].width == width or width == 2):
            break
        end += 1

    at = _header_place(rows[:first], rows[first:end], width, separator)
    if at is not None:
        # Only a row of units, or of remarks, may come between the header and the data.
        while first > at + 1 and (rows[first - 1].has_data or rows[first - 1].width < width == 2):
            first -= 1
        return rows[:at] + rows[at + 1 : first] + rows[end:], rows[at], rows[first:end]
    skipped, body = rows[:first] + rows[end:], rows[first:end]
    if len(body) > 1 and (_is_numbered_header(body) if layout.header is None else layout.header):
        return skipped, body[0], body[1:]
    return skipped, None, body


def _header_place(above: list[Row], body: list[Row], width: int, separator: str) -> int | None:
    """Which of the rows above the data holds the names of its columns."""
    places = [at for at, row in enumerate(above) if row.width == width and not row.has_data]
    if places:
        return places[0 if width > 2 and separator != " " else -1]
    if not above or above[-1].has_data:
        return None
    has_labels = body[-1].is_labelled or body[-1].cells(1) == [str(len(body))]
    lacks_corner = above[-1].width == width - 1 and has_labels
    return len(above) - 1 if lacks_corner or (above[-1].width > width and separator != " ") else None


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
    if width == margin + 1:
        return 0
    span = min(margin + MAX_LABEL_COLUMNS, width - 1)
    sample = [row.cells(span)[margin:] for row in spread(body) if row.width >= span]
    textual = [2 * sum(map(is_text, column)) > len(column) for column in zip(*sample, strict=True)]
    found = max((at + 1 for at, is_label in enumerate(textual) if is_label), default=0)
    if layout.labels is False:
        return found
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
