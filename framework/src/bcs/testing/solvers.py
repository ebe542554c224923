"""Checks for solvers and samplers."""

import itertools
import math
import time

import numpy as np

from bcs.builtin.selectors import Bayes
from bcs.builtin.turns import LONGEST_SILENCE, Queue
from bcs.core.components import options
from bcs.core.contract import Algorithm, Sampler, Solver, implements
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.solution import Bid, Context, Solution
from bcs.solving.method import Method, objection
from bcs.solving.pipeline import solve_one
from bcs.testing.support import Check, N, Skip, ambiguous, case, edges, planted, require, tied, unchanged

SECONDS = 10.0
LARGER = (15, 17, 20, 23, 32, 64)  # sizes at which claims to be complete are tested too


def _context(component: Algorithm, problem: Problem, seconds: float = SECONDS) -> Context:
    """The conditions of a solve. Nothing is solved without them, so this is where paid time is refused."""
    if component.charge(problem.n) > 0:
        raise Skip("solving would spend paid time")
    if reason := objection(component, problem):
        raise Skip(f"it declines: {reason}")
    ctx = Context(seed=2**31 - 1)
    component.warm_up()
    ctx.deadline = time.monotonic() + seconds
    return ctx


def _solve(
    component: Algorithm, problem: Problem, seconds: float = SECONDS, find_all: bool = False
) -> Solution:
    ctx = _context(component, problem, seconds)
    ctx.find_all = find_all
    solution = solve_one(Method(component, Bayes, seconds), problem, ctx).solution
    require(np.all(np.abs(solution.estimate - 0.5) <= 0.5), "the estimate must lie in [0, 1]")
    return solution


def easy_recovery(component: Algorithm) -> None:
    for seed in range(3):
        problem, x = planted(seed=seed)
        if objection(component, problem):  # it may take whole numbers only
            A = np.rint(100 * problem.A)
            problem = Problem(A, A @ x, problem.density, 0.0)
        wrong = np.count_nonzero(_solve(component, problem).x != x)
        require(not wrong, f"{wrong} of {problem.n} bits are wrong, from {problem.m} exact measurements")


def untouched_problem(component: Algorithm) -> None:
    problem, guess = planted()[0], np.full(N, 0.2)
    with unchanged(A=problem.A, y=problem.y, default_model=guess):
        _solve(component, Problem(problem.A, problem.y, problem.density, 0.0, guess), SECONDS / 10)


def untouched_model(sampler: Sampler) -> None:
    problem = planted()[0]
    qubo, ctx = Qubo.of(problem, 0.05), _context(sampler, problem)
    if implements(sampler, Sampler.sample_dense):
        with unchanged(matrix=qubo.matrix):
            sampler.sample_dense(qubo, ctx)
    else:
        bqm = qubo.to_bqm()
        sampler.sample(bqm, ctx).resolve()
        require(bqm == qubo.to_bqm(), "it changed the model; work on a copy")


def seeded_solver(solver: Solver) -> None:
    first, second = (_solve(solver, tied()).estimate for _ in range(2))
    require(np.array_equal(first, second), "one seed gave two answers; draw all randomness from ctx.seed")


def seeded_sampler(sampler: Sampler) -> None:
    first, second = (sampler.sample_dense(Qubo.of(tied(), 0), _context(sampler, tied()))[0] for _ in range(2))
    require(
        np.array_equal(first, second), "one seed gave two sets of states; draw all randomness from ctx.seed"
    )


def edge_sizes(component: Algorithm) -> None:
    for name, (problem, x) in edges().items():
        if not objection(component, problem):
            with case(name):
                found = _solve(component, problem).x
                require(x is None or np.array_equal(found, x), "the answer is wrong")


def no_time_left(component: Algorithm) -> None:
    _solve(component, planted()[0], seconds=0)


def true_energies(sampler: Sampler) -> None:
    problem = planted()[0]
    qubo, ctx = Qubo.of(problem, 0.05), _context(sampler, problem)
    if implements(sampler, Sampler.sample_dense):  # which reports no energies
        require(np.isin(sampler.sample_dense(qubo, ctx)[0], (0, 1)).all(), "states must hold only 0 and 1")
        return
    samples = sampler.sample(qubo.to_bqm(), ctx).change_vartype("BINARY", inplace=False)
    true = qubo.to_bqm().energies((samples.record.sample, [int(variable) for variable in samples.variables]))
    error = np.abs(samples.record.energy - true).max()
    require(
        error <= 1e-4, f"reported energies are off by {error:.3g}; check the offset and the variables' order"
    )


def true_claims(solver: Solver) -> None:
    solution = _solve(solver, tied())
    listed = len({tuple(x) for x in (solution.x, *solution.alternatives) if x.sum() == N // 2})
    total = math.comb(N, N // 2)
    require(not solution.complete or listed == total, f"it set complete with {listed} of {total} solutions")
    taken = math.inf
    for n in LARGER:
        start = time.process_time()
        for is_whole, find_all in itertools.product((True, False), repeat=2):
            problem, fits = ambiguous(n, is_whole)
            if not objection(solver, problem):
                solution = _solve(solver, problem, SECONDS / 10, find_all)
                found = {tuple(x) for x in (solution.x, *solution.alternatives)}
                missed = len(set(map(tuple, fits)) - found)
                require(
                    not (solution.complete and missed),
                    f"at N = {n} it set complete, and missed {missed} of 4 fits",
                )
        before, taken = taken, time.process_time() - start
        if taken > min(max(3 * before, 0.2), 3):  # it may be trying every vector
            return


def sound_bids(solver: Solver) -> None:
    """It bids the same each time, and keeps to the rules of `auto` on the problems that it bids for."""
    if not implements(solver, Solver.bid):
        raise Skip("it does not bid")
    posed = {name: problem for name, (problem, _) in edges().items()}
    posed |= {"an easy problem": planted()[0], "whole numbers": ambiguous(LARGER[0], True)[0]}
    for name, problem in posed.items():
        with case(name), unchanged(A=problem.A, y=problem.y):
            if objection(solver, problem) or (bid := solver.bid(problem)) is None:
                continue
            require(isinstance(bid, Bid), f"it bid {bid!r}, and not a bcs.Bid or None")
            require(bid == solver.bid(problem), "two bids on one problem differ")
            require(bid.delay >= solver.earliest or not solver.earliest, "it bid a delay below its earliest")
            ctx = _context(solver, problem)
            queue = Queue([solver], problem, ctx)
            for _ in queue.steps():
                if queue.has_candidate or queue.spent > LONGEST_SILENCE or ctx.expired:
                    break
            require(not ctx.dropped, f"auto would drop it: {ctx.dropped.get(solver.name)}")
            require(queue.has_candidate, f"it gave no candidate within {LONGEST_SILENCE:g} nominal seconds")


def sound_effort(sampler: Sampler) -> None:
    if not implements(sampler, Sampler.effort):
        raise Skip("it states no effort")
    require(
        {"reads", "sweeps"} <= set(options(sampler)), "with effort(), it needs the options reads and sweeps"
    )
    efforts = [sampler.effort(n) for n in (1, 100, 10_000)]
    require(
        0 < efforts[0] <= efforts[1] <= efforts[2] < math.inf, f"effort must rise with n, not go {efforts}"
    )


_SHARED: dict[str, Check] = {
    "easy recovery": easy_recovery,
    "edge sizes": edge_sizes,
    "no time left": no_time_left,
}
CHECKS: dict[str, dict[str, Check]] = {
    "sampler": _SHARED
    | {
        "untouched inputs": untouched_model,
        "seeds": seeded_sampler,
        "true energies": true_energies,
        "bids": sound_effort,
    },
    "solver": _SHARED
    | {
        "untouched inputs": untouched_problem,
        "seeds": seeded_solver,
        "true claims": true_claims,
        "bids": sound_bids,
    },
}
