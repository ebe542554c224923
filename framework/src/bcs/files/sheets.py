"""Spreadsheets. Each sheet with numbers on it is a variable."""

import re
import zipfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bcs.core.errors import InputError
from bcs.files.cells import is_number
from bcs.files.grid import read_grid
from bcs.files.rows import GAP, Row
from bcs.files.table import Layout, Table, Variables
from bcs.files.text import COMMENT

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CELLS = 50_000_000


def read_workbook(path: Path, layout: Layout) -> Variables:
    from python_calamine import CalamineWorkbook

    def load(sheet: "CalamineSheet") -> Table:
        cells = enumerate(sheet.to_python(skip_empty_area=False), 1)
        rows = [Row(at, GAP.join(map(_spelled, row)).rstrip(GAP + " ")) for at, row in cells]
        return read_grid([row for row in rows if row.text and not COMMENT.match(row.text + " ")], layout)

    if zipfile.is_zipfile(path):
        _require_extent(path)
    with CalamineWorkbook.from_path(path) as book:
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
    return {name: partial(load, sheet) for name, sheet in sheets.items() if _has_numbers(sheet)}


def _has_numbers(sheet: "CalamineSheet") -> bool:
    return any(is_number(str(cell)) for row in sheet.to_python(nrows=100) for cell in row)


def _spelled(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _require_extent(path: Path) -> None:
    """One stray cell far from the table would make the library allocate everything in between."""
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"a sheet reaches to cell {corner[1].decode()}{corner[2].decode()}, past the limit "
                        f"of {MAX_CELLS:,} cells. Delete stray cells, or save the table as CSV"
                    )
