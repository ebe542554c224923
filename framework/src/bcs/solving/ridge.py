"""The answer of last resort: the best linear estimate of x, for all right-hand sides at once."""

import time
from collections.abc import Sequence

import numpy as np

from bcs.core.problem import Problem
from bcs.core.sensing import Sensing
from bcs.core.solution import Solution

MOST_WORK = 3e9  # multiplications in a factorisation
MOST_STEPS = 100
SLACK = 0.2  # seconds that the steps may take, past the first
PENALTIES = np.geomspace(1e-8, 1e4, 25)  # the noise's variance over a bit's, in rows of unit norm


def ridge_solutions(problems: Sequence[Problem]) -> list[Solution]:
    """Ridge regression towards the density, for problems that differ only in y."""
    first, sensing = problems[0], problems[0].sensing
    unit = np.sqrt(sensing.scale) or 1.0
    sums = sensing.row_sums / unit
    y = np.clip([problem.y for problem in problems], -1e50 * unit, 1e50 * unit).T / unit
    noise = None if first.noise_std is None else (min(first.noise_std, 1e50 * unit) / unit) ** 2
    densities = _densities(sums, y, noise) if first.density is None else np.full(len(problems), first.density)
    variances = np.maximum(densities * (1 - densities), 1 / (first.n + 4))
    penalties = None if noise is None else np.maximum(noise / variances, PENALTIES[0])

    short, long = sorted((first.m, first.n))
    is_small = short**2 * (long + 4 * short) <= MOST_WORK and short * long <= MOST_WORK / 300
    # An operator is made dense by one product for each row.
    can_factorise = is_small and (sensing.is_stored or first.m <= 300)
    estimates = np.tile(densities, (first.n, 1)).astype(float)
    if sensing.row_norms.any():
        solve = _by_spectrum if can_factorise else _by_steps
        estimates += solve(sensing, y - sums[:, None] * densities, variances, penalties)
    return [Solution(estimate, info={"stage": "ridge"}) for estimate in estimates.clip(0, 1).T.copy()]


def _densities(sums: np.ndarray, y: np.ndarray, noise: float | None) -> np.ndarray:
    """The constant x that best explains each y, drawn towards 1/2 where A says little about it."""
    shrinkage = 12 * (0.25 + (noise or 0))
    return np.clip((sums @ y + shrinkage / 2) / (sums @ sums + shrinkage), 0, 1)


def _by_spectrum(
    sensing: Sensing, y: np.ndarray, variances: np.ndarray, penalties: np.ndarray | None
) -> np.ndarray:
    """Exact. An unknown penalty is the one under which y is likeliest."""
    left, values, right, _ = sensing.svd(unit_rows=False)
    parts, strengths = left.T @ y, values[:, None] ** 2
    if penalties is None:
        spreads, spare = strengths + PENALTIES, np.maximum((y * y).sum(axis=0) - (parts**2).sum(axis=0), 0)
        misfits = ((1 / spreads).T @ parts**2 + spare / PENALTIES[:, None]) / variances
        volumes = np.log(spreads).sum(axis=0) + (sensing.m - len(parts)) * np.log(PENALTIES)
        # A pattern in x, as in a picture, makes y vary more than independent bits do. That is no noise.
        gains = np.clip(misfits / sensing.m, 1, 100)
        costs = np.minimum(misfits, misfits / gains + sensing.m * np.log(gains) + 12) + volumes[:, None]
        costs += 3 * np.log1p(10 * PENALTIES.clip(max=1))[:, None]  # in doubt, too little does less harm
        penalties = PENALTIES[costs.argmin(axis=0)]
    return right.T @ (parts * values[:, None] / (strengths + penalties))


def _by_steps(
    sensing: Sensing, y: np.ndarray, variances: np.ndarray, penalties: np.ndarray | None
) -> np.ndarray:
    """By conjugate gradients. An unknown penalty is taken from the variance that y plainly has in excess."""
    A, transposed, deadline = sensing.A, sensing.A.T, time.monotonic() + SLACK
    unit = np.sqrt(sensing.scale) or 1.0
    direction = gradient = transposed @ y / unit
    x, size = np.zeros_like(gradient), (gradient**2).sum(axis=0)
    small_enough = 1e-7 * size
    if penalties is None:
        energies = (y * y).sum(axis=0) + 1e-300
        leanings = np.maximum(size / energies, 1)  # above 1, the excess follows A, as noise does not
        penalties = np.maximum(
            (energies / sensing.m / variances - 1.25) / leanings**2, 0.01 if sensing.m <= sensing.n else 0.05
        )
    for _ in range(MOST_STEPS):
        image = A @ direction / unit
        length = size / ((image**2).sum(axis=0) + penalties * (direction**2).sum(axis=0) + 1e-300)
        x, y = x + length * direction, y - length * image
        if time.monotonic() > deadline:
            break
        gradient = transposed @ y / unit - penalties * x
        size, before = (gradient**2).sum(axis=0), size
        if (size <= small_enough).all():
            break
        direction = gradient + size / (before + 1e-300) * direction
    return x
