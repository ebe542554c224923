"""What a plugin's commands may use beyond `bcs` itself. Each module here loads only its own libraries."""

from bcs.cli.terminal import print_table

__all__ = ["print_table"]
