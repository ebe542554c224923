"""The convex programs, and what each status of their back ends means."""

import math
from collections.abc import Callable
from typing import TypeAlias

import cvxpy as cp
import numpy as np
from scipy.sparse import csr_array, diags_array

import bcs

ROUNDINGS = 4  # standard deviations of rounding within which an equation counts as met
Stored: TypeAlias = np.ndarray | csr_array
Found = tuple[str, np.ndarray | None]  # cvxpy's status, and x


def basis_pursuit(problem: bcs.Problem, ctx: bcs.Context, noise_margin: float, effort: float) -> bcs.Solution:
    if problem.m == 0:
        return bcs.Solution(np.zeros(problem.n), info={"outcome": "optimal"})

    # Tolerances are absolute, so rows get unit norm: on average, where noise ties them to one scale.
    sensing = problem.sensing
    common = np.full(problem.m, (sensing.scale or 1) ** -0.5)
    weights = common if problem.noise_std else sensing.row_weights
    system = sensing.A if sensing.is_sparse else sensing.dense, problem.y, weights
    rounding = weights * problem.rounding

    def run(function: Callable[..., Found], *args: float | np.ndarray) -> Found:
        if ctx.expired:
            raise bcs.OutOfTime
        return bcs.stoppable(function, *system, *args, seconds=effort, ctx=ctx)

    if problem.noise_std:
        mean_square = np.sum((weights * problem.noise_std) ** 2 + rounding**2)
        status, x = run(_within_ball, math.sqrt(mean_square * (1 + noise_margin * math.sqrt(2 / problem.m))))
    else:
        status, x = run(_within_margins, ROUNDINGS * rounding)
    info, is_infeasible = {"outcome": "optimal"}, status in cp.settings.INF_OR_UNB
    if status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE, cp.USER_LIMIT):
        # Back ends can also give up on a program at the very edge of feasibility.
        info["outcome"] = "infeasible" if is_infeasible else "inaccurate"
        status, x = run(_nearest)
        if status not in cp.settings.SOLUTION_PRESENT:
            raise bcs.SolverError(f"cvxpy found no nearest point in the box: {status}")
    elif status != cp.OPTIMAL:
        info["outcome"] = "stopped" if status == cp.USER_LIMIT else "inaccurate"
    if status == cp.USER_LIMIT:
        info["limit"] = "iterations"

    estimate = np.full(problem.n, problem.likely_density) if x is None else np.clip(x, 0, 1)
    if not (is_infeasible and (problem.noise_std == 0 or problem.is_integer)):
        return bcs.Solution(estimate, info=info)
    # The proof: along the residual, y lies beyond the image of the whole box, by more than any rounding.
    weights = (problem.y - problem.A @ estimate) * problem.sensing.row_weights**2
    return bcs.Solution(estimate, complete=problem.is_ruled_out_by(weights), info=info)


def _weighted(A: Stored, y: np.ndarray, weights: np.ndarray) -> tuple[cp.Variable, cp.Expression, np.ndarray]:
    """x in the box, and both sides of its weighted equations."""
    x = cp.Variable(A.shape[1], bounds=[0, 1])
    return x, (diags_array(weights) @ A) @ x, weights * y


def _within_margins(A: Stored, y: np.ndarray, weights: np.ndarray, margins: np.ndarray) -> Found:
    x, left, right = _weighted(A, y, weights)
    return _minimise(x, cp.sum(x), left + cp.Variable(len(y), bounds=[-margins, margins]) == right)


def _within_ball(A: Stored, y: np.ndarray, weights: np.ndarray, radius: float) -> Found:
    x, left, right = _weighted(A, y, weights)
    return _minimise(x, cp.sum(x), cp.norm(left - right) <= radius)


def _nearest(A: Stored, y: np.ndarray, weights: np.ndarray) -> Found:
    x, left, right = _weighted(A, y, weights)
    return _minimise(x, cp.sum_squares(left - right))


def _minimise(x: cp.Variable, objective: cp.Expression, *constraints: cp.Constraint) -> Found:
    program = cp.Problem(cp.Minimize(objective), list(constraints))
    if program.is_lp():
        # Presolve finds nothing to remove from measurements, and takes as long as the solve.
        backend, options = cp.HIGHS, {"presolve": "off"}
    else:
        backend, options = cp.CLARABEL, {"direct_solve_method": "qdldl"}
    # The steps of `program.solve`, without its warnings, which no thread can silence for itself alone.
    try:
        with np.errstate(all="ignore"):
            data, chain, inverse = program.get_problem_data(backend, solver_opts=options)
            solution = chain.invert(chain.solve_via_data(program, data, solver_opts=options), inverse)
    except cp.SolverError:
        return cp.SOLVER_ERROR, None
    return solution.status, solution.primal_vars.get(x.id)
