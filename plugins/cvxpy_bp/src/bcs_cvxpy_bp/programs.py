"""The convex programs, and what each status of their back ends means."""

import math
import warnings

import cvxpy as cp
import numpy as np
from scipy.sparse import diags_array

import bcs

ROUNDINGS = 4  # standard deviations of rounding within which an equation counts as met


def basis_pursuit(problem: bcs.Problem, ctx: bcs.Context, noise_margin: float) -> bcs.Solution:
    if problem.m == 0:
        return bcs.Solution(np.zeros(problem.n), info={"outcome": "optimal"})

    # Tolerances are absolute, so rows get unit norm: on average, where noise ties them to one scale.
    sensing = problem.sensing
    common = np.full(problem.m, (sensing.scale or 1) ** -0.5)
    weights = common if problem.noise_std else sensing.row_weights
    A = sensing.shared(
        ("weighted rows", bool(problem.noise_std)),
        lambda: diags_array(weights) @ (sensing.A if sensing.is_sparse else sensing.dense),
    )
    y, rounding = weights * problem.y, weights * problem.rounding

    x = cp.Variable(problem.n, bounds=[0, 1])
    if problem.noise_std:
        mean_square = np.sum((weights * problem.noise_std) ** 2 + rounding**2)
        radius = math.sqrt(mean_square * (1 + noise_margin * math.sqrt(2 / problem.m)))
        fits = cp.norm(A @ x - y) <= radius
    else:
        fits = A @ x + cp.Variable(problem.m, bounds=[-ROUNDINGS * rounding, ROUNDINGS * rounding]) == y
    status = _run(cp.Problem(cp.Minimize(cp.sum(x)), [fits]), ctx)
    info = {"outcome": "optimal"}
    if status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE, cp.USER_LIMIT):
        # Back ends can also give up on a program at the very edge of feasibility.
        info["outcome"] = "infeasible" if status in cp.settings.INF_OR_UNB else "inaccurate"
        status = _run(cp.Problem(cp.Minimize(cp.sum_squares(A @ x - y))), ctx)
        if status not in cp.settings.SOLUTION_PRESENT:
            raise bcs.SolverError(f"cvxpy found no nearest point in the box: {status}")
    elif status != cp.OPTIMAL:
        info["outcome"] = "stopped" if status == cp.USER_LIMIT else "inaccurate"
    if status == cp.USER_LIMIT:
        info["limit"] = "time" if ctx.expired else "iterations"

    estimate = np.zeros(problem.n) if x.value is None else np.clip(x.value, 0, 1)
    if info["outcome"] != "infeasible" or not (problem.noise_std == 0 or problem.is_integer):
        return bcs.Solution(estimate, info=info)
    # The proof: along the residual, y lies beyond the image of the whole box, by more than any rounding.
    weights = (problem.y - problem.A @ estimate) * problem.sensing.row_weights**2
    return bcs.Solution(estimate, complete=problem.is_ruled_out_by(weights), info=info)


def _run(program: cp.Problem, ctx: bcs.Context) -> str:
    """Solve within the deadline, and return cvxpy's status."""
    if program.is_lp():
        # Presolve finds nothing to remove from measurements, and takes as long as the solve.
        backend, options = cp.HIGHS, {"presolve": "off"}
    else:
        backend, options = cp.CLARABEL, {"direct_solve_method": "qdldl"}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            program.solve(backend, time_limit=max(ctx.remaining, 0.0), **options)
        except cp.SolverError:
            return cp.SOLVER_ERROR
    return program.status
