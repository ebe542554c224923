"""Users' files and terminal: opening any array format, writing safely, and showing progress."""

from bcs.cli.terminal import progress_bar, spinner
from bcs.core.cores import all_threads
from bcs.files import Layout, atomic, check_output, check_writable, write_array, write_image
from bcs.files.images import IMAGES, LOSSLESS
from bcs.files.source import Source as ArrayFile
from bcs.files.table import DECIMALS, listed, note, reading

__all__ = [
    "DECIMALS",
    "IMAGES",
    "LOSSLESS",
    "ArrayFile",
    "Layout",
    "all_threads",
    "atomic",
    "check_output",
    "check_writable",
    "listed",
    "note",
    "progress_bar",
    "reading",
    "spinner",
    "write_array",
    "write_image",
]
