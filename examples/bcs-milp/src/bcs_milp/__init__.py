"""A third-party solver for bcs: branch and bound with HiGHS, through SciPy."""

from dataclasses import dataclass

import numpy as np

import bcs

NOISE_WIDTH = 4  # standard deviations by which a row may miss


@dataclass
class Milp:
    """The first binary x that branch and bound finds with A x = y, within noise and rounding."""

    name = "milp"
    max_n = 2_000

    nodes: int = 2_000

    def __post_init__(self) -> None:
        bcs.require_range("nodes", self.nodes, 1, 2**31 - 1)

    def warm_up(self) -> None:
        import scipy.optimize  # noqa: F401

    def solve(self, problem: bcs.Problem, ctx: bcs.Context) -> bcs.Solution:
        from scipy.optimize import milp

        weights = problem.sensing.row_weights  # HiGHS's tolerances suit rows of unit norm
        slack = NOISE_WIDTH * (problem.rounding + (problem.noise_std or 0))
        found = milp(
            np.full(problem.n, np.sign(0.5 - problem.likely_density)),  # steers the relaxation
            integrality=1,
            bounds=(0, 1),
            constraints=(
                problem.sensing.dense * weights[:, None],
                (problem.y - slack) * weights,
                (problem.y + slack) * weights,
            ),
            options={"node_limit": self.nodes, "time_limit": max(ctx.remaining, 0), "mip_rel_gap": np.inf},
        )
        info = {"highs": found.message}
        if found.x is not None:
            return bcs.Solution(np.clip(found.x, 0, 1), info=info)
        if found.status != 2:  # anything but infeasible
            info["limit"] = "time" if ctx.expired else "iterations"
        return bcs.Solution(np.full(problem.n, problem.likely_density), info=info)


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [Milp]
