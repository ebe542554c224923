"""`auto` beside general-purpose solvers, at their defaults and tuned, on the same instances."""

from collections.abc import Callable
from functools import partial

import cvxpy as cp
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import bcs
from benchmarks.harness import fresh_rng, planted, report, timed
from benchmarks.lattice import warm_up

LIMIT = 10.0  # seconds, for the solvers that take a limit
CASES = [(20, 12, 10), (100, 60, 10), (100, 30, 5), (1000, 600, 2)]  # N, M, instances; density 0.3


def program(
    A: np.ndarray, y: np.ndarray, boolean: bool = False, minimise: bool = True, **options: object
) -> np.ndarray:
    x = cp.Variable(A.shape[1], boolean=True) if boolean else cp.Variable(A.shape[1], bounds=[0, 1])
    cp.Problem(cp.Minimize(cp.sum(x) * minimise), [A @ x == y]).solve(time_limit=LIMIT, **options)
    return np.zeros(A.shape[1]) if x.value is None else x.value.round()


def solvers(n: int, m: int) -> dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]:
    """Samplers get the `bayes` lambda and the true density. Tuned annealers get sa_numba's temperatures."""

    def through_bcs(solver: object, **options: object) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        return lambda A, y: bcs.solve(A, y, solver, density=0.3, **options).x

    betas = [4 * n / m, 25 * n / m]
    return {
        "auto": lambda A, y: bcs.solve(A, y, time_limit=LIMIT).x,
        "OpenJij": through_bcs("sa_openjij"),
        "OpenJij, tuned": through_bcs("sa_openjij", reads=4, beta_range=betas),
        "dwave-samplers' annealing": through_bcs(SimulatedAnnealingSampler()),
        "dwave-samplers' annealing, tuned": through_bcs(
            SimulatedAnnealingSampler(), num_reads=4, beta_range=betas
        ),
        "dwave-samplers' tabu": through_bcs(TabuSampler()),
        "dwave-samplers' tabu, tuned": through_bcs(TabuSampler(), timeout=None, num_restarts=1),
        "HiGHS LP": partial(program, solver=cp.HIGHS),
        "HiGHS LP, tuned": partial(program, solver=cp.HIGHS, presolve="off"),
        "HiGHS integer": partial(program, boolean=True, solver=cp.HIGHS),
        "HiGHS integer, tuned": partial(
            program, boolean=True, minimise=False, solver=cp.HIGHS, presolve="off"
        ),
        "Clarabel": partial(program, solver=cp.CLARABEL),
        "Clarabel, tuned": partial(
            program, solver=cp.CLARABEL, direct_solve_method="qdldl", tol_gap_abs=1e-3, tol_gap_rel=1e-3
        ),
    }


def main() -> None:
    rng = fresh_rng()
    warm_up(rng)
    for solve in solvers(20, 16).values():
        solve(*planted(rng, 20, 16, 0.3)[:2])
    for n, m, count in CASES:
        instances = [planted(rng, n, m, 0.3) for _ in range(count)]
        for name, solve in solvers(n, m).items():
            runs = [timed(partial(solve, A, y)) for A, y, _ in instances]
            exact = sum(np.array_equal(run[0], x) for run, (*_, x) in zip(runs, instances, strict=True))
            report(
                f"N = {n}, M = {m}: {name}",
                f"{1e3 * np.median([run[1] for run in runs]):.1f} ms, {exact} of {count} exact",
            )


if __name__ == "__main__":
    main()
