"""The ways in which a command can fail."""

import math
import numbers
from collections.abc import Sequence, Sized


class InputError(ValueError):
    """The user's data or options are wrong. Commands exit with 2."""


class SolverError(RuntimeError):
    """A solver or the service behind it failed. Commands exit with 1."""


class OutOfTime(SolverError):
    """The deadline passed before there was any answer. A sampler may raise it, and a solver catches it."""


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError | SolverError) else f"{type(error).__name__}: {error}"


def require_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse a number that is not finite or lies outside [low, high]."""
    if not isinstance(value, numbers.Real) or abs(value) == math.inf:
        raise InputError(f"{name} must be a single finite number, not {value!r:.40}")
    if not low <= value <= high:
        valid = f"at least {low:,}" if high == math.inf else f"between {low:,} and {high:,}"
        raise InputError(f"{name} must be {valid}, not {value}")


def require_annealing_options(reads: int, sweeps: int, beta_range: Sequence[float] | None) -> None:
    """Check the options that all annealers take."""
    require_range("solver.reads", reads, 1, 1_000_000)
    require_range("solver.sweeps", sweeps, 1, 100_000_000)
    if beta_range is None:
        return
    pair = isinstance(beta_range, Sized) and len(beta_range) == 2
    if not (pair and 0 < beta_range[0] <= beta_range[1] < math.inf):
        raise InputError(f"solver.beta_range must be [hot, cold] with 0 < hot <= cold, not {beta_range}")
