"""The solver that needs no plugin."""

from dataclasses import dataclass

from bcs.core.problem import Problem
from bcs.core.solution import Bid, Context, Solution
from bcs.verdict.fit import LISTABLE, every_fit, is_listable


@dataclass
class Exhaustive:
    """Tries every vector of a tiny problem."""

    name = "exhaustive"
    max_n = LISTABLE

    def declines(self, problem: Problem) -> str | None:
        return None if is_listable(problem) else f"{problem.m:,} rows are too many"

    def bid(self, problem: Problem) -> Bid:
        return Bid(delay=-1)

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        closest, fits = every_fit(problem)
        is_among_them = not len(fits) or (fits == closest).all(axis=1).any()
        return Solution(closest if is_among_them else fits[0], list(fits), complete=True)
