"""Decimals may be exact, as money is, or rounded, as readings are. A match in decimal arithmetic wins."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bcs.core.equations import FEW_ROWS
from bcs.core.problem import Problem
from bcs.core.solution import Context, Status
from bcs.solving.answers import Answer, Candidate
from bcs.solving.ranking import misfit

FIRST_SHARE = 0.75  # of the time, for an exact match


def search_both_readings(
    search: Callable[[Problem, Context], Answer], problem: Problem, ctx: Context
) -> Answer:
    """Search the likelier reading of the digits first, and the other one if that does not settle it."""
    if problem.m >= FEW_ROWS or not problem.has_short_decimals or not _has_two_readings(problem):
        answer = search(problem, ctx)
        if not wants_exact_match(answer):
            return answer
        if (closest := _closest(answer, ctx)).fit.misses == 0 or not _may_go_on(answer, ctx):
            return closest
        exact = search(problem.taken_exactly(), _fresh(ctx, 1))
        if not exact.fit.holds:
            return closest
        rivals = [*exact.solution.alternatives, answer.fit.x, *answer.solution.alternatives]
        solution = replace(exact.solution, alternatives=rivals, is_ambiguous=answer.solution.is_ambiguous)
        return _restated(replace(exact, solution=solution), problem, ctx)

    exact = search(problem.taken_exactly(), first := _fresh(ctx, FIRST_SHARE))
    ctx.leave_untimed(first.untimed - ctx.untimed)
    if exact.fit.holds or exact.was_interrupted:
        return _restated(exact, problem, ctx)
    rounded = _closest(search(problem, replace(_fresh(ctx, 1), find_all=False)), ctx)
    if rounded.fit.holds or misfit(rounded.fit) <= misfit(exact.fit):
        return rounded
    return _restated(exact, problem, ctx)


def wants_exact_match(answer: Answer) -> bool:
    """Whether x needs rounding to fit, while another vector might not."""
    fit = answer.fit
    is_open = fit.holds and answer.verdict.status is not Status.RECOVERED
    return is_open and bool(fit.misses) and _has_two_readings(fit.problem)


def _has_two_readings(problem: Problem) -> bool:
    """Solvers take a problem that has an integer form exactly in any case."""
    return problem.is_linear and not (problem.is_exact or problem.noise_std) and problem.integer_form is None


def _may_go_on(answer: Answer, ctx: Context) -> bool:
    return not (answer.solution.complete or answer.was_interrupted or ctx.expired)


def _fresh(ctx: Context, share: float) -> Context:
    return replace(ctx, deadline=time.monotonic() + share * ctx.remaining, start=None)


def _closest(answer: Answer, ctx: Context) -> Answer:
    """The answer with the closest of its vectors as x."""
    problem, solution = answer.fit.problem, answer.solution
    if not (answer.fit.holds and solution.alternatives):
        return answer
    vectors = np.array([answer.fit.x, *solution.alternatives], float)
    residuals = ((problem.A @ vectors.T).T - problem.y) * problem.sensing.row_weights
    best = np.vecdot(residuals, residuals).argmin()
    closest = Candidate.of(problem, replace(solution, estimate=vectors[best], alternatives=list(vectors)))
    return replace(closest.judged(ctx), limit=answer.limit)


def _restated(exact: Answer, problem: Problem, ctx: Context) -> Answer:
    """An answer to the exact reading, judged on the data as they were given."""
    solution = replace(exact.solution, complete=exact.solution.complete and exact.fit.holds)
    return replace(Candidate.of(problem, solution).judged(ctx), limit=exact.limit)
