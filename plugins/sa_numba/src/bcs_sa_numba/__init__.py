"""Vectorised simulated annealing for dense QUBOs. `bcs_sa_numba.sampler` has it as a dimod sampler."""

import bcs
from bcs_sa_numba.annealer import NumbaAnnealer


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [NumbaAnnealer]
