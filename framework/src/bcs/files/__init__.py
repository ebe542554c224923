"""Users' files: reading A, y and signals as they come, and writing answers safely."""

from bcs.files.images import read_image, write_image
from bcs.files.output import atomic, check_output, write_table
from bcs.files.system import System, read_array, read_default_model, read_system
from bcs.files.table import Layout
from bcs.files.writers import check_writable, write_array, write_variables

__all__ = [
    "Layout",
    "System",
    "atomic",
    "check_output",
    "check_writable",
    "read_array",
    "read_default_model",
    "read_image",
    "read_system",
    "write_array",
    "write_image",
    "write_table",
    "write_variables",
]
