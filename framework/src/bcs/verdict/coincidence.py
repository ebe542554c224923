"""Finds columns that cancel to A's own precision, which those of a generic matrix never do.

The suspects are eliminated, which leaves a few numbers of every other column: its projection. Sums of two
projections are sorted, so that two which cancel end up side by side. That finds any set of dependent columns
of which all but four are suspects.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from bcs.core.precision import EPSILON
from bcs.core.sensing import Sensing
from bcs.core.vectors import irregular

MOST_PAIRED = 400  # other columns, past which all but two of a set must be suspects
CROWD = 16  # sums that may lie within one tolerance of each other by chance
MOST = 8  # sets returned


def dependencies(sensing: Sensing, ranking: np.ndarray, most: int, is_gridded: bool) -> list[np.ndarray]:
    """Real vectors d with A d = 0 that a generic A lacks. Up to `most` of the first columns are suspects."""
    m, n = sensing.m, sensing.n
    precision, weights = sensing.precision, sensing.row_weights
    # In a matrix with unit rows, as a share of a typical entry.
    absolute = precision.absolute * math.sqrt(n * np.mean(weights**2))
    error = 8 * (precision.relative + 64 * EPSILON + absolute)
    spare = min(math.ceil((4 * math.log(min(n, MOST_PAIRED)) + 9) / -math.log(min(error, 0.1))), m)
    spare = min(max(spare, 4 * is_gridded), m)
    rows = _independent_rows(sensing, min(m, n - 1, most + spare))
    count, error = max(len(rows) - spare, 0), error / math.sqrt(n)
    suspects = rows.take(ranking[:count], axis=1)

    probes, is_singular = _orthogonal_to(suspects, error)
    found = [np.pad(each, (0, n - len(each))) for each in _among(suspects, error)] if is_singular else []
    for signs in _cancelling((probes @ rows)[:, ranking[count:]], error):
        shares = np.linalg.lstsq(suspects, -rows[:, ranking[count:]] @ signs, rcond=None)[0]
        found.append(np.concatenate([shares, signs]))
    return [vector[np.argsort(ranking)] for vector in found]


def _independent_rows(sensing: Sensing, most: int) -> np.ndarray:
    """Up to `most` rows at unit norm. Rows are added up in turn, so that every one has its say."""

    def compute() -> np.ndarray:
        A, weights, m = sensing.dense, sensing.row_weights, sensing.m
        if m > most and sensing.is_dense and A[:most].all():
            return A[:most] * weights[:most, None]
        factors = weights * (1 + irregular(m) / 2 * (m > most)) * math.sqrt(most / m)
        rows = np.zeros((most, sensing.n))
        for start in range(0, m, most):
            rows[: m - start] += A[start : start + most] * factors[start : start + most, None]
        return rows

    return sensing.shared(("independent rows", most), compute)


def _orthogonal_to(columns: np.ndarray, error: float) -> tuple[np.ndarray, bool]:
    """Orthonormal rows that annul the columns, and whether the columns may be dependent."""
    m, count = columns.shape
    filler = irregular(m * (m - count + 1)).reshape(m, -1)
    targets = np.column_stack([np.eye(m, m - count, -count), filler[:, -1]])
    try:
        solved = np.linalg.solve(np.hstack([columns, filler[:, :-1]]).T, targets)
    except np.linalg.LinAlgError:
        solved = np.full_like(targets, np.inf)
    if np.abs(solved).max() * error * m < 0.01:
        probes = solved[:, :-1]
        return (probes / np.linalg.norm(probes) if count == m - 1 else np.linalg.qr(probes)[0]).T, False
    return np.linalg.qr(columns, mode="complete")[0][:, count:].T, True


def _among(columns: np.ndarray, error: float) -> Iterator[np.ndarray]:
    """The first dependency among the columns, if there is one."""
    upper = np.linalg.qr(columns, mode="r")
    spare = len(columns) - np.arange(len(upper))
    for last in np.flatnonzero(np.abs(np.diag(upper)) < error * np.sqrt(spare))[:1]:
        yield np.append(np.linalg.lstsq(columns[:, :last], -columns[:, last], rcond=None)[0], 1)


def _cancelling(projections: np.ndarray, error: float) -> list[np.ndarray]:
    """Vectors of up to four entries +-1 that annul the projections."""
    n = projections.shape[1]
    padded = np.insert(projections, 0, 0, axis=1)  # a sum with column 0 is a single column
    is_paired = n <= MOST_PAIRED and n * n * error < CROWD * np.abs(projections[0]).sum() / n
    first, second, signs = _terms(n, is_paired)
    sums = padded[0, first] + signs * padded[0, second]
    if not (np.diff(np.sort(np.abs(sums))) <= error).any():
        return []

    order = np.argsort(np.abs(sums))
    first, second, signs, turns = first[order], second[order], signs[order], np.where(sums[order] < 0, -1, 1)
    sums = (padded[:, first] + signs * padded[:, second]) * turns
    close = np.arange(len(order))
    found: dict[bytes, np.ndarray] = {}
    for offset in range(1, 8 * CROWD):
        close = close[close + offset < len(order)]
        close = close[sums[0, close + offset] - sums[0, close] <= error]
        gaps = np.abs(sums[:, close + offset] - sums[:, close]).max(axis=0, initial=0)
        for at in close[gaps <= error][: 16 * MOST]:
            both = np.array([at, at + offset])
            factors = turns[both] * [1, -1]
            vector = np.bincount([*first[both], *second[both]], [*factors, *factors * signs[both]], n + 1)[1:]
            if vector.any() and len(found) < MOST:
                found[np.abs(vector).tobytes()] = vector
        if found or not close.size:
            break
    return list(found.values())


@lru_cache(maxsize=8)
def _terms(n: int, is_paired: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sum as its first column, its second, and the sign between them, counting columns from 1."""
    larger, smaller = np.nonzero(np.tri(n if is_paired else 0, k=-1, dtype=bool))
    first, second = np.r_[: n + 1, larger + 1, larger + 1], np.r_[[0] * (n + 1), smaller + 1, smaller + 1]
    return first, second, np.repeat([1.0, -1.0], [n + 1 + len(larger), len(larger)])
