"""A solver or sampler with its selector, behind one interface."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bcs.core.errors import InputError, SolverError, require_range
from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution, Step
from bcs.protocols import Panel, Selector
from bcs.registry import registry
from bcs.solving import sampling
from bcs.solving.answers import GRACE, Answer
from bcs.solving.ranking import misfit
from bcs.solving.readings import search_both_readings, wants_exact_match
from bcs.solving.ridge import ridge_solutions
from bcs.solving.searching import cross_checked, drive, is_a_guess, rescued

DEFAULT_TIME_LIMIT = 30.0  # of a search; other solvers end by themselves
CHUNK = 512  # columns of a batch that are solved together
FULL_PATIENCE, LEAST_PATIENCE = 4, 0.05  # columns that share the effort of this many single problems
SHORTEST_TURN = 0.02  # seconds for one column


def max_n(component: Any) -> float:
    return getattr(component, "max_n", sampling.MAX_N if sampling.is_sampler(component) else np.inf)


def size_objection(component: Any, n: int) -> str | None:
    if n > max_n(component):
        return f"it takes at most {max_n(component):,} unknowns, and this problem has {n:,}"
    return None


def objection(component: Any, problem: Problem) -> str | None:
    if reason := size_objection(component, problem.n):
        return reason
    return component.declines(problem) if hasattr(component, "declines") else None


def refusal(component: Any, reason: str, n: int) -> InputError:
    able = [
        name
        for name, entry in registry().entries("solver").items()
        if name not in (component.name, "auto") and hasattr(entry.cls, "bid") and max_n(entry.cls) >= n
    ]
    return InputError(
        f"{component.name} cannot solve this: {reason}. Try solver={' or '.join(able or ['ep'])}"
    )


def warm_up(component: Any, ctx: Context) -> None:
    if hasattr(component, "warm_up"):
        ctx.warm_up(component.warm_up)


def takes_selector(component: Any) -> bool:
    return sampling.is_sampler(component) or hasattr(component, "with_selector")


def require_budget(component: Any, seconds: float) -> None:
    """Refuse a command whose solves would cost more paid time, in all, than the solver's budget."""
    if seconds and seconds > component.budget:
        raise InputError(
            f"this would cost {seconds:,.0f} s of paid {component.name} time, and the budget is "
            f"{component.budget:g} s. Nothing was submitted. "
            f"To allow it, pass solver.budget={np.ceil(seconds):.0f}"
        )


class Method:
    """`selector` is called only if the component has a lambda."""

    def __init__(self, component: Any, selector: Callable[[], Selector], time_limit: float | None) -> None:
        if time_limit is not None:
            require_range("time_limit", time_limit, 0)
        self.component, self._selector = component, selector
        self.time_limit = time_limit

    @cached_property
    def solver(self) -> Any:
        if sampling.is_sampler(self.component):
            return sampling.SamplerSolver(self.component, self._selector())
        return (
            self.component.with_selector(self._selector())
            if takes_selector(self.component)
            else self.component
        )

    def charge(self, n: int) -> float:
        return self.component.charge(n) if hasattr(self.component, "charge") else 0.0

    @property
    def seconds(self) -> float:
        """The time that one solve may take."""
        default = DEFAULT_TIME_LIMIT if hasattr(self.solver, "search") else np.inf
        return default if self.time_limit is None else self.time_limit

    def deadline(self) -> float:
        return time.monotonic() + self.seconds

    def solve(self, problem: Problem, ctx: Context, earlier: Solution | None = None) -> Answer:
        """A search takes up `earlier`, a solution that fell short, as its first finding."""
        self._accept(problem)
        if hasattr(self.solver, "search"):

            def search(reading: Problem, own: Context) -> Answer:
                answer = drive(_after(earlier, self.solver.search(reading, own)), reading, own)
                if answer.verdict.wants_second_opinion and isinstance(self.solver, Panel):
                    return cross_checked(answer, self.solver, own)
                return answer

            return search_both_readings(search, problem, ctx)
        answer = self._checked(problem, self.solver.solve(problem, ctx)).judged(ctx)
        has_given_up = np.ptp(answer.solution.estimate) == 0 and 0 < answer.solution.estimate[0] < 1
        if (ctx.expired or has_given_up) and is_a_guess(answer, was_stopped=True):
            linear = rescued(problem, answer, ridge_solutions([problem])[0])
            return linear.judged(ctx) if has_given_up or misfit(linear.fit) < misfit(answer.fit) else answer
        return answer

    def solve_all(self, problems: Sequence[Problem], ctx: Context) -> list[Answer]:
        """Problems that share A: all at once if the solver can, then one by one where that fell short.

        A time limit that was given holds for all of them together, and the default one for each.
        Ctrl-C ends the work like that limit.
        """
        self._accept(problems[0])
        require_budget(self.component, len(problems) * self.charge(problems[0].n))
        warm_up(self.component, ctx)
        answers: dict[int, Answer] = {}
        left = dict.fromkeys(range(len(problems)))  # an ordered set
        try:
            if len(problems) > 1 and hasattr(self.solver, "solve_batch") and not ctx.find_all:
                self._solve_together(problems, ctx, answers, left)
            limit = self._solve_in_turn(problems, ctx, answers, left)
        except KeyboardInterrupt:
            if not answers:
                raise
            limit = "interrupted"
        deadline = min(ctx.deadline, time.monotonic()) + GRACE
        if missing := [k for k in left if k not in answers]:
            for k, ridge in zip(missing, ridge_solutions([problems[k] for k in missing]), strict=True):
                answers[k] = rescued(problems[k], None, ridge).judged_by(deadline)
        for k in left:
            answers[k].solution.info["limit"] = limit
        return [answers[k] for k in range(len(problems))]

    def _solve_together(
        self, problems: Sequence[Problem], ctx: Context, answers: dict[int, Answer], left: dict[int, None]
    ) -> None:
        for first in range(0, len(problems), CHUNK):
            chunk = problems[first : first + CHUNK]
            own = self._context(ctx, len(problems) - first, _bookkeeping(problems[0]), share=1)
            if own.expired or not (solutions := self.solver.solve_batch(chunk, own)):
                return
            for k, solution in enumerate(solutions, first):
                answer = self._checked(problems[k], solution).judged_by(own.deadline + GRACE)
                if not (own.expired and is_a_guess(answer, was_stopped=True)):
                    answers[k] = answer
                is_done = answer.is_conclusive and not wants_exact_match(answer)
                if is_done or solution.complete or answer.is_settled:
                    left.pop(k)

    def _solve_in_turn(
        self, problems: Sequence[Problem], ctx: Context, answers: dict[int, Answer], left: dict[int, None]
    ) -> str:
        """It names the limit that any columns still left have met."""
        ctx = replace(ctx, patience=min(max(FULL_PATIENCE / max(len(left), 1), LEAST_PATIENCE), 1))
        for k in list(left):
            unanswered = len(problems) - len(answers) - (k not in answers)
            own = self._context(ctx, unanswered, _bookkeeping(problems[0]), share=1 / len(left))
            if own.expired and len(problems) > 1:
                break
            answers[k] = self.solve(problems[k], own, answers[k].solution if k in answers else None)
            ctx.deadline, ctx.untimed = ctx.deadline + own.untimed - ctx.untimed, own.untimed
            left.pop(k)
            if answers[k].was_interrupted:
                return "interrupted"
        return "time"

    def _context(self, ctx: Context, columns: int, each: float, share: float) -> Context:
        """For a share of the time that is left, less what it would take to finish off so many columns."""
        if self.time_limit is None:
            return replace(ctx, deadline=self.deadline())
        remaining = ctx.remaining - columns * each
        return replace(ctx, deadline=time.monotonic() + min(max(share * remaining, SHORTEST_TURN), remaining))

    def _accept(self, problem: Problem) -> None:
        if reason := objection(self.component, problem):
            raise refusal(self.component, reason, problem.n)

    def _checked(self, problem: Problem, solution: Solution) -> Answer:
        solution.estimate = np.asarray(solution.estimate, dtype=float)
        if solution.estimate.shape != (problem.n,) or not np.isfinite(solution.estimate.sum()):
            raise SolverError(f"{self.component.name} did not return {problem.n} finite values")
        return Answer.of(problem, solution)


def _after(earlier: Solution | None, steps: Iterator[Step]) -> Iterator[Step]:
    if earlier is not None:
        yield Step(0, earlier, is_sampling=True)
    yield from steps


def _bookkeeping(problem: Problem) -> float:
    """Nominal seconds to give one column its last resort, its verdict and its report."""
    entries = problem.A.size if problem.sensing.is_dense or problem.sensing.is_sparse else 100 * problem.n
    return 8e-5 + 4e-10 * entries
