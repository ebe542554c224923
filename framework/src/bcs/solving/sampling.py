"""The adapter that makes a sampler a solver."""

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bcs.core.contract import Prior, Sampler, Selector, Solver
from bcs.core.errors import OutOfTime
from bcs.core.problem import Problem
from bcs.core.qubo import PRODUCT_SECONDS, Qubo
from bcs.core.solution import Context, Solution
from bcs.core.stopping import blocks

GRACE = 0.05  # seconds past the deadline for comparing states


class SamplerSolver(Solver):
    def __init__(self, sampler: Sampler, selector: Selector) -> None:
        self.sampler, self.selector = sampler, selector
        self.name, self.note, self.max_n, self.budget = (
            sampler.name,
            sampler.note,
            sampler.max_n,
            sampler.budget,
        )

    def declines(self, problem: Problem) -> str | None:
        return self.sampler.declines(problem)

    def warm_up(self) -> None:
        self.sampler.warm_up()

    def charge(self, n: int) -> float:
        return self.sampler.charge(n)

    def uses(self, prior: Prior) -> bool:
        return prior.offers(Prior.qubo_terms)

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        lam = float(self.selector.select(problem))
        try:
            return _best(self.sampler, Qubo.of(problem, lam, ctx), lam, ctx)
        except OutOfTime:
            return Solution(np.full(problem.n, problem.likely_density), lam=lam, info={"limit": "time"})


def minimise(sampler: Sampler, qubo: Qubo, lam: float, ctx: Context) -> Solution:
    """The sampler's best state, or all zeros if it had no time to find any."""
    try:
        return _best(sampler, qubo, lam, ctx)
    except OutOfTime:
        return Solution(np.zeros(len(qubo.matrix)), lam=lam, info={"limit": "time"})


def _best(sampler: Sampler, qubo: Qubo, lam: float, ctx: Context) -> Solution:
    """By energies that are recomputed here, for as many of the first states as there is time for."""
    states, info = sampler.sample_dense(qubo, ctx)
    late = replace(ctx, deadline=max(ctx.deadline, time.monotonic()) + GRACE)
    n, energies = len(qubo.matrix), np.full(len(states), np.inf)
    with suppress(OutOfTime):
        for block in blocks(len(states), PRODUCT_SECONDS * n * (n + 50), late):
            energies[block] = qubo.energies(states[block])
    best = energies.argmin()
    cut = {"limit": "time"} if energies[-1] == np.inf else {}
    return Solution(
        states[best].astype(float), lam=lam, info={**info, **cut, "energy": float(energies[best])}
    )
