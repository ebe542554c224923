"""Weighs the evidence for one answer, and gives it a status."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Solution, Status
from bcs.verdict.certificate import is_certified
from bcs.verdict.chance import Spread
from bcs.verdict.dependence import null_moves
from bcs.verdict.fit import LISTABLE, Fit, every_fit, is_listable, within_errors
from bcs.verdict.structure import Inspection

NEGLIGIBLE = 1e-6
NEGLIGIBLE_IN_NOISE = 1e-3
MOST_INSPECTED = 4096  # rows
MOST_DENSIFIED = 4_000_000  # entries of a sparse matrix or an operator


@dataclass
class Verdict:
    status: Status
    evidence: str | None = None  # why x is the only fit: "search", "chance" or "certificate"
    alternatives: list[np.ndarray] = field(default_factory=list)


def judge(fit: Fit, solution: Solution, deadline: float = math.inf) -> Verdict:
    """`fit` is of `solution.x`. Only the search for a certificate heeds the deadline."""
    problem = fit.problem
    if not fit.holds:
        # Where the noise is unknown, a residual counts as noise if no other vector could come as close.
        may_be_noise = problem.noise_std is None and not problem.is_integer
        if may_be_noise and (evidence := _uniqueness(fit, deadline)):
            return Verdict(Status.RECOVERED, evidence)
        return Verdict(Status.INFEASIBLE if solution.complete else Status.NO_FIT)

    if others := _fitting(fit, solution.alternatives):
        return Verdict(Status.FITS, alternatives=others)
    if solution.complete:
        return Verdict(Status.RECOVERED, "search")
    if is_listable(problem):
        others = _fitting(fit, every_fit(problem)[1])
        return Verdict(Status.FITS, alternatives=others) if others else Verdict(Status.RECOVERED, "search")
    if evidence := _uniqueness(fit, deadline):
        return Verdict(Status.RECOVERED, evidence)
    moved = (fit.x + sign * move for move in _null_moves(problem) for sign in (1, -1))
    return Verdict(Status.FITS, alternatives=_fitting(fit, moved))


def _fitting(fit: Fit, candidates: Iterable[np.ndarray]) -> list[np.ndarray]:
    """The candidates that are binary, differ from x and from each other, and fit."""
    distinct = {(x == 1).tobytes(): x for x in map(np.asarray, candidates) if np.all((x == 0) | (x == 1))}
    distinct.pop((fit.x == 1).tobytes(), None)
    if not distinct:
        return []
    vectors, problem = np.array(list(distinct.values()), float), fit.problem
    return list(vectors[within_errors(problem, (problem.A @ vectors.T).T - problem.y)])


def _uniqueness(fit: Fit, deadline: float) -> str | None:
    problem = fit.problem
    negligible = NEGLIGIBLE_IN_NOISE if problem.noise_std else NEGLIGIBLE
    if fit.flip_odds > negligible:
        return None
    if problem.sensing.generic:
        rivals = Spread.independent(problem.m, problem.n).log_rivals(fit.variance)
        return "chance" if rivals < math.log(negligible) else None
    looked_generic = False
    for sample in _inspections(problem):
        if sample.spread is None:
            break
        looked_generic = True
        if sample.spread.log_rivals(max(fit.variance, sample.grid_variance)) > math.log(negligible):
            continue
        # Columns that differ by little more than the errors are as good as equal.
        if fit.variance > 1e-26 and sample.closest_pair < -8 * fit.variance * math.log(negligible):
            continue
        if _null_moves(problem):
            break
        return "chance"
    if looked_generic and not fit.holds:
        return None
    return "certificate" if is_certified(fit, deadline) else None


def _inspections(problem: Problem) -> Iterator[Inspection]:
    """Ever larger samples of the rows."""
    sensing = problem.sensing
    if problem.n <= LISTABLE or not (sensing.is_dense or problem.m * problem.n <= MOST_DENSIFIED):
        return
    count, most = min(problem.n // 32 + 8, 1024), min(problem.m, MOST_INSPECTED)
    while True:
        count = min(count, most)
        yield sensing.shared(("inspection", count), lambda: Inspection(sensing, count))  # noqa: B023
        if count == most:
            return
        count *= 4


def _null_moves(problem: Problem) -> list[np.ndarray]:
    sensing = problem.sensing
    if sensing.generic or not sensing.m:
        return []
    return sensing.shared("null moves", lambda: null_moves(sensing))
