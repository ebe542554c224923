"""Sizes past which input is refused. Each solver adds its own `max_n`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from bcs.core.errors import InputError

MAX_ENTRIES = 500_000_000  # stored entries of one matrix: 4 GB in float64
MAX_SIDE = 2**24  # unknowns, and measurements
MAX_SOLVES = 100_000_000  # in one sweep
SMALL = 2**24  # bytes that need no look at the limit on memory
SYSTEM = Path("/")


def require_size(what: str, rows: int, columns: int, stored: int | None = None) -> None:
    """Refuse a matrix before it is allocated. `stored` counts the entries of one that is not dense."""
    if max(rows, columns) > MAX_SIDE:
        raise InputError(f"{what} is {rows:,} x {columns:,}, and the limit is {MAX_SIDE:,} on each side")
    entries = rows * columns if stored is None else stored
    if entries > MAX_ENTRIES:
        raise InputError(
            f"{what} is {rows:,} x {columns:,}, past the limit of {MAX_ENTRIES:,} stored entries. "
            "Give this size as a sparse matrix or an operator, such as problem=hadamard"
        )
    if 8 * entries > SMALL and 8 * entries > _memory_limit():
        raise _shortage(f"{what.rstrip(',')}, which is {rows:,} x {columns:,}", 8 * entries)


@contextmanager
def enough_memory(what: str, needs: int = 0) -> Iterator[None]:
    """Turn a lack of memory for `what` into a refusal that names the size.

    A container kills a process that passes its limit, so give in `needs` the bytes that the block will add.
    """
    if needs > SMALL and needs > _memory_limit() - _memory_in_use():
        raise _shortage(what, needs)
    try:
        yield
    except MemoryError as error:
        if (shape := getattr(error, "shape", None)) and (dtype := getattr(error, "dtype", None)):  # NumPy's
            sides = " x ".join(f"{side:,}" for side in shape)
            what += "" if sides in what else f", at an array of {sides}"
            needs = math.prod(shape) * dtype.itemsize
        raise _shortage(what, needs) from None


def _shortage(what: str, needs: int) -> InputError:
    size = f" ({needs / 1e9:.3g} GB)" if needs else ""
    limit = f" The limit here is {_memory_limit() / 1e9:.3g} GB." if _memory_limit() < 2**60 else ""
    return InputError(
        f"there is not enough memory for {what}{size}.{limit} "
        "Allow more, or use a sparse matrix or an operator, such as problem=hadamard"
    )


@cache
def _memory_limit() -> float:
    """The least limit, in bytes, of this process's control groups and those above them."""
    limits = [math.inf]
    with suppress(OSError):
        for line in (SYSTEM / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controllers):
                own = Path(group.lstrip("/"))
                for folder in own, *own.parents:
                    with suppress(OSError, ValueError):
                        limits.append(
                            int((SYSTEM / "sys/fs/cgroup" / controllers / folder / name).read_text())
                        )
    return min(limits)


def _memory_in_use() -> int:
    """Bytes that the kernel cannot take back from this process."""
    with suppress(OSError, IndexError):
        return 1024 * int((SYSTEM / "proc/self/status").read_text().split("RssAnon:")[1].split()[0])
    return 0
