"""Cuts CSV, TSV and whitespace text into cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from bcs.core.errors import InputError
from bcs.files.cells import is_number, is_text
from bcs.files.grid import read_grid, spread
from bcs.files.rows import GAP, Row
from bcs.files.table import Layout, Table

MAX_BYTES = 2**31
ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_32"]  # the likeliest first
COMMENT = re.compile(r"\s*(%|//|```|#(?!N/A|[A-Z/0]+[!?]|[,;\t]))")
TRAILING_COMMENT = re.compile(r"^([-+.\d\s,;eE]*\d[,;]?)\s+[#%].*")
QUOTED = re.compile(r'"[^"]*"')
COMMA_PAIR = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")
ONLY_AS_FRACTION = re.compile(r"-0,\d|,0\d|^[^,]*$")


def read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES // 2**30} GB for text. Save it as .npy or .npz")
    return decoded_lines(path.read_bytes())


def decoded_lines(data: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            "it is not text in UTF-8, UTF-16 or Windows-1252. Check its suffix, or save it as UTF-8"
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").rstrip("\x1a").split("\n")


def content(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The lines with their numbers, less comments and blank lines."""
    for at, line in enumerate(lines, 1):
        if line and not line.isspace() and not COMMENT.match(line):
            yield at, TRAILING_COMMENT.sub(r"\1", line) if "#" in line or "%" in line else line


def read_text(lines: list[str], layout: Layout, is_vector: bool = False) -> Table:
    """`is_vector` says that one column would be no surprise, so that 1,5 may well be one number."""
    numbered = list(content(lines))
    separator = find_separator([line for _, line in numbered])
    if separator == "," and layout.decimal != "." and _is_one_column(numbered, layout, is_vector):
        separator, layout = ";", replace(layout, decimal=",")
    table = read_grid(list(_rows(iter(numbered), separator)), layout, separator)
    if table.columns is None and table.rows is None and separator != " " and numbered[0][0] > 1:
        # numpy.savetxt writes its header as a comment.
        names = [name.strip() for name in lines[numbered[0][0] - 2].lstrip("#%/").split(separator)]
        if len(names) == table.values.shape[1] > 1 and all(map(is_text, names)):
            table.columns = names
    return table


def find_separator(lines: list[str]) -> str:
    """The first of the usual separators that most lines of data have, or else a space."""
    sample = [QUOTED.sub("0", line[:2000]).strip(" ") for line in spread(lines)]
    sample = [line for line in sample if re.search(r"(^|[\s,;|])[-+(.]*\d", line)] or sample
    for separator in "\t;|,":
        found = [line for line in sample if separator in line]
        if found and 2 * len(found) >= len(sample):
            words = found[0].split()[:50]
            if (
                separator == ","
                and sum(is_number(word) and "," not in (word[0], word[-1]) for word in words) > 1
            ):
                return " " if all(map(is_number, words[1:-1])) else ","  # decimal commas between spaces
            if separator == "\t" and all(map(is_number, words)) and re.search(r"\d +[-+\d]", "".join(found)):
                return " "  # spaces and tabs mixed
            return separator
    return " "


def _is_one_column(numbered: list[tuple[int, str]], layout: Layout, is_vector: bool) -> bool:
    """Whether lines such as 1,5 hold one number each, and not two."""
    first = next((at for at, (_, line) in enumerate(numbered) if COMMA_PAIR.fullmatch(line.strip())), None)
    if first is None or not all(COMMA_PAIR.fullmatch(line.strip()) for _, line in numbered[first:]):
        return False
    if layout.decimal == ",":
        return True
    if first and "," in numbered[first - 1][1]:
        return False
    if any(ONLY_AS_FRACTION.search(line) for _, line in numbered[first:]) and is_vector:
        return True
    if is_vector and len(numbered) > 1:
        at, line = numbered[first]
        raise InputError(
            f"'{line}' on line {at} is either one number with a decimal comma, or two numbers. "
            "Say which with --decimal comma or --decimal point"
        )
    return False


def _rows(numbered: Iterator[tuple[int, str]], separator: str) -> Iterator[Row]:
    for at, line in numbered:
        if '"' in line:  # a quoted cell may hold separators, and run over several lines
            more = (f" {line}" for _, line in numbered)
            line = line.strip() if separator == " " else line
            reader = csv.reader(chain([line], more), delimiter=separator, skipinitialspace=True)
            text = GAP.join(next(reader))
        else:
            text = GAP.join(line.split()) if separator == " " else line.replace(separator, GAP)
        if text := text.rstrip(GAP + " \t"):
            yield Row(at, text)
