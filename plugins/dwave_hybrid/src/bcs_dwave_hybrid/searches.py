"""The searches of the local workflow. Each returns states, a row each."""

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import bcs

TABU_READS = 6
TABU_MOVES = 1500
TABU_TENURE = 7
SWEEPS = 2000
TEMPERATURES = np.array([0.2, 0.07])  # where the signal orders, in units of what one flip costs


def effort(n: int) -> float:
    """The nominal seconds of either search."""
    return 2.5e-7 * n * n


def tabu(qubo: bcs.Qubo, seed: int) -> np.ndarray:
    n = len(qubo.matrix)
    samples = TabuSampler().sample(
        qubo.to_bqm(),
        num_reads=TABU_READS,
        tenure=min(TABU_TENURE, n // 4),
        num_restarts=0,
        coefficient_z_first=max(TABU_MOVES, 4 * n),
        lower_bound_z=0,
        timeout=None,  # type: ignore[arg-type]
        seed=seed,
    )
    return qubo.states(samples)


def anneal(qubo: bcs.Qubo, seed: int, minimum: np.ndarray) -> np.ndarray:
    """Anneal from a random state, at temperatures set by the cost of leaving a known local minimum."""
    fields = 2 * (qubo.matrix @ minimum) + qubo.matrix.diagonal() * (1 - 2 * minimum)
    betas = list(1 / (TEMPERATURES * (np.abs(fields).mean() or 1)))
    sampler = SimulatedAnnealingSampler()
    return qubo.states(sampler.sample(qubo.to_bqm(), num_sweeps=SWEEPS, beta_range=betas, seed=seed))
