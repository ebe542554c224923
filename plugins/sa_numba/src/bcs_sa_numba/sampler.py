"""The annealer as an ordinary dimod sampler."""

import secrets
from typing import ClassVar

import dimod
import numpy as np

import bcs
from bcs_sa_numba.annealer import NumbaAnnealer


class NumbaSampler(dimod.Sampler):
    """Simulated annealing for any binary quadratic model, held as a dense matrix."""

    parameters: ClassVar[dict[str, list[str]]] = {  # type: ignore[misc]
        name: [] for name in ("num_reads", "num_sweeps", "beta_range", "seed", "num_threads")
    }
    properties: ClassVar[dict[str, object]] = {}  # type: ignore[misc]

    def sample(  # type: ignore[override]
        self,
        bqm: dimod.BinaryQuadraticModel,
        num_reads: int = 100,
        num_sweeps: int = 1000,
        beta_range: tuple[float, float] | None = None,
        seed: int | None = None,
        num_threads: int = 1,
        **unknown: object,
    ) -> dimod.SampleSet:
        self.remove_unknown_kwargs(**unknown)
        variables = list(bqm.variables)
        if not variables:
            return dimod.SampleSet.from_samples_bqm([], bqm)
        linear, (rows, columns, biases), *_ = bqm.change_vartype(
            dimod.BINARY, inplace=False
        ).to_numpy_vectors(variables)
        matrix = np.diag(linear.astype(float))
        matrix[rows, columns] = matrix[columns, rows] = biases / 2
        annealer = NumbaAnnealer(num_reads, num_sweeps, list(beta_range or _beta_range(matrix)))
        ctx = bcs.Context(seed=secrets.randbits(31) if seed is None else seed, threads=num_threads)
        states, _ = annealer.sample_dense(bcs.Qubo(matrix, 0, scale=0), ctx)
        states = states if bqm.vartype is dimod.BINARY else 2 * states - 1
        return dimod.SampleSet.from_samples_bqm(
            (states, variables), bqm, info={"beta_range": annealer.beta_range}
        )


def _beta_range(matrix: np.ndarray) -> tuple[float, float]:
    """From the typical cost of a flip in a random state, down to a twentieth of a small coefficient."""
    if not matrix.any():
        return 1, 1
    spread = np.vecdot(matrix, matrix) - np.diag(matrix) ** 2
    hot = np.sqrt(np.mean(matrix.sum(axis=1) ** 2 + spread))
    cold = np.quantile(np.abs(matrix[matrix != 0]), 0.25) / 20
    return float(1 / max(hot, cold)), float(1 / cold)
