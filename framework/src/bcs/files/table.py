"""What every reader returns, and how its failures are told."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from bcs.core.errors import InputError
from bcs.core.limits import enough_memory


@dataclass
class Table:
    """An array as it was stored, dense or sparse."""

    values: Any
    columns: list[str] | None = None
    rows: list[str] | None = None
    may_have_header: bool = False  # the first row of `values` could be names that are numbers
    blank: int | None = None  # the first line among those of the rows that holds nothing

    def transposed(self) -> "Table":
        return Table(self.values.T, self.rows, self.columns)


DECIMALS = {"point": ".", "comma": ","}  # the marks, by the words of --decimal


@dataclass(frozen=True)
class Layout:
    """The user's word on a text file or a sheet. None leaves it to be worked out. Words are always names."""

    header: bool | None = None  # the first row holds names
    labels: bool | None = None  # the first column holds names
    decimal: str | None = None


# The arrays of one file by name. None is read until it is called.
Variables: TypeAlias = dict[str, Callable[[], Table]]


@contextmanager
def reading(path: Path, advice: str = "") -> Iterator[None]:
    """Name the file in a refusal, and make one of whatever a library raises on a damaged file."""
    try:
        path.stat()
        with enough_memory("its data"):
            yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(
            f"cannot read {path}: it is damaged, or not what its name says ({cause}). {advice}".strip()
        ) from error


def note(message: str) -> None:
    """Tell the user of something that was skipped or rearranged."""
    logging.getLogger("bcs").warning("note: %s", message)


def listed(names: list[str], most: int = 12) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
