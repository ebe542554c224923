"""Whether a residual behaves like noise. A wrong unit, offset or model leaves a pattern in it."""

import math

import numpy as np

from bcs.core.equations import FEW_ROWS
from bcs.core.sensing import Sensing
from bcs.verdict.fit import Fit

UNLIKELY = 1e-3  # the chance that true noise fails one test
WILD = 10  # a row is, if it misses by this many times what the others do
MOST_REGRESSED = 2e9  # rows times squared columns


def noise_levels(fit: Fit) -> np.ndarray | None:
    """For each row, the standard deviation of the noise that the residual shows. None if it is not noise."""
    problem, sensing = fit.problem, fit.problem.sensing
    stated = problem.noise_std or 0.0
    # A row that reads 0 where nothing contributes says nothing about noise.
    rows = (sensing.row_norms > 0) & ((problem.y != 0) | (fit.residual != 0))
    if np.count_nonzero(rows) < FEW_ROWS or not fit.residual[rows].any():
        return np.full(problem.m, stated) if stated else None

    follows_rows = not stated and _follows_row_norms(fit.residual[rows], sensing.row_norms[rows])
    weights = sensing.row_weights if follows_rows else np.ones(problem.m)
    residual = fit.residual * weights
    unit = float(np.abs(residual).max()) or stated
    residual, weights = residual / unit, weights / unit
    seen = float(np.mean(residual[rows] ** 2))
    floor = (stated / unit) ** 2
    if not fit.x.any() and not seen > floor / 9 > 0:
        return None  # x explains nothing, and y may just be in a smaller unit
    if not stated and not _is_evenly_spread(residual[rows], (problem.step or 0) * weights[rows]):
        return None

    sums = problem.y + fit.residual
    sums = sums / (np.abs(sums).max() or 1)
    trends = (np.column_stack([np.ones(problem.m), sums, sums**2]) * weights[:, None])[rows]
    if _explains(np.linalg.qr(trends)[0], residual[rows], floor):
        return None
    variances = [seen, floor, _variance_along_columns(sensing, residual, weights)]
    if problem.m > problem.n and problem.m * problem.n**2 <= MOST_REGRESSED:
        basis, values, right, _ = sensing.svd(unit_rows=follows_rows)
        readers = right.T / values  # each row reads one bit's error from the regression on A's columns
        readers /= np.maximum(np.linalg.norm(readers, axis=1, keepdims=True), 1e-300)
        if _explains(basis[rows], residual[rows], floor, readers):
            return None
        variances.append(float(np.mean((residual @ basis) ** 2)) * _lower_limit(basis.shape[1]))
    return math.sqrt(max(variances)) / weights


def _follows_row_norms(residual: np.ndarray, norms: np.ndarray) -> bool:
    """Whether noise in proportion to each row's norm is far likelier than noise that is alike in all."""
    norms = norms / np.exp(np.log(norms).mean())
    return len(norms) * math.log(np.linalg.norm(residual) / np.linalg.norm(residual / norms) + 1e-300) > 2


def _is_evenly_spread(residual: np.ndarray, steps: np.ndarray) -> bool:
    """Noise has neither a wild row nor a crowd of rows that fit far better than the rest."""
    from scipy.special import bdtrc

    sizes, count = np.sort(np.maximum(np.abs(residual), steps / 2)), len(residual)
    if sizes[-1] > WILD * math.sqrt(np.mean(sizes[:-1] ** 2)):
        return False
    # Heavy tails, and noise that grows with the reading, put more rows near zero than a Gaussian does.
    relative = sizes / math.sqrt(np.mean(sizes**2))
    shares = np.minimum(np.maximum(2.4 * relative, np.sqrt(relative)), 1)
    return bool(bdtrc(np.arange(count), count, shares)[2:].min() > UNLIKELY)


def _explains(
    basis: np.ndarray, residual: np.ndarray, least_variance: float, readers: np.ndarray | None = None
) -> bool:
    """The F-test of a regression on orthonormal columns, and of each coefficient that `readers` picks out."""
    from scipy.special import fdtrc

    count = basis.shape[1]
    spare = len(residual) - count
    if spare < 1:
        return False
    coefficients = residual @ basis
    left = (residual - basis @ coefficients) ** 2
    # The rows that sway the regression most may be noisier than the others.
    swaying = float(left @ np.vecdot(basis, basis)) / count
    unexplained = max(float(left.sum()) / spare, swaying, least_variance, 1e-30)
    if readers is not None:
        strongest = float(np.max((readers @ coefficients) ** 2))
        if len(readers) * fdtrc(1, spare, strongest / unexplained) < UNLIKELY:
            return True
    return bool(fdtrc(count, spare, coefficients @ coefficients / count / unexplained) < UNLIKELY)


def _variance_along_columns(sensing: Sensing, residual: np.ndarray, weights: np.ndarray) -> float:
    """Only noise along A's columns can mislead. Repeated readings and slow drifts put more of it there."""
    weights = weights / np.linalg.norm(sensing.row_norms * weights)
    overlaps = sensing.A.T @ (residual * weights)
    return float(np.sum((overlaps - overlaps.mean()) ** 2)) * _lower_limit(min(sensing.m, sensing.n))


def _lower_limit(count: int) -> float:
    """The factor that takes a standard error off a variance estimated from this many values."""
    return 1 / (1 + math.sqrt(2 / count))
