"""The problems that the checks pose, and the ways in which a check ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bcs.core.problem import Problem

Check = Callable[[Any], None]  # of a component of the kind that it is listed for

N = 14  # small enough for a component that tries every vector
REPEAT = "two identical calls gave different results"


class Fault(Exception):
    """The component broke a rule."""


class Skip(Exception):
    """The check does not apply."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Fault(fault)


@contextmanager
def case(name: str) -> Iterator[None]:
    """Say in which case a check failed."""
    try:
        yield
    except Exception as error:
        error.add_note(f"with {name}")
        raise


@contextmanager
def unchanged(**arrays: np.ndarray) -> Iterator[None]:
    before = {name: np.copy(array) for name, array in arrays.items()}
    yield
    for name, array in arrays.items():
        require(np.array_equal(array, before[name]), f"it changed {name}; work on a copy")


def planted(n: int = N, m: int = N - 2, ones: int = 3, seed: int = 0) -> tuple[Problem, np.ndarray]:
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((m, n)) / np.sqrt(n)
    x = (rng.permutation(n) < ones).astype(float)
    return Problem(A, A @ x, ones / n, 0.0), x


def tied() -> Problem:
    """A problem that any half of the bits solves, so that the answer shows every random choice."""
    return Problem(np.ones((1, N)), np.array([N / 2]), 0.5, 0.0)


def ambiguous(n: int, is_whole: bool) -> tuple[Problem, list[np.ndarray]]:
    """A problem with many rows, and four vectors that fit it, as two scattered sets of columns cancel."""
    rng = np.random.default_rng(n)
    A = (
        rng.integers(-99, 100, (3 * n // 4, n)).astype(float)
        if is_whole
        else rng.standard_normal((3 * n // 4, n))
    )
    x, order = rng.integers(2, size=n).astype(float), rng.permutation(n - 2)
    fits = [x]
    for last, others in (n - 1, order[:1]), (n - 2, order[1:6]):
        flips = np.isin(np.arange(n), [last, *others])
        A[:, last] = A[:, others] @ (1 - 2 * x[others]) * (2 * x[last] - 1)
        fits += [np.abs(fit - flips) for fit in fits]
    return Problem(A, A @ x, None, 0.0), fits


def edges() -> dict[str, tuple[Problem, np.ndarray | None]]:
    """Extreme problems, each with the signal if every solver must find it."""
    return {
        "N = 1": planted(n=1, m=8, ones=1),
        "M > N": planted(n=6, m=24),
        "M = 0": (planted(m=0)[0], None),
        "y = 0": (planted(ones=0)[0], None),
        "density 1": (planted(ones=N)[0], None),
        "A = 0": (Problem(np.zeros((3, 6)), np.zeros(3)), None),
    }
