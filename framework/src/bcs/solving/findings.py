"""What a search has found so far, and which of it is the answer."""

import math
from dataclasses import replace

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution, Status
from bcs.solving import patterns
from bcs.solving.answers import Answer, Candidate

MOST_LISTED = 32  # fits under noise, unless all are wanted
DECISIVE = 5.0  # nats


class Findings:
    """The nearest attempt, the latest posterior, the closest relaxed values, and the vectors that fit."""

    def __init__(self, problem: Problem, ctx: Context) -> None:
        self.problem, self.ctx = problem, ctx
        self.nearest: Answer | None = None
        self.posterior: Candidate | None = None
        self.relaxed: Candidate | None = None
        self.fits: dict[bytes, np.ndarray] = {}  # and a solver's alternatives, which the verdict checks
        self.is_complete = False  # `fits` holds every fit
        self.is_ambiguous = False
        self._cost_at_posterior = math.inf

    def add(self, solution: Solution) -> None:
        new = Candidate.of(self.problem, solution)
        self.is_complete |= solution.complete
        self.is_ambiguous |= solution.is_ambiguous
        for x in ([new.fit.x] if new.fit.holds else []) + solution.alternatives:
            if len(self.fits) < MOST_LISTED or self.ctx.find_all or not self.problem.noise_std:
                self.fits.setdefault(_key(x), x)
            elif _key(x) not in self.fits:
                self.is_complete = False
        if self._is_nearest(new):
            self.nearest = self._with_fits(new).judged(self.ctx)
        if solution.is_posterior:
            self.posterior = new
            if self.nearest is not None and not self.nearest.is_conclusive:
                self._cost_at_posterior = self.nearest.cost
        elif new.is_graded and (self.relaxed is None or new.distance < self.relaxed.distance):
            self.relaxed = new

    def are_final(self, latest: Solution) -> bool:
        """Whether more search cannot help, now that this solution has been added."""
        nearest, problem = self.nearest, self.problem
        assert nearest is not None
        if nearest.verdict.status is Status.RECOVERED:
            return True
        if latest.complete:
            # A list of the fits under noise, or the lack of any, still leaves the probabilities to be found.
            is_enough = nearest.is_exact or problem.noise_std == 0 or problem.is_whole
            return is_enough or self.posterior is None or latest.is_posterior or self.ctx.find_all
        is_settled = latest.is_posterior and self.posterior is not None and self.posterior.is_settled
        return not self.ctx.find_all and (nearest.is_exact or is_settled)

    @property
    def start(self) -> np.ndarray | None:
        """What other solvers should start from. It is the same object until there is news."""
        nearest = self.nearest
        if nearest is None:
            return None
        if self.posterior is None or self.problem.is_whole or nearest.is_beyond_luck:
            return nearest.solution.estimate
        return self.posterior.solution.estimate

    def answer(self) -> Answer | None:
        """The best of the findings, with all that the others found or proved."""
        chosen = self._chosen()
        if chosen is None:
            return None
        answer, known = self._with_fits(chosen), self.nearest
        is_judged = (
            known is not None
            and np.array_equal(known.fit.x, answer.fit.x)
            and known.solution.complete == answer.solution.complete
            and known.solution.is_ambiguous == answer.solution.is_ambiguous
            and len(known.solution.alternatives) == len(answer.solution.alternatives)
        )
        if known is None or not is_judged:
            return answer.judged(self.ctx)
        return answer.with_verdict(known.verdict)

    def _is_nearest(self, new: Candidate) -> bool:
        """A fit beats a miss, and of exact fits the first stays, unless a later one has a proof or a list."""
        old = self.nearest
        if old is None or new.fit.holds != old.fit.holds:
            return old is None or new.fit.holds
        if self.problem.is_whole and not new.fit.holds and new.fit.x.any() != old.fit.x.any():
            return bool(new.fit.x.any())
        if old.is_exact:
            return new.solution.complete or bool(new.solution.alternatives)
        return new.cost < old.cost

    def _chosen(self) -> Candidate | None:
        nearest, posterior = self.nearest, self.posterior
        if nearest is None or posterior is None:
            return nearest
        if nearest.is_conclusive and np.array_equal(posterior.fit.x, nearest.fit.x):
            return nearest if nearest.is_exact else posterior
        if nearest.is_conclusive or self.problem.is_whole or (self.ctx.find_all and nearest.fit.holds):
            return nearest
        relaxed = self.relaxed
        if relaxed and patterns.refutes(self.problem, relaxed.solution.estimate, posterior.solution.estimate):
            return relaxed
        # A vector that the posterior came too early to know of.
        is_news = nearest.cost < self._cost_at_posterior - DECISIVE
        return nearest if is_news and nearest.is_beyond_luck and not posterior.is_beyond_luck else posterior

    def _with_fits(self, answer: Candidate) -> Candidate:
        own = _key(answer.fit.x)
        others = [x for key, x in self.fits.items() if key != own]
        solution = replace(
            answer.solution, alternatives=others, complete=self.is_complete, is_ambiguous=self.is_ambiguous
        )
        return Candidate(solution, answer.fit)


def _key(x: np.ndarray) -> bytes:
    return np.packbits(np.asarray(x) > 0.5).tobytes()
