"""One solve, from top to bottom: a solver proposes, and the framework judges."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from bcs.core.contract import Solver
from bcs.core.problem import Problem
from bcs.core.solution import Context, Limit, Solution, Status, Step, checked, checked_step
from bcs.solving.answers import GRACE, Answer, Candidate
from bcs.solving.fallback import is_a_guess, rescued
from bcs.solving.findings import Findings
from bcs.solving.method import Method
from bcs.solving.ranking import misfit
from bcs.solving.readings import search_both_readings
from bcs.verdict import Verdict

SECOND_OPINION = 0.3  # nominal seconds


def solve_one(method: Method, problem: Problem, ctx: Context, earlier: Solution | None = None) -> Answer:
    """A search takes up `earlier`, a solution that fell short, as its first finding."""
    method.accept(problem)
    if not method.is_search:
        return _call(method.solver, problem, ctx)
    return search_both_readings(
        lambda reading, own: _search(method.solver, reading, own, earlier), problem, ctx
    )


def _call(solver: Solver, problem: Problem, ctx: Context) -> Answer:
    """The solver's one answer, or a linear estimate if it had no time for a better one."""
    solution = checked(solver.solve(problem, ctx), problem.n, solver.name)
    answer = Candidate.of(problem, solution).judged(ctx)
    has_given_up = np.ptp(solution.estimate) == 0 and 0 < solution.estimate[0] < 1
    if (ctx.expired or has_given_up) and is_a_guess(answer, was_stopped=True):
        linear = rescued(problem, answer)
        return linear.judged(ctx) if has_given_up or misfit(linear.fit) < misfit(answer.fit) else answer
    return answer


def _search(solver: Solver, problem: Problem, ctx: Context, earlier: Solution | None) -> Answer:
    """The best of a search's candidates. Ctrl-C ends the search like the deadline."""
    findings, steps = Findings(problem, ctx), _steps(solver, problem, ctx, earlier)
    try:
        limit = _follow(steps, findings, ctx)
    except KeyboardInterrupt:
        limit = Limit.INTERRUPTED
    finally:
        ctx.is_winding_up = False
        with contextlib.suppress(KeyboardInterrupt):
            steps.close()
    if limit is Limit.INTERRUPTED:
        ctx = findings.ctx = replace(ctx, deadline=-math.inf)

    answer = findings.answer()
    if answer is None or is_a_guess(answer, was_stopped=limit is not None):
        answer = rescued(problem, answer).judged(ctx)
    answer = replace(answer, limit=limit) if limit else answer
    return _cross_checked(answer, solver, ctx) if answer.verdict.wants_second_opinion else answer


def _steps(
    solver: Solver, problem: Problem, ctx: Context, earlier: Solution | None
) -> Generator[Step, None, None]:
    if earlier is not None:
        yield Step(0, earlier, is_sampling=True)
    for step in solver.search(problem, ctx):
        yield checked_step(step, problem.n, solver.name)


def _follow(steps: Iterator[Step], findings: Findings, ctx: Context) -> Limit | None:
    """Take steps until the answer is verified, more search cannot help, or the time is up."""
    effort, enough = 0.0, math.inf
    for step in steps:
        effort += step.effort
        if step.solution is not None:
            findings.add(step.solution)
            if findings.are_final(step.solution):
                return None
            ctx.start = findings.start
            if findings.nearest is not None and findings.nearest.fit.holds and not ctx.find_all:
                # Under noise the first fit is seldom the likeliest, so look a little longer.
                enough = min(enough, 2 * effort + 0.02 * ctx.patience)
        ctx.is_winding_up = effort >= enough
        if ctx.is_winding_up and not step.is_sampling:
            return None
        if ctx.expired:
            return Limit.TIME
    return None


def _cross_checked(answer: Answer, solver: Solver, ctx: Context) -> Answer:
    """The answer with what the solver finds when it solves the problem afresh, by other means."""
    own, effort = replace(ctx, start=None, deadline=max(ctx.deadline, time.monotonic() + 2 * GRACE)), 0.0
    try:
        with contextlib.closing(solver.second_opinion(answer.fit.problem, own)) as steps:
            for step in steps:
                if own.expired:
                    return replace(answer, verdict=Verdict(Status.FITS), limit=Limit.TIME)
                if (found := step.solution) is not None and found.sought_rivals:
                    solution = replace(
                        answer.solution,
                        alternatives=[found.x, *found.alternatives],
                        complete=found.complete,
                        sought_rivals=True,
                        is_ambiguous=found.is_ambiguous,
                    )
                    return replace(Candidate(solution, answer.fit).judged(own), limit=answer.limit)
                if (effort := effort + step.effort) > SECOND_OPINION:
                    break
    except KeyboardInterrupt:
        return replace(answer, verdict=Verdict(Status.FITS), limit=Limit.INTERRUPTED)
    return answer
