"""The fast way through a large, regular text file: its first lines set the pattern for all the others."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from bcs.core.decimals import WHOLE_IN_DOUBLE
from bcs.core.limits import require_size
from bcs.files.rows import TOTAL, column_numbers
from bcs.files.table import Layout, Table
from bcs.files.text import COMMENT, MAX_BYTES, decoded_lines, find_separator, read_text

LEAST_BYTES = 2**22
BLOCK_BYTES = 2**20
HEAD_LINES = 30
NEWLINE = ord("\n")


def read_bulk(path: Path, layout: Layout, is_vector: bool) -> Table | None:
    """None if the file is small or departs from its pattern. `read_text` then reads it, or says why not."""
    size = path.stat().st_size
    if not LEAST_BYTES <= size <= MAX_BYTES or layout.decimal == ",":
        return None
    with path.open("rb", buffering=BLOCK_BYTES) as file:
        try:
            lines = decoded_lines(b"".join(islice(file, HEAD_LINES)).rstrip())
            separator = find_separator(lines)
            table = read_text(lines, layout, is_vector)
        except ValueError:
            return None
        width = table.values.shape[1]
        start = lines[-1].count(separator) + 1 - width
        if separator == ";" or table.values.dtype == object or start < 0 or bool(start) != bool(table.rows):
            return None
        require_size("the table", size // (max(map(len, lines)) + 2) if width > 1 else 1, width)
        chunks = iter(partial(file.readlines, BLOCK_BYTES), [])
        try:
            with ThreadPoolExecutor(4) as pool:
                blocks = list(pool.map(partial(_block, separator.encode(), start, width), chunks))
        except ValueError:
            return None
    table.values = np.concatenate([table.values, *(values for values, _ in blocks)])
    table.rows = table.rows and table.rows + [label for _, labels in blocks for label in labels]
    return table


def _block(separator: bytes, start: int, width: int, lines: list[bytes]) -> tuple[np.ndarray, list[str]]:
    """The numbers and labels of some lines. NumPy and Arrow do the work, and let other threads run."""
    lines = [line for line in lines if not line.isspace()]
    labels = []
    if start:
        parts = [line.split(separator, start) for line in lines]
        lines = [cells[start] if len(cells) > start else b"" for cells in parts]
        labels = [
            " ".join(cell.decode().strip().strip('"') for cell in cells[:-1]).strip() for cells in parts
        ]
        if any(COMMENT.match(label) or TOTAL.fullmatch(label) or '"' in label for label in labels):
            raise ValueError("not a row of data")
    text = np.frombuffer(b"".join(lines), np.uint8)
    is_separator = text == ord(separator)
    before_ends = np.searchsorted(np.flatnonzero(is_separator), np.cumsum([len(line) for line in lines]))
    if np.any(np.diff(before_ends, prepend=0) != width - 1):
        raise ValueError("rows of different lengths")
    # Arrow is far quicker on one long column than on thousands of short ones.
    column = text + is_separator.view(np.uint8) * np.uint8((NEWLINE - ord(separator)) % 256)
    values = column_numbers(column.data).reshape(len(lines), width)
    if np.vdot(values, values) >= float(WHOLE_IN_DOUBLE) ** 2:
        raise ValueError("a float may have rounded a whole number")
    return values, labels
