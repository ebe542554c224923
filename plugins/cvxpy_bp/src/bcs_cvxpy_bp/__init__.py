"""Box-constrained basis pursuit."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np

import bcs

IMPORT_SECONDS = 1.0
MAX_BID_SECONDS = 3.0  # `auto`'s other members must wait for the whole solve


def _effort(problem: bcs.Problem) -> float:
    return 0.01 + problem.m * problem.n * (2e-6 + 4e-9 * min(problem.m, problem.n))


@dataclass
class CvxpyBp(bcs.Solver):
    """Minimise sum(x) over 0 <= x <= 1 with A x = y, or with a bounded residual when there is noise."""

    name = "cvxpy_bp"
    theory = "box_l1"
    max_n = 20_000

    noise_margin: float = 2.0  # standard deviations by which |A x - y|^2 may exceed its mean under noise

    def __post_init__(self) -> None:
        bcs.require_range("noise_margin", self.noise_margin, 0)

    def warm_up(self) -> None:
        import_module("bcs_cvxpy_bp.programs")

    def bid(self, problem: bcs.Problem) -> bcs.Bid | None:
        cost = _effort(problem)
        if problem.n > self.max_n or cost > MAX_BID_SECONDS:
            return None
        return bcs.Bid(delay=3 * (cost + IMPORT_SECONDS))

    def solve(self, problem: bcs.Problem, ctx: bcs.Context) -> bcs.Solution:
        from bcs_cvxpy_bp.programs import basis_pursuit

        try:
            return basis_pursuit(problem, ctx, self.noise_margin, _effort(problem))
        except bcs.OutOfTime:
            info = {"outcome": "stopped", "limit": "time"}
            return bcs.Solution(np.full(problem.n, problem.likely_density), info=info)


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [CvxpyBp]
