"""Maximum entropy with a default model."""

from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

import bcs

IMPORT_SECONDS = 0.2
MAX_SETUP_SECONDS = 0.25  # the longest factorisation that `auto` is offered
FLOPS = 2e10


@dataclass
class MemAdmm(bcs.Solver):
    """Minimise sum(x log(x / w) - x + w) over 0 <= x <= 1 with A x = y, for the default model w."""

    name = "mem_admm"
    theory = "mem"
    max_n = 20_000

    lam_admm: float = 0.0  # above 0, minimise lam_admm * entropy term + |A x - y|^2 / 2
    floor: float = 1e-8  # replaces default values of exactly 0
    tolerance: float = 1e-7
    max_iterations: int = 5_000
    interior_point: bool = True  # take over where ADMM stalls

    def __post_init__(self) -> None:
        bcs.require_range("lam_admm", self.lam_admm, 0)
        bcs.require_range("floor", self.floor, 1e-100, 1)
        bcs.require_range("tolerance", self.tolerance, 1e-10, 0.1)
        bcs.require_range("max_iterations", self.max_iterations, 1)

    def warm_up(self) -> None:
        import_module("bcs_mem_admm.run")
        import_module("scipy.special")

    def uses(self, prior: bcs.Prior) -> bool:
        return prior.default_model is not None

    def bid(self, problem: bcs.Problem) -> bcs.Bid | None:
        factorisation = 4 * problem.m * problem.n * min(problem.m, problem.n) / FLOPS
        if problem.n > self.max_n or factorisation > MAX_SETUP_SECONDS:
            return None
        cost = 0.002 + 5 * factorisation
        return bcs.Bid(delay=3 * (cost + IMPORT_SECONDS) if problem.default_model is None else cost)

    def solve(self, problem: bcs.Problem, ctx: bcs.Context) -> bcs.Solution:
        from bcs_mem_admm.run import Run

        given = problem.default_model
        default = np.full(problem.n, problem.likely_density) if given is None else given
        run = Run(problem, np.where(default > 0, default, self.floor), self, ctx)
        try:
            solution = run.solve(self.lam_admm or (problem.noise_std or 0.0) ** 2)
        except bcs.OutOfTime:
            return bcs.Solution(np.minimum(default, 1), info={"outcome": "stopped", "limit": "time"})
        return solution if default.all() else replace(solution, info=solution.info | {"floor": self.floor})


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [MemAdmm]
