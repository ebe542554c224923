"""Checks for solvers and samplers."""

import math
import time
from typing import Any

import numpy as np

from bcs.builtin.selectors import Bayes
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.solution import Context, Solution
from bcs.solving.method import Method, objection, warm_up
from bcs.solving.sampling import draw_states
from bcs.testing.support import Check, N, Skip, case, edges, planted, require, tied, unchanged

SECONDS = 10.0


def _context(component: Any, problem: Problem, seconds: float = SECONDS) -> Context:
    """The conditions of a solve. Nothing is solved without them, so this is where paid time is refused."""
    if hasattr(component, "charge") and component.charge(problem.n) > 0:
        raise Skip("solving would spend paid time")
    if reason := objection(component, problem):
        raise Skip(f"it declines: {reason}")
    ctx = Context(seed=2**31 - 1)
    warm_up(component, ctx)
    ctx.deadline = time.monotonic() + seconds
    return ctx


def _solve(component: Any, problem: Problem, seconds: float = SECONDS) -> Solution:
    ctx = _context(component, problem, seconds)
    solution = Method(component, Bayes, seconds).solve(problem, ctx).solution
    require(np.all(np.abs(solution.estimate - 0.5) <= 0.5), "the estimate must lie in [0, 1]")
    return solution


def easy_recovery(component: Any) -> None:
    for seed in range(3):
        problem, x = planted(seed=seed)
        if objection(component, problem):  # it may take whole numbers only
            A = np.rint(100 * problem.A)
            problem = Problem(A, A @ x, problem.density, 0.0)
        wrong = np.count_nonzero(_solve(component, problem).x != x)
        require(not wrong, f"{wrong} of {problem.n} bits are wrong, from {problem.m} exact measurements")


def untouched_problem(component: Any) -> None:
    problem = planted()[0]
    problem.default_model = np.full(problem.n, problem.density)
    with unchanged(A=problem.A, y=problem.y, default_model=problem.default_model):
        _solve(component, problem)


def untouched_model(sampler: Any) -> None:
    problem = planted()[0]
    qubo, ctx = Qubo.of(problem, 0.05), _context(sampler, problem)
    if hasattr(sampler, "sample_dense"):
        with unchanged(matrix=qubo.matrix):
            sampler.sample_dense(qubo, ctx)
    else:
        bqm = qubo.to_bqm()
        sampler.sample(bqm, ctx).resolve()
        require(bqm == qubo.to_bqm(), "it changed the model; work on a copy")


def seeded_solver(solver: Any) -> None:
    first, second = (_solve(solver, tied()).estimate for _ in range(2))
    require(np.array_equal(first, second), "one seed gave two answers; draw all randomness from ctx.seed")


def seeded_sampler(sampler: Any) -> None:
    first, second = (draw_states(sampler, Qubo.of(tied(), 0), _context(sampler, tied()))[0] for _ in range(2))
    require(
        np.array_equal(first, second), "one seed gave two sets of states; draw all randomness from ctx.seed"
    )


def edge_sizes(component: Any) -> None:
    for name, (problem, x) in edges().items():
        if not objection(component, problem):
            with case(name):
                found = _solve(component, problem).x
                require(x is None or np.array_equal(found, x), "the answer is wrong")


def no_time_left(component: Any) -> None:
    _solve(component, planted()[0], seconds=0)


def true_energies(sampler: Any) -> None:
    problem = planted()[0]
    qubo, ctx = Qubo.of(problem, 0.05), _context(sampler, problem)
    if hasattr(sampler, "sample_dense"):  # which reports no energies
        require(np.isin(sampler.sample_dense(qubo, ctx)[0], (0, 1)).all(), "states must hold only 0 and 1")
        return
    samples = sampler.sample(qubo.to_bqm(), ctx).change_vartype("BINARY", inplace=False)
    true = qubo.to_bqm().energies((samples.record.sample, [int(variable) for variable in samples.variables]))
    error = np.abs(samples.record.energy - true).max()
    require(
        error <= 1e-4, f"reported energies are off by {error:.3g}; check the offset and the variables' order"
    )


def true_claims(solver: Any) -> None:
    solution = _solve(solver, tied())
    listed = len({tuple(x) for x in (solution.x, *solution.alternatives) if x.sum() == N // 2})
    total = math.comb(N, N // 2)
    require(not solution.complete or listed == total, f"it set complete with {listed} of {total} solutions")


_SHARED: dict[str, Check] = {
    "easy recovery": easy_recovery,
    "edge sizes": edge_sizes,
    "no time left": no_time_left,
}
CHECKS: dict[str, dict[str, Check]] = {
    "sampler": _SHARED
    | {"untouched inputs": untouched_model, "seeds": seeded_sampler, "true energies": true_energies},
    "solver": _SHARED
    | {"untouched inputs": untouched_problem, "seeds": seeded_solver, "true claims": true_claims},
}
