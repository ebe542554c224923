"""The vectors a few bits away from x that come closest to y. Columns that are alike make them likely."""

import time

import numpy as np

from bcs.verdict.error_model import ErrorModel

BLOCK = 512  # columns
KEPT, FURTHER = 8, 2  # pairs of flips, and the flips that are then added to each


def closest_neighbours(model: ErrorModel, deadline: float) -> list[np.ndarray] | None:
    """Weighs every pair of flips, and extends the best ones greedily. None if there is no time for it."""
    fit, sensing, n = model.fit, model.fit.problem.sensing, model.fit.problem.n
    scales = sensing.row_norms / model.errors
    # If the truth were two flips away, the residual would be about as long as their distance. So columns that
    # lie far apart need no second look for another y.
    known: list[tuple[np.ndarray, float]] = sensing.shared("least distance", list)
    reach = 1.3 * model.misfit**0.5 + 2 * model.chi2_gap**0.5
    if any(distance * np.min(errors / model.errors) > reach for errors, distance in known):
        return []
    unit = scales.max()
    signs = (1 - 2 * fit.x).astype(np.float32)
    flips = sensing.unit_rows * (scales / unit).astype(np.float32)[:, None] * signs
    residual = (fit.residual / model.errors / unit).astype(np.float32)
    halves = np.einsum("ij,ij->j", flips, flips) / 2
    singles = halves + residual @ flips  # half of what each flip adds to the misfit

    partners, costs, least = np.empty(n, int), np.empty(n), np.inf
    for start in range(0, n, BLOCK):
        if time.monotonic() > deadline:
            return None
        block = slice(start, start + BLOCK)
        overlaps = flips[:, block].T @ flips
        gaps, pairs = halves[block, None] + halves - np.abs(overlaps), overlaps + singles
        for each in gaps, pairs:
            np.fill_diagonal(each[:, start:], np.inf)
        least = min(least, 2 * float(gaps.min()))
        partners[block], costs[block] = pairs.argmin(axis=1), pairs.min(axis=1) + singles[block]

    known[:] = [(model.errors, unit * max(least - 1e-5 * float(halves.max()), 0) ** 0.5)]
    firsts = np.argsort(costs)[:KEPT]
    rows, moves = np.arange(len(firsts)), np.zeros((len(firsts), n), np.float32)
    moves[rows, firsts] = moves[rows, partners[firsts]] = 1
    found = [np.abs(fit.x - moves)]
    for _ in range(FURTHER):
        moves[rows, np.where(moves == 1, np.inf, moves @ flips.T @ flips + singles).argmin(axis=1)] = 1
        found.append(np.abs(fit.x - moves))
    return list(np.vstack(found))
