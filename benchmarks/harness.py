"""What the benchmarks share. Each module has a `main()` that prints its figures through `report`."""

import secrets
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def fresh_rng() -> np.random.Generator:
    """A generator on a seed that nothing was tuned to."""
    seed = secrets.randbits(31)
    print(f"seed {seed}", flush=True)
    return np.random.default_rng(seed)


def planted(
    rng: np.random.Generator, n: int, m: int, density: float, noise_std: float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A, y and x from the papers' ensemble."""
    A = rng.standard_normal((m, n)) / np.sqrt(n)
    x = (rng.random(n) < density).astype(float)
    return A, A @ x + noise_std * rng.standard_normal(m), x


def timed(call: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[T, float]:
    start = clock()
    value = call()
    return value, clock() - start


def report(measure: str, measured: str, target: str = "") -> None:
    print(f"| {measure} | {measured} | {target} |", flush=True)
