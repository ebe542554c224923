"""What a search has found so far, and which of it is the answer."""

import math
import time
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution, Status
from bcs.solving import patterns, ranking
from bcs.solving.ranking import is_whole
from bcs.verdict import Fit, Verdict, judge

GRACE = 0.1  # seconds past the deadline for a certificate
MOST_LISTED = 32  # fits under noise, unless all are wanted
FEW_ERRORS = 0.1  # expected in all of x
DECISIVE = 5.0  # nats


@dataclass
class Answer:
    """A solution with the framework's own check of it."""

    solution: Solution
    fit: Fit
    verdict: Verdict = field(init=False)
    was_interrupted: bool = False

    @classmethod
    def of(cls, problem: Problem, solution: Solution) -> "Answer":
        """Message passing can be far too sure of one vector. It is held to what single flips would allow."""
        fit = Fit(problem, solution.x)
        if problem.noise_std and solution.is_posterior and not solution.complete:
            doubts = np.abs(solution.estimate - fit.x)
            if doubts.sum() < FEW_ERRORS and fit.holds:
                doubts = np.clip(ranking.flip_chances(fit), doubts, 0.49)
                solution = replace(solution, estimate=np.abs(fit.x - doubts))
        return cls(solution, fit)

    def judged(self, ctx: Context) -> "Answer":
        return self.judged_by(max(ctx.deadline, time.monotonic()) + GRACE)

    def judged_by(self, deadline: float) -> "Answer":
        self.verdict = judge(self.fit, self.solution, deadline)
        return self

    @cached_property
    def cost(self) -> float:
        return ranking.cost(self.fit)

    @cached_property
    def is_beyond_luck(self) -> bool:
        return ranking.is_beyond_luck(self.fit)

    @cached_property
    def distance(self) -> float:
        """How far the estimate, before rounding, is from y."""
        return float(np.abs(self.fit.problem.A @ self.solution.estimate - self.fit.problem.y).sum())

    @property
    def is_graded(self) -> bool:
        estimate = self.solution.estimate
        return not np.array_equal(estimate, self.fit.x) and np.ptp(estimate) > 0

    @property
    def is_exact(self) -> bool:
        return self.fit.holds and not self.fit.problem.noise_std

    @property
    def is_conclusive(self) -> bool:
        return self.is_exact or self.verdict.status is Status.RECOVERED

    @property
    def is_settled(self) -> bool:
        """Whether these probabilities are final: by the solver's word, or as they name one telling fit."""
        if self.solution.is_settled:
            return not patterns.is_in_doubt(self.fit.problem, self.solution.estimate)
        if not (self.solution.is_posterior and self.fit.holds):
            return False
        return np.abs(self.solution.estimate - self.fit.x).sum() < FEW_ERRORS and self.is_beyond_luck


class Findings:
    """The nearest attempt, the latest posterior, the closest relaxed values, and the vectors that fit."""

    def __init__(self, problem: Problem, ctx: Context) -> None:
        self.problem, self.ctx = problem, ctx
        self.nearest: Answer | None = None
        self.posterior: Answer | None = None
        self.relaxed: Answer | None = None
        self.fits: dict[bytes, np.ndarray] = {}  # and a solver's alternatives, which the verdict checks
        self.is_complete = False  # `fits` holds every fit
        self.is_ambiguous = False
        self._cost_at_posterior = math.inf

    def add(self, solution: Solution) -> None:
        new = Answer.of(self.problem, solution)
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

    @property
    def start(self) -> np.ndarray | None:
        """What other solvers should start from. It is the same object until there is news."""
        nearest = self.nearest
        if nearest is None:
            return None
        if self.posterior is None or is_whole(self.problem) or nearest.is_beyond_luck:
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
        answer.verdict = known.verdict
        return answer

    def _is_nearest(self, new: Answer) -> bool:
        """A fit beats a miss, and of exact fits the first stays, unless a later one has a proof or a list."""
        old = self.nearest
        if old is None or new.fit.holds != old.fit.holds:
            return old is None or new.fit.holds
        if is_whole(self.problem) and not new.fit.holds and new.fit.x.any() != old.fit.x.any():
            return bool(new.fit.x.any())
        if old.is_exact:
            return new.solution.complete or bool(new.solution.alternatives)
        return new.cost < old.cost

    def _chosen(self) -> Answer | None:
        nearest, posterior = self.nearest, self.posterior
        if nearest is None or posterior is None:
            return nearest
        if nearest.is_conclusive and np.array_equal(posterior.fit.x, nearest.fit.x):
            return nearest if nearest.is_exact else posterior
        if nearest.is_conclusive or is_whole(self.problem) or (self.ctx.find_all and nearest.fit.holds):
            return nearest
        relaxed = self.relaxed
        if relaxed and patterns.refutes(self.problem, relaxed.solution.estimate, posterior.solution.estimate):
            return relaxed
        # A vector that the posterior came too early to know of.
        is_news = nearest.cost < self._cost_at_posterior - DECISIVE
        return nearest if is_news and nearest.is_beyond_luck and not posterior.is_beyond_luck else posterior

    def _with_fits(self, answer: Answer) -> Answer:
        own = _key(answer.fit.x)
        others = [x for key, x in self.fits.items() if key != own]
        solution = replace(
            answer.solution, alternatives=others, complete=self.is_complete, is_ambiguous=self.is_ambiguous
        )
        return Answer(solution, answer.fit)


def _key(x: np.ndarray) -> bytes:
    return np.packbits(np.asarray(x) > 0.5).tobytes()
