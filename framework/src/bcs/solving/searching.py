"""Runs a search until it has a verified answer, more search cannot help, or its time is up."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution, Status, Step
from bcs.protocols import Panel
from bcs.solving.answers import GRACE, Answer, Findings
from bcs.solving.ranking import is_whole, misfit
from bcs.solving.ridge import ridge_solutions
from bcs.verdict import Verdict

SECOND_OPINION = 0.3  # nominal seconds


def drive(steps: Iterator[Step], problem: Problem, ctx: Context) -> Answer:
    """The best answer among the steps. Ctrl-C ends the search like the deadline."""
    findings, limit = Findings(problem, ctx), None
    try:
        limit = _follow(steps, findings, ctx)
    except KeyboardInterrupt:
        limit = "interrupted"
    finally:
        ctx.is_winding_up = False
        if isinstance(steps, Generator):
            with contextlib.suppress(KeyboardInterrupt):
                steps.close()
    if limit == "interrupted":
        ctx = findings.ctx = replace(ctx, deadline=-math.inf)
    answer = findings.answer()
    if answer is None or is_a_guess(answer, was_stopped=limit is not None):
        answer = rescued(problem, answer, ridge_solutions([problem])[0]).judged(ctx)
    if limit:
        answer.solution.info["limit"] = limit
        answer.was_interrupted = limit == "interrupted"
    return answer


def cross_checked(answer: Answer, panel: Panel, ctx: Context) -> Answer:
    """The answer with what a second member finds when it solves the problem afresh."""
    own, effort = replace(ctx, start=None, deadline=max(ctx.deadline, time.monotonic() + 2 * GRACE)), 0.0
    try:
        with contextlib.closing(panel.second_opinion(answer.fit.problem, own)) as steps:
            for step in steps:
                if own.expired:
                    return _unconfirmed(answer, "time")
                if (found := step.solution) is not None and found.sought_rivals:
                    solution = replace(
                        answer.solution,
                        alternatives=[found.x, *found.alternatives],
                        complete=found.complete,
                        sought_rivals=True,
                        is_ambiguous=found.is_ambiguous,
                    )
                    return Answer(solution, answer.fit).judged(own)
                if (effort := effort + step.effort) > SECOND_OPINION:
                    break
    except KeyboardInterrupt:
        return _unconfirmed(answer, "interrupted")
    return answer


def _unconfirmed(answer: Answer, limit: str) -> Answer:
    answer.verdict, answer.was_interrupted = Verdict(Status.FITS), limit == "interrupted"
    answer.solution.info["limit"] = limit
    return answer


def _follow(steps: Iterator[Step], findings: Findings, ctx: Context) -> str | None:
    """Take steps until one of the rules ends the search, and name the limit if it was one."""
    effort, enough = 0.0, math.inf
    for step in steps:
        effort += step.effort
        if step.solution is not None:
            findings.add(step.solution)
            if _is_final(findings, step.solution, ctx):
                return None
            ctx.start = findings.start
            if findings.nearest is not None and findings.nearest.fit.holds and not ctx.find_all:
                # Under noise the first fit is seldom the likeliest, so look a little longer.
                enough = min(enough, 2 * effort + 0.02 * ctx.patience)
        ctx.is_winding_up = effort >= enough
        if ctx.is_winding_up and not step.is_sampling:
            return None
        if ctx.expired:
            return "time"
    return None


def _is_final(findings: Findings, latest: Solution, ctx: Context) -> bool:
    nearest = findings.nearest
    assert nearest is not None
    if nearest.verdict.status is Status.RECOVERED:
        return True
    if latest.complete:
        # A list of the fits under noise, or the lack of any, still leaves the probabilities to be found.
        is_enough = nearest.is_exact or findings.problem.noise_std == 0 or is_whole(findings.problem)
        return is_enough or findings.posterior is None or latest.is_posterior or ctx.find_all
    is_settled = latest.is_posterior and findings.posterior is not None and findings.posterior.is_settled
    return not ctx.find_all and (nearest.is_exact or is_settled)


def is_a_guess(answer: Answer, was_stopped: bool) -> bool:
    """Whether a failed search left nothing that a linear estimate could not beat."""
    solution, problem = answer.solution, answer.fit.problem
    if answer.fit.holds or answer.verdict.status.is_fit or (solution.is_posterior and not is_whole(problem)):
        return False
    if is_whole(problem) and not answer.fit.x.any():
        return True
    return was_stopped or not (answer.is_graded or is_whole(problem))


def rescued(problem: Problem, guess: Answer | None, ridge: Solution) -> Answer:
    """The ridge estimate with the guess's report, unless the guess is plainly closer. It is not judged."""
    if is_whole(problem) and not ridge.x.any():
        ridge = Solution(_likeliest_ones(ridge.estimate), info=ridge.info)
    linear = Answer.of(problem, ridge)
    if guess is None:
        return linear
    is_worth_comparing = guess.is_graded or guess.is_beyond_luck or (is_whole(problem) and guess.fit.x.any())
    if is_worth_comparing and misfit(guess.fit) <= misfit(linear.fit):
        return guess
    found = guess.solution
    solution = replace(found, estimate=ridge.estimate, info=found.info | ridge.info, is_posterior=False)
    return Answer(solution, linear.fit)


def _likeliest_ones(estimate: np.ndarray) -> np.ndarray:
    """A binary vector with as many ones as the estimate holds in all, and at least one."""
    x = np.zeros_like(estimate)
    x[np.argsort(-estimate)[: max(round(estimate.sum()), 1)]] = 1
    return x
