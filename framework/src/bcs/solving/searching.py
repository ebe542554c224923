"""Runs a search until it has a verified answer or its time is up."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution, Status, Step
from bcs.verdict import Fit, Verdict, judge

GRACE = 0.1  # seconds past the deadline for a certificate


@dataclass
class Answer:
    """A solution with the framework's own check of it."""

    solution: Solution
    fit: Fit
    verdict: Verdict = field(init=False)

    def judged(self, ctx: Context) -> "Answer":
        self.verdict = judge(self.fit, self.solution, max(ctx.deadline, time.monotonic()) + GRACE)
        return self

    @classmethod
    def of(cls, problem: Problem, solution: Solution) -> "Answer":
        return cls(solution, Fit(problem, solution.x))

    def beats(self, other: "Answer") -> bool:
        """A fit beats a miss. Of exact fits the first stays, unless a later one has a proof or a list."""
        if self.fit.holds != other.fit.holds:
            return self.fit.holds
        if self.fit.holds and not self.fit.problem.noise_std:
            return self.solution.complete or bool(self.solution.alternatives)
        # A small residual that luck explains says less about x than probabilities do.
        lucky = not (
            self.fit.holds or self.fit.problem.is_integer or self.fit.is_telling or other.fit.is_telling
        )
        if lucky and self.is_graded != other.is_graded:
            return self.is_graded
        return self.fit.surprise <= other.fit.surprise

    @property
    def is_graded(self) -> bool:
        return not np.array_equal(self.solution.estimate, self.fit.x)


def drive(steps: Iterator[Step], problem: Problem, ctx: Context) -> Answer:
    """The best answer among the steps. Ctrl-C ends the search like the deadline."""
    best: Answer | None = None
    effort, enough = 0.0, math.inf
    limit = None
    try:
        for step in steps:
            effort += step.effort
            if step.solution is not None:
                best = _better(best, Answer.of(problem, step.solution), ctx)
                ctx.start = best.solution.estimate
                if _is_final(best, ctx):
                    break
                if best.fit.holds and not ctx.find_all:
                    # Under noise the first fit is seldom the likeliest, so look a little longer.
                    enough = min(enough, 2 * effort + 0.02)
            if effort >= enough:
                break
            if ctx.expired:
                limit = "time"
                break
    except KeyboardInterrupt:
        limit = "interrupted"
    finally:
        if isinstance(steps, Generator):
            with contextlib.suppress(KeyboardInterrupt):
                steps.close()
    best = best or Answer.of(problem, Solution(np.full(problem.n, problem.likely_density))).judged(ctx)
    if limit:
        best.solution.info["limit"] = limit
    return best


def _better(best: Answer | None, new: Answer, ctx: Context) -> Answer:
    """The better of the two, with what the other one proved or found. It is judged again only on news."""
    if best is None:
        return new.judged(ctx)
    winner, loser = (new, best) if new.beats(best) else (best, new)
    news = new.solution.complete or (winner is new and not np.array_equal(new.fit.x, best.fit.x))
    if loser.fit.holds:
        known = {x.tobytes() for x in (best.fit.x, *best.solution.alternatives)}
        news |= any(x.tobytes() not in known for x in (new.fit.x, *new.solution.alternatives))
        found = (*winner.solution.alternatives, loser.fit.x, *loser.solution.alternatives)
        winner.solution.alternatives = list({x.tobytes(): x for x in found}.values())
    elif not winner.fit.holds:
        winner.solution.complete |= loser.solution.complete  # a proof that nothing fits
    if news:
        return winner.judged(ctx)
    winner.verdict = best.verdict
    return winner


def _is_final(best: Answer, ctx: Context) -> bool:
    if best.solution.complete or best.verdict.status is Status.RECOVERED:
        return True
    return best.fit.holds and not ctx.find_all and not best.fit.problem.noise_std
