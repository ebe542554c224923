"""Vectorised simulated annealing for dense QUBOs, and a sampler of the posterior.

`bcs_sa_numba.sampler` has the annealer as a dimod sampler.
"""

import bcs
from bcs_sa_numba.annealer import NumbaAnnealer
from bcs_sa_numba.gibbs import Gibbs


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [NumbaAnnealer]


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [Gibbs]
