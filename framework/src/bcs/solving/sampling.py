"""The adapter that makes a sampler a solver."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bcs.core.errors import SolverError
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.solution import Context, Solution
from bcs.protocols import Selector

MAX_N = 20_000  # a dense QUBO of this size takes 3.2 GB


def is_sampler(component: Any) -> bool:
    return hasattr(component, "sample") or hasattr(component, "sample_dense")


@dataclass
class SamplerSolver:
    sampler: Any
    selector: Selector

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        lam = float(self.selector.select(problem))
        return minimise(self.sampler, Qubo.of(problem, lam), lam, ctx)


def minimise(sampler: Any, qubo: Qubo, lam: float, ctx: Context) -> Solution:
    """The sampler's best state, by energies that are recomputed here."""
    states, info = draw_states(sampler, qubo, ctx)
    energies = qubo.energies(states)
    best = energies.argmin()
    return Solution(states[best].astype(float), lam=lam, info={**info, "energy": float(energies[best])})


def draw_states(sampler: Any, qubo: Qubo, ctx: Context) -> tuple[np.ndarray, dict[str, Any]]:
    """The sampler's states, a row each, with the variables in their own order."""
    if hasattr(sampler, "sample_dense"):
        return sampler.sample_dense(qubo, ctx)
    samples = sampler.sample(qubo.to_bqm(), ctx).change_vartype("BINARY", inplace=False)
    variables = np.array([int(variable) for variable in samples.variables])
    if not len(samples) or not np.array_equal(np.sort(variables), np.arange(len(qubo.matrix))):
        raise SolverError(f"the sampler {sampler.name} did not return a value for every variable")
    return samples.record.sample[:, np.argsort(variables)], dict(samples.info)
