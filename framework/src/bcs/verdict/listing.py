"""Lists every rival in a small problem, by meeting in the middle."""

import math
from typing import NamedTuple

import numpy as np

from bcs.core.vectors import all_vectors, bits_of, irregular
from bcs.verdict.contest import Contest

QUICK, MOST_UNKNOWNS = 24, 34  # up to the first, listing takes less time than any other evidence
MOST_PAIRS = 2**16


class Listing(NamedTuple):
    vectors: np.ndarray  # x among them, if the list is complete
    is_complete: bool


def list_rivals(contest: Contest) -> Listing:
    """Sorts the sums of each half of the columns along one direction, and checks the close pairs."""
    problem, n, half = contest.fit.problem, contest.fit.problem.n, contest.fit.problem.n // 2
    system = np.column_stack([problem.sensing.dense, -problem.y]) / contest.errors[:, None]
    limit = contest.misfit + contest.lead + 10 if contest.is_blurred else 2 * problem.tolerance**2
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
    return Listing(vectors[np.linalg.norm(scores, axis=1) <= math.sqrt(limit) + slack], is_complete)
