"""The adapter that makes a sampler a solver."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bcs.core.errors import OutOfTime
from bcs.core.problem import Problem
from bcs.core.qubo import PRODUCT_SECONDS, Qubo
from bcs.core.solution import Context, Solution
from bcs.core.stopping import blocks
from bcs.protocols import Selector

MAX_N = 20_000  # a dense QUBO of this size takes 3.2 GB
GRACE = 0.05  # seconds past the deadline for comparing states


def is_sampler(component: Any) -> bool:
    return hasattr(component, "sample") or hasattr(component, "sample_dense")


@dataclass
class SamplerSolver:
    sampler: Any
    selector: Selector

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        lam = float(self.selector.select(problem))
        try:
            return _best(self.sampler, Qubo.of(problem, lam, ctx), lam, ctx)
        except OutOfTime:
            return Solution(np.full(problem.n, problem.likely_density), lam=lam, info={"limit": "time"})


def minimise(sampler: Any, qubo: Qubo, lam: float, ctx: Context) -> Solution:
    """The sampler's best state, or all zeros if it had no time to find any."""
    try:
        return _best(sampler, qubo, lam, ctx)
    except OutOfTime:
        return Solution(np.zeros(len(qubo.matrix)), lam=lam, info={"limit": "time"})


def _best(sampler: Any, qubo: Qubo, lam: float, ctx: Context) -> Solution:
    """By energies that are recomputed here, for as many of the first states as there is time for."""
    states, info = draw_states(sampler, qubo, ctx)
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


def draw_states(sampler: Any, qubo: Qubo, ctx: Context) -> tuple[np.ndarray, dict[str, Any]]:
    """The sampler's states, a row each, with the variables in their own order."""
    if hasattr(sampler, "sample_dense"):
        return sampler.sample_dense(qubo, ctx)
    samples = sampler.sample(qubo.to_bqm(), ctx)
    return qubo.states(samples), dict(samples.info)
