"""Sizes past which input is refused. Each solver adds its own `max_n`."""

from bcs.core.errors import InputError

MAX_ENTRIES = 500_000_000  # stored entries of one matrix: 4 GB in float64
MAX_SIDE = 2**24  # unknowns, and measurements
MAX_SOLVES = 100_000_000  # in one sweep


def require_size(what: str, rows: int, columns: int, stored: int | None = None) -> None:
    """Refuse a matrix before it is allocated. `stored` counts the entries of one that is not dense."""
    if max(rows, columns) > MAX_SIDE:
        raise InputError(f"{what} is {rows:,} x {columns:,}, and the limit is {MAX_SIDE:,} on each side")
    if (rows * columns if stored is None else stored) > MAX_ENTRIES:
        raise InputError(
            f"{what} is {rows:,} x {columns:,}, past the limit of {MAX_ENTRIES:,} stored entries. "
            "solver=ep takes this size as a sparse matrix or an operator, such as problem=hadamard"
        )
