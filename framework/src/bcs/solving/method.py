"""A solver or sampler with its selector, behind one interface."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bcs.core.errors import InputError, SolverError, require_range
from bcs.core.problem import Problem
from bcs.core.solution import Context, Solution
from bcs.protocols import Selector
from bcs.registry import registry
from bcs.solving import sampling
from bcs.solving.searching import Answer, drive

DEFAULT_TIME_LIMIT = 30.0  # of a search; other solvers end by themselves


def all_threads() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdigit():
        return max(int(wanted), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    start = time.monotonic()
    if hasattr(component, "warm_up"):
        component.warm_up()
    if (taken := time.monotonic() - start) > ctx.slow_warm_up:
        ctx.deadline += taken
        ctx.untimed += taken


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

    def solve(self, problem: Problem, ctx: Context) -> Answer:
        self._accept(problem)
        if hasattr(self.solver, "search"):
            return drive(self.solver.search(problem, ctx), problem, ctx)
        return self._answer(problem, self.solver.solve(problem, ctx), ctx)

    def solve_all(self, problems: Sequence[Problem], ctx: Context) -> list[Answer]:
        """Problems that share A: all at once if the solver can, then one by one where that fell short.

        A time limit that was given holds for all of them together, and the default one for each.
        """
        self._accept(problems[0])
        require_budget(self.component, len(problems) * self.charge(problems[0].n))
        warm_up(self.component, ctx)
        answers: dict[int, Answer] = {}
        if len(problems) > 1 and hasattr(self.solver, "solve_batch") and not ctx.find_all:
            for k, solution in enumerate(self.solver.solve_batch(problems, ctx)):
                answers[k] = self._answer(problems[k], solution, ctx)
        left = [k for k in range(len(problems)) if k not in answers or not answers[k].verdict.status.is_fit]
        stopped = False
        for done, k in enumerate(left):
            share = time.monotonic() + ctx.remaining / (len(left) - done)
            own = replace(ctx, deadline=self.deadline() if self.time_limit is None else share)
            out_of_time = self.time_limit is not None and ctx.expired and k in answers
            if stopped or out_of_time:
                answers[k] = answers.get(k) or drive(iter(()), problems[k], own)
                answers[k].solution.info["limit"] = "interrupted" if stopped else "time"
            else:
                answers[k] = self.solve(problems[k], own)
                stopped = answers[k].solution.info.get("limit") == "interrupted"
        return [answers[k] for k in range(len(problems))]

    def _accept(self, problem: Problem) -> None:
        if reason := objection(self.component, problem):
            raise refusal(self.component, reason, problem.n)

    def _answer(self, problem: Problem, solution: Solution, ctx: Context) -> Answer:
        solution.estimate = np.asarray(solution.estimate, dtype=float)
        if solution.estimate.shape != (problem.n,) or not np.isfinite(solution.estimate.sum()):
            raise SolverError(f"{self.component.name} did not return {problem.n} finite values")
        return Answer.of(problem, solution).judged(ctx)
