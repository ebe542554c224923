"""A brief search for a second fit, which comes before any claim that rests on chance.

A second fit is a set of bits whose columns, each turned the way that its bit would flip, add up to nothing.
Message passing ranks the columns by how likely they are to belong to such a set, and elimination settles it.
"""

import math
import time
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from bcs.core.sensing import Sensing
from bcs.core.whitening import by_cholesky
from bcs.verdict.certificate import separations
from bcs.verdict.chance import RowSample
from bcs.verdict.coincidence import dependencies
from bcs.verdict.error_model import ErrorModel

PASSES, THRESHOLD = 8, 1.2  # of message passing, and the deviations by which a column must stand out
MOST_STEPS = 400  # towards a separation
SUSPECTS = 160
SMALL = 160  # unknowns
FEW_COLUMNS = 128  # among which the sums of two columns reach far enough
MOST_ROWS, MOST_RARE = 512, 512  # in the search for opposed columns
ENOUGH_LOOKS = 16  # at one A, after which the right-hand sides of a batch need no more


@dataclass
class SecondFitSearch:
    """What the searches at one A have shown."""

    moves: list[np.ndarray] = field(default_factory=list)  # with entries -1, 0 and 1, that barely change A x
    is_generic: bool = True
    is_partial: bool = False  # whether a large set may have escaped the search for this x
    is_usual: bool = True  # whether it is to be expected, then, that large sets were not ruled out
    looks: int = 0


def look_for_second_fit(model: ErrorModel, sample: RowSample, deadline: float) -> SecondFitSearch | None:
    """None if there is no time for it."""
    sensing, x = model.fit.problem.sensing, model.fit.x
    search = sensing.shared("second fit search", SecondFitSearch)
    if search.looks >= ENOUGH_LOOKS:
        return search
    if (B := _conditioned(sensing, sample, model.variance, deadline)) is None:
        return None
    search.looks += 1
    signs = (1 - 2 * x).astype(np.float32)
    energies = np.einsum("ij,ij->j", B, B) + np.float32(1e-12)
    # If x is sparse, a second fit drops a greater share of its ones than of its zeros.
    density = (x.sum() + 1) / (len(x) + 2)
    shares = np.where(x == 1, 0.5 / density, 0.5 / (1 - density)).astype(np.float32)

    shortfalls = _shortfalls(B, signs, deadline) if 2 * len(B) > len(x) else None
    is_narrowed = shortfalls is not None
    # With clearly more than half as many rows as columns, a generic matrix has a separation (Wendel).
    # A small one is allowed more bad luck, as the search covers more of its sets.
    deviations = (2 * len(B) - len(x)) / math.sqrt(len(x))
    is_usual = is_narrowed or deviations < (2 if len(x) < SMALL else 1)

    scores = [_amp_scores(B, signs, energies, shares, shares if shortfalls is None else shortfalls)]
    # A sum of columns is longer than they are.
    if not is_narrowed or energies.max() * len(x) > 2 * energies.sum():
        longest = (np.arange(len(x)) == energies.argmax()).astype(np.float32)
        scores.append(_amp_scores(B, signs, energies, shares, longest))
    if not is_narrowed and len(x) > FEW_COLUMNS:
        scores.append(_opposition(B[:MOST_ROWS], signs, np.flatnonzero(shares >= 1)))
    is_gridded = sample.grid_variance > 0
    for score in scores:
        ranking = np.argsort(-score)
        found = dependencies(sensing, ranking, SUSPECTS if is_narrowed else 2 * SUSPECTS, is_gridded)
        search.is_generic &= not found
        if model.is_noisy:
            found += _weakest(B, ranking)
        search.moves += [np.rint(vector / np.abs(vector).max()) for vector in found]
    if time.monotonic() > deadline:
        return None
    return replace(search, is_usual=is_usual, is_partial=not is_narrowed)


def _conditioned(sensing: Sensing, sample: RowSample, variance: float, deadline: float) -> np.ndarray | None:
    """A in single precision, with rows that are near to orthonormal as far as they rise above the errors."""
    m, n = sensing.m, sensing.n
    if m <= n and sample.is_well_conditioned:
        return sensing.unit_rows
    if time.monotonic() + 1e-10 * min(m, n) ** 2 * max(m, n) >= deadline:
        return None
    ridge = max(4.0 ** math.ceil(math.log(max(variance, 1e-13), 4)), 1e-14 * m)

    def whitened() -> np.ndarray:
        rows, weights = sensing.dense, sensing.row_weights
        if m > n:
            rows, weights = np.asarray(np.linalg.qr(rows * weights[:, None], mode="r")), np.ones(n)
        return by_cholesky(rows, weights, ridge)[0].astype(np.float32)

    return sensing.shared(("conditioned", ridge), whitened)


def _shortfalls(B: np.ndarray, signs: np.ndarray, deadline: float) -> np.ndarray | None:
    """Rules out large sets and says which columns remain suspects, or gives None if it cannot.

    The margins of a set that cancels add up to 0, so it has no more members than the squared shortfall.
    """
    for _, margins, loss in islice(separations(B.dot, B.T.dot, signs), MOST_STEPS):
        if loss < max(14, len(signs) / 8):
            return np.maximum(1 - margins, 0)
        if time.monotonic() > deadline:
            break
    return None


def _opposition(B: np.ndarray, signs: np.ndarray, rare: np.ndarray) -> np.ndarray:
    """For each column, how nearly it opposes one of those whose bits have the rarer value."""
    turned = B * (signs / (np.linalg.norm(B, axis=0) + np.float32(1e-12)))
    scores = np.zeros_like(signs)
    for block in np.array_split(rare[:MOST_RARE], MOST_RARE // 128):
        cosines = -(turned[:, block].T @ turned)
        scores = np.maximum(scores, cosines.max(axis=0, initial=0))
        scores[block] = cosines.max(axis=1)
    return scores


def _amp_scores(
    B: np.ndarray, signs: np.ndarray, energies: np.ndarray, shares: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Approximate message passing for sparse u >= 0 with B (signs u) = 0. Returns a score for each column."""
    m, factors, bonus = len(B), signs / np.sqrt(energies), 0.3 * np.log(shares)
    u, scores, reaction = start * np.sqrt(energies), np.zeros_like(start), np.zeros(m, np.float32)
    is_pinned = np.count_nonzero(start) == 1
    for done in range(PASSES):
        residual = reaction - B @ (u * factors)
        deviation = math.sqrt(float(residual @ residual) / m) + 1e-9
        fields = np.clip((u + (residual @ B) * factors) / deviation + bonus, -1e6, 1e6)
        u = np.maximum(fields - THRESHOLD * (1 if is_pinned else done / PASSES), 0)
        reaction = residual * (int(np.count_nonzero(u)) / m / deviation)
        scores = scores / 2 + fields
    return scores


def _weakest(B: np.ndarray, ranking: np.ndarray) -> list[np.ndarray]:
    """The combination of the first suspects that comes closest to cancelling."""
    chosen = ranking[: min(max(len(B) // 2, 1), 32)]
    columns, vector = B[:, chosen].astype(float), np.zeros(len(ranking))
    vector[chosen] = np.linalg.eigh(columns.T @ columns)[1][:, 0]
    return [vector]
