"""Users' files: reading A, y and signals as they come, and writing answers safely."""

from bcs.files.images import read_image, write_image
from bcs.files.output import atomic, check_output, write_table
from bcs.files.system import System, read_signal, read_system, read_vector
from bcs.files.table import Layout, Table
from bcs.files.writers import check_writable, write_array, write_variables

__all__ = [
    "Layout",
    "System",
    "Table",
    "atomic",
    "check_output",
    "check_writable",
    "read_image",
    "read_signal",
    "read_system",
    "read_vector",
    "write_array",
    "write_image",
    "write_table",
    "write_variables",
]
