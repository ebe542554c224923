"""`auto` under noise: its wrong bits beside its members' and two baselines', its probabilities, and its end.

`python -m benchmarks.noise [SHARE [KIND ...]]` runs that share of the trials, on those kinds of matrix.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import bcs
from benchmarks.harness import fresh_rng, planted, report, timed
from benchmarks.message_passing import box_least_squares


def _correlated(rng: np.random.Generator, m: int, n: int) -> np.ndarray:
    """Each column has a correlation of 0.9 with the one before."""
    A = rng.standard_normal((m, n))
    for column in range(1, n):
        A[:, column] = 0.9 * A[:, column - 1] + 0.19**0.5 * A[:, column]
    return A


def _blur(rng: np.random.Generator, m: int, n: int) -> np.ndarray:
    """Evenly spaced samples of x under a Gaussian blur."""
    distances = (np.arange(m)[:, None] + rng.random()) * n / m - np.arange(n)
    return np.exp(-0.5 * (distances / max(1.5, 0.6 * n / m)) ** 2)


def _sparse(rng: np.random.Generator, m: int, n: int) -> sparse.csr_array:
    """Each unknown takes part in four measurements."""
    rows = rng.random((n, m)).argpartition(3, axis=1)[:, :4].ravel()
    return sparse.csr_array((np.ones(4 * n), (rows, np.arange(n).repeat(4))), (m, n))


MATRICES: dict[str, Callable[[np.random.Generator, int, int], Any]] = {
    "gaussian": lambda rng, m, n: rng.standard_normal((m, n)),
    "0/1": lambda rng, m, n: (rng.random((m, n)) < 0.5).astype(float),
    "uniform": lambda rng, m, n: rng.random((m, n)),
    "correlated": _correlated,
    "blur": _blur,
    "sparse": _sparse,
}


@dataclass(frozen=True)
class Setting:
    """The rows of A have unit norm on average."""

    kind: str
    n: int
    m: int
    density: float
    noise_std: float

    def __str__(self) -> str:
        return f"{self.kind} {self.m} x {self.n}, density {self.density}, noise {self.noise_std}"

    def draw(self, rng: np.random.Generator) -> tuple[Any, np.ndarray, np.ndarray]:
        A = MATRICES[self.kind](rng, self.m, self.n)
        A = A / np.sqrt((A * A).sum() / self.m)
        x = (rng.random(self.n) < self.density).astype(float)
        return A, A @ x + self.noise_std * rng.standard_normal(self.m), x


SETTINGS = [
    Setting(*values)
    for values in [
        ("gaussian", 20, 8, 0.5, 0.15),
        ("gaussian", 20, 60, 0.3, 1),
        ("gaussian", 50, 15, 0.3, 0.05),
        ("gaussian", 100, 30, 0.5, 0.1),
        ("gaussian", 100, 40, 0.3, 0.1),
        ("gaussian", 100, 50, 0.5, 0.1),
        ("gaussian", 100, 35, 0.5, 0.02),
        ("gaussian", 100, 20, 0.1, 0.1),
        ("gaussian", 100, 60, 0.9, 3),
        ("gaussian", 300, 90, 0.5, 0.1),
        ("gaussian", 300, 60, 0.8, 0.01),
        ("gaussian", 1000, 600, 0.3, 0.2),
        ("gaussian", 3000, 1000, 0.5, 0.1),
        ("0/1", 100, 40, 0.3, 0.1),
        ("0/1", 300, 400, 0.7, 0.3),
        ("0/1", 2000, 800, 0.3, 0.1),
        ("uniform", 100, 30, 0.5, 0.02),
        ("uniform", 300, 150, 0.2, 0.1),
        ("correlated", 100, 50, 0.5, 0.1),
        ("correlated", 300, 90, 0.3, 0.02),
        ("correlated", 2000, 1000, 0.3, 0.1),
        ("blur", 100, 100, 0.5, 0.2),
        ("blur", 300, 100, 0.3, 0.02),
        ("blur", 2000, 2000, 0.3, 0.2),
        ("sparse", 100, 30, 0.2, 0.1),
        ("sparse", 300, 150, 0.5, 0.2),
        ("sparse", 3000, 900, 0.2, 0.05),
    ]
]


def ridge(A: Any, y: np.ndarray, setting: Setting) -> np.ndarray:
    """Told the true density and noise."""
    A, density = A.toarray() if sparse.issparse(A) else A, setting.density
    covariance = A @ A.T + setting.noise_std**2 / (density * (1 - density)) * np.eye(len(y))
    return density + A.T @ np.linalg.solve(covariance, y - density * A.sum(axis=1))


def _trial(
    rng: np.random.Generator, setting: Setting, told: bool, options: dict[str, Any]
) -> dict[str, float]:
    A, y, x = setting.draw(rng)
    known = {"density": setting.density, "noise_std": setting.noise_std} if told else {}
    result, seconds = timed(partial(bcs.solve, A, y, **known, **options), time.process_time)
    rivals = {
        "ep": bcs.solve(A, y, "ep", **known).x,
        "ridge": ridge(A, y, setting),
        "box": box_least_squares(sparse.csr_array(A), y) if setting.n * setting.m < 1e6 else None,
        "sa_numba": bcs.solve(A, y, "sa_numba", **known).x if setting.n <= 1000 else None,
    }
    return {
        "seconds": seconds,
        "predicted": np.minimum(result.estimate, 1 - result.estimate).sum(),
        "made": np.sum(result.x != x),
        **{name: np.sum((z > 0.5) != x) for name, z in rivals.items() if z is not None},
    }


def _standard_error(values: np.ndarray) -> float:
    return values.std(ddof=1) / np.sqrt(len(values))


def accuracy(rng: np.random.Generator, setting: Setting, told: bool, share: float, **options: Any) -> None:
    count = max(int(share * min(8000 / setting.n, 200)), 3)
    trials = [_trial(rng, setting, told, options) for _ in range(count)]
    rivals = {name: np.array([trial[name] for trial in trials]) for name in trials[0]}
    seconds, predicted, made = (rivals.pop(name) for name in ("seconds", "predicted", "made"))
    best = min(rivals, key=lambda name: rivals[name].mean())
    excess, ratio = made - rivals[best], predicted.sum() / max(made.sum(), 1)
    doubt = _standard_error(predicted - ratio * made) / max(made.mean(), 1 / count)
    report(
        f"{setting}, {'stated' if told else 'unstated'}",
        f"wrong {made.mean():.1f}, {excess.mean():+.1f} ± {_standard_error(excess):.1f} on {best}; "
        f"predicted / made {ratio:.2f} ± {doubt:.2f}; {seconds.mean():.2f} s",
        "at most 0; 0.8 to 1.25",
    )


def endings(rng: np.random.Generator) -> None:
    for n in (100, 300, 1000, 3000):
        for told in (0.1, None):
            A, y, _ = planted(rng, n, 3 * n // 10, 0.5, 0.1)
            seconds = timed(partial(bcs.solve, A, y, noise_std=told))[1]
            report(f"A hopeless problem, N = {n}, noise_std={told}", f"{seconds:.2f} s", "3 s" * (n == 300))


def batches(rng: np.random.Generator, columns: int = 200) -> None:
    for m, n in (40, 100), (80, 100), (90, 300):
        A, X = planted(rng, n, m, 0.5)[0], rng.random((n, columns)) < 0.4
        result = bcs.solve(A, A @ X + 0.1 * rng.standard_normal((m, columns)), noise_std=0.1)
        report(
            f"{columns} right-hand sides, {m} x {n}, noise 0.1, stated",
            f"{np.minimum(result.estimate, 1 - result.estimate).sum():.1f} wrong bits predicted, "
            f"{np.sum(result.x != X)} made; {result.seconds:.1f} s",
        )


def overruns(rng: np.random.Generator) -> None:
    for m, n, columns, noise in [(20_000, 30, 1, 20), (2500, 5000, 1, 0.1), (40, 100, 5000, 0.1)]:
        A = planted(rng, n, m, 0.5)[0]
        y = A @ (rng.random((n, columns)) < 0.5) + noise * rng.standard_normal((m, columns))
        for solver in ("auto", "ep"):
            seconds = timed(partial(bcs.solve, A, y, solver, noise_std=noise, time_limit=1))[1]
            report(f"{solver}, time_limit=1, {m} x {n}, {columns} of y", f"{seconds:.2f} s", "1.5 s")


def main() -> None:
    rng, share, kinds = fresh_rng(), float(sys.argv[1]) if sys.argv[1:] else 1.0, sys.argv[2:] or MATRICES
    bcs.solve(*planted(rng, 100, 30, 0.5, 0.1)[:2])
    endings(rng)
    overruns(rng)
    batches(rng)
    for setting in SETTINGS:
        for told in (True, False) if setting.kind in kinds else ():
            accuracy(rng, setting, told, share, time_limit=2)


if __name__ == "__main__":
    main()
