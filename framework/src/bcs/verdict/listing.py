"""Lists every rival in a small problem, by meeting in the middle."""

import math

import numpy as np

from bcs.core.vectors import all_vectors, bits_of, irregular
from bcs.verdict.error_model import ErrorModel

QUICK, MOST_UNKNOWNS = 24, 34  # up to the first, listing takes less time than any other evidence
MOST_PAIRS = 2**16


def list_rivals(model: ErrorModel) -> tuple[np.ndarray, bool]:
    """The vectors, and whether they are all. Each half's sums are sorted along one direction, and paired."""
    problem, n, half = model.fit.problem, model.fit.problem.n, model.fit.problem.n // 2
    system = np.column_stack([problem.sensing.dense, -problem.y]) / model.errors[:, None]
    limit = model.misfit + model.chi2_gap + 10 if model.is_noisy else 2 * problem.tolerance**2
    if problem.m > n + 1:
        system = np.linalg.qr(system, mode="r")
    direction = irregular(len(system))
    line = direction @ system / (np.linalg.norm(direction) or 1)
    lefts, rights = all_vectors(half) @ line[:half] + line[n], all_vectors(n - half) @ line[half:n]
    by_left, by_right = np.argsort(-lefts), np.argsort(rights)
    lefts, rights = lefts[by_left], rights[by_right]
    window = math.sqrt(limit) + 1e-14 * np.abs(line).sum()
    starts = rights.searchsorted(-lefts - window)
    counts = rights.searchsorted(-lefts + window, side="right") - starts

    is_complete = bool(counts.sum() <= MOST_PAIRS)
    counts = np.diff(np.minimum(counts.cumsum(), MOST_PAIRS), prepend=0)
    places = np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)
    vectors = bits_of(np.repeat(by_left, counts) + (by_right[places] << half), n)
    scores = vectors @ system[:, :n].T + system[:, n]
    slack = 1e-14 * np.abs(system).max(initial=0) * n
    return vectors[np.linalg.norm(scores, axis=1) <= math.sqrt(limit) + slack], is_complete
