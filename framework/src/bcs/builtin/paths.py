"""Options that name a file. A file counts by its content, so its name stays out of a row's key."""

import hashlib
from dataclasses import field
from pathlib import Path
from typing import Any

from bcs.core.errors import InputError


def path_field() -> Any:
    return field(default=None, metadata={"identity": False, "path": True})


def file_digest(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
