"""Writing that never leaves half a file, and never harms an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bcs.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def check_output(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    target = Path(os.path.realpath(path))
    if os.path.exists(target):
        if not target.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device. Name a file")
        if any(other and os.path.exists(other) and target.samefile(other) for other in inputs):
            raise InputError(f"{path} is an input, and will not be overwritten. Name another output")
        if not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
    folder = next(parent for parent in target.parents if os.path.exists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you can write to")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which replaces it if the block succeeds."""
    check_output(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.stem[:40]}.{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if os.path.exists(temporary):
            temporary.unlink()


def inert(cell: Any) -> Any:
    """The cell, behind an apostrophe if it is text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_table(path: str | Path, frames: Iterable["pd.DataFrame"]) -> None:
    """Write frames as one CSV file, with the columns of the first."""
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        columns = None
        for frame in frames:
            is_first = columns is None
            columns = frame.columns if is_first else columns
            safe = frame.reindex(columns=columns)
            for name in safe.select_dtypes(exclude=["number", "bool"]):
                safe[name] = safe[name].map(inert)
            safe.rename(columns=inert).to_csv(file, index=False, header=is_first)
