"""A solver's solution with the framework's own check of it, before the verdict and after."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Context, Limit, Solution, Status
from bcs.solving import patterns, ranking
from bcs.verdict import Fit, Verdict, judge
from bcs.verdict.likelihood import ChannelFit, judge_by_likelihood

GRACE = 0.1  # seconds past the deadline for a certificate
MOST_FLIPPED = 1e8  # multiplications to weigh each flip through another channel
FEW_ERRORS = 0.1  # expected in all of x


@dataclass(frozen=True)
class Candidate:
    solution: Solution
    fit: Fit

    @staticmethod
    def of(problem: Problem, solution: Solution) -> "Candidate":
        """Message passing can be far too sure of one vector. It is held to what single flips would allow."""
        fit = Fit(problem, solution.x) if problem.is_linear else ChannelFit(problem, solution.x)
        can_weigh = problem.noise_std or not (
            problem.is_linear or problem.n**2 * (problem.m + 50) > MOST_FLIPPED
        )
        if can_weigh and solution.is_posterior and not solution.complete:
            error_rates = np.abs(solution.estimate - fit.x)
            if error_rates.sum() < FEW_ERRORS and fit.holds:
                flips = fit.flip_chances() if isinstance(fit, ChannelFit) else ranking.flip_chances(fit)
                error_rates = np.clip(flips, error_rates, 0.49)
                solution = replace(solution, estimate=np.abs(fit.x - error_rates))
        return Candidate(solution, fit)

    def judged(self, ctx: Context) -> "Answer":
        return self.judged_by(max(ctx.deadline, time.monotonic()) + GRACE)

    def judged_by(self, deadline: float) -> "Answer":
        if isinstance(self.fit, ChannelFit):
            return self.with_verdict(judge_by_likelihood(self.fit, self.solution))
        return self.with_verdict(judge(self.fit, self.solution, deadline))

    def with_verdict(self, verdict: Verdict) -> "Answer":
        return Answer(self.solution, self.fit, verdict, Limit.TIME if self.solution.was_out_of_time else None)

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
        return self.fit.holds and self.fit.problem.is_linear and not self.fit.problem.noise_std

    @property
    def is_settled(self) -> bool:
        """Whether these probabilities are final: by the solver's word, or as they name a fit beyond luck."""
        if self.solution.is_settled:
            return not patterns.leaves_a_pattern(self.fit.problem, self.solution.estimate)
        if not (self.solution.is_posterior and self.fit.holds):
            return False
        return np.abs(self.solution.estimate - self.fit.x).sum() < FEW_ERRORS and self.is_beyond_luck


@dataclass(frozen=True)
class Answer(Candidate):
    verdict: Verdict
    limit: Limit | None
    gain: float = 1.0  # by which the user's y was divided

    @property
    def was_interrupted(self) -> bool:
        return self.limit is Limit.INTERRUPTED

    @property
    def is_conclusive(self) -> bool:
        return self.is_exact or self.verdict.status is Status.RECOVERED
