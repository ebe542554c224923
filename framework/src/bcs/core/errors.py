"""The two ways in which a command can fail."""

import math


class InputError(ValueError):
    """The user's data or options are wrong. Commands exit with 2."""


class SolverError(RuntimeError):
    """A solver or the service behind it failed. Commands exit with 1."""


def require_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse a number that is not finite or lies outside [low, high]."""
    if not (low <= value <= high and math.isfinite(value)):
        valid = f"at least {low:,}" if high == math.inf else f"between {low:,} and {high:,}"
        raise InputError(f"{name} must be {valid}, not {value}")
