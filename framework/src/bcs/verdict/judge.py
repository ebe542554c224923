"""Weighs the evidence for one answer, and gives it a status. When in doubt, it claims less."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from bcs.core.solution import Solution, Status
from bcs.verdict.certificate import is_each_bit_pinned, is_separated
from bcs.verdict.chance import Spread, row_samples
from bcs.verdict.error_model import NEGLIGIBLE_IN_NOISE, ErrorModel, last_digit
from bcs.verdict.fit import Fit, holding
from bcs.verdict.listing import MOST_UNKNOWNS, QUICK, list_rivals
from bcs.verdict.neighbours import closest_neighbours
from bcs.verdict.second_fit import look_for_second_fit

MOST_DENSIFIED = 4_000_000  # entries of a sparse matrix or an operator
AMPLE_ROWS = 0.57  # for each unknown; a random matrix has a separation from 0.5 on (Wendel)
PRECISE = 1e-12  # a variance of the errors, in rows of unit norm
MOST_OPINIONS = 4  # that are asked for on one A
MOST_SHOWN = 10_000  # other fits that the verdict finds by itself


@dataclass
class Verdict:
    status: Status
    evidence: str | None = None  # why x is the only fit: "search", "chance" or "certificate"
    alternatives: list[np.ndarray] = field(default_factory=list)
    is_complete: bool = False  # whether no vector reproduces y beyond x and the alternatives
    wants_second_opinion: bool = False  # whether a solver's own search for a second fit could settle it


@dataclass
class UniquenessCheck:
    """The search for evidence that x has no rival. `rivals` gathers the vectors met on the way."""

    model: ErrorModel
    rivals: np.ndarray
    deadline: float
    is_complete: bool
    wants_opinion: bool = False

    def evidence(self, solution: Solution) -> str | None:
        model, problem = self.model, self.model.fit.problem
        if model.has_rival_among(self.rivals):
            if problem.n <= QUICK and not self.is_complete:
                self._listed()  # so that the count of other fits is exact
            return None
        if solution.complete and self._is_covered_by_a_search():
            return "search"
        if not problem.m or time.monotonic() > self.deadline:
            return None
        if model.is_noisy and model.has_rival_one_flip_away():
            return None
        for evidence in self._attempts(solution):
            if evidence or model.has_rival_among(self.rivals):
                return evidence
        return None

    def _attempts(self, solution: Solution) -> Iterator[str | None]:
        """The kinds of evidence that suit the problem, from the cheapest."""
        problem, sensing = self.model.fit.problem, self.model.fit.problem.sensing
        may_be_dense = sensing.is_dense or problem.m * problem.n <= MOST_DENSIFIED
        # With few rows the search that goes with a claim by chance is weak, and a listing is worth its time.
        lists_first = problem.n <= (MOST_UNKNOWNS if 3 * problem.m < 2 * problem.n else QUICK)
        if lists_first:
            yield self._listed()
        if self._suits_a_brief_proof() and is_separated(self.model, self.deadline, briefly=True):
            yield "certificate"
        if may_be_dense and not solution.is_ambiguous:
            yield self._by_chance(solution.sought_rivals)
        if not lists_first and problem.n <= MOST_UNKNOWNS:
            yield self._listed()
        proofs = [is_separated, is_each_bit_pinned]
        for proof in reversed(proofs) if self.model.is_noisy else proofs:
            if proof(self.model, self.deadline):
                yield "certificate"

    def _suits_a_brief_proof(self) -> bool:
        """Whether a proof should take less time than inspecting A, which later right-hand sides share."""
        sensing, y = self.model.fit.problem.sensing, self.model.fit.problem.y
        if self.model.is_noisy or not sensing.is_dense or sensing.m < AMPLE_ROWS * sensing.n:
            return False
        return self.model.variance < PRECISE and sensing.shared("first judged", lambda: y) is y

    def _is_covered_by_a_search(self) -> bool:
        """Whether every rival that matters is one that a complete search must have listed."""
        model, problem = self.model, self.model.fit.problem
        if not model.is_noisy:
            return True
        if problem.noise_std:
            widening = float((model.errors / problem.error_scale).max(initial=1))
            return (model.misfit + model.chi2_gap) * widening**2 <= problem.tolerance**2
        return False

    def _is_unlikely(self, spread: Spread, variance: float = 0) -> bool:
        bound = min(self.model.negligible, NEGLIGIBLE_IN_NOISE)
        # Under noise, the vectors one bit away have been weighed one by one.
        skips_flips = self.model.is_noisy and self.model.fit.problem.sensing.is_stored
        return spread.has_few_rivals(bound, max(self.model.variance, variance), skips_flips)

    def _meet(self, vectors: Iterable[np.ndarray]) -> None:
        self.rivals = _others(self.model.fit.x, [*self.rivals, *vectors])

    def _listed(self) -> str | None:
        if time.monotonic() > self.deadline:
            return None
        vectors, is_complete = list_rivals(self.model)
        self._meet(vectors[:MOST_SHOWN])
        # Under stated noise, a vector may fit and yet be too unlikely to be listed.
        if is_complete and len(vectors) <= MOST_SHOWN and not self.model.fit.problem.noise_std:
            self.is_complete = True
        return "search" if is_complete and not self.model.has_rival_among(self.rivals) else None

    def _by_chance(self, was_searched: bool) -> str | None:
        """Generic columns would leave no rival, A looks generic, and a search finds none."""
        problem, is_unlikely = self.model.fit.problem, False
        if self.model.is_noisy and not self._is_unlikely(Spread.independent(problem.m, problem.n)):
            return None
        for sample in row_samples(problem.sensing, self.model.variance, self.deadline):
            if not sample.is_isotropic:
                return None
            if is_unlikely := self._is_unlikely(sample.spread, sample.grid_variance):
                break
        if not is_unlikely or not (search := look_for_second_fit(self.model, sample, self.deadline)):
            return None
        self._meet(self.model.fit.x + sign * move for move in search.moves for sign in (1, -1))
        if self.model.is_noisy:
            if (neighbours := closest_neighbours(self.model, self.deadline)) is None:
                return None
            self._meet(neighbours)
        if not search.is_generic or self.model.has_rival_among(self.rivals):
            return None
        has_noise = bool(problem.noise_std) or not self.model.fit.holds
        may_ask = search.looks <= MOST_OPINIONS and not (was_searched or has_noise)
        self.wants_opinion = search.is_partial and may_ask
        return "chance" if search.is_usual or was_searched else None


def judge(fit: Fit, solution: Solution, deadline: float = math.inf) -> Verdict:
    """`fit` is of `solution.x`. Past the deadline, no more evidence is sought."""
    problem = fit.problem
    rivals, is_complete, wants_opinion = _others(fit.x, solution.alternatives), solution.complete, False
    if model := ErrorModel.of(fit):
        check = UniquenessCheck(model, rivals, deadline, is_complete)
        if evidence := check.evidence(solution):
            wants_opinion = check.wants_opinion and evidence == "chance"
            return Verdict(Status.RECOVERED, evidence, [], evidence == "search", wants_opinion)
        rivals, is_complete, wants_opinion = check.rivals, check.is_complete, check.wants_opinion

    holders = holding(problem, np.vstack([fit.x, rivals])) if len(rivals) else rivals
    others = [x for x in holders if not np.array_equal(x, fit.x)]
    if others and problem.has_short_decimals and fit.misses != 0:
        others = [x for x in others if Fit(problem, x).reproduces]
    if fit.reproduces:
        return Verdict(Status.FITS, None, others, is_complete, wants_opinion)
    # Solvers take the shortest decimals as they stand, though they may be rounded.
    is_unrounded = not (problem.sensing.precision.is_full and last_digit(problem.sensing))
    is_stated = problem.is_exact or bool(problem.noise_std) or (problem.noise_std == 0 and is_unrounded)
    is_proved = solution.complete and is_stated and not (fit.holds or len(holders))
    return Verdict(Status.INFEASIBLE if is_proved else Status.NO_FIT, None, others, is_proved)


def _others(x: np.ndarray, candidates: Iterable[np.ndarray]) -> np.ndarray:
    """The candidates that are binary, and differ from x and from each other."""
    vectors = np.array(list(candidates), float).reshape(-1, len(x))
    if not len(vectors):
        return vectors
    vectors = vectors[np.all((vectors == 0) | (vectors == 1), axis=1) & np.any(vectors != x, axis=1)]
    return np.array(list({vector.tobytes(): vector for vector in vectors + 0.0}.values())).reshape(-1, len(x))
