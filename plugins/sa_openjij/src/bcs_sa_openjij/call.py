"""One call of OpenJij."""

import numpy as np
import openjij

import bcs


def anneal(
    qubo: bcs.Qubo, reads: int, sweeps: int, beta_range: list[float] | None, seed: int
) -> tuple[np.ndarray, dict[str, float]]:
    """The states, and the schedule that was used."""
    # OpenJij drops coefficients below an absolute tolerance, so it gets the model in its own units.
    unit = qubo.scale or float(np.abs(qubo.matrix).max()) or 1.0
    betas = dict(zip(("beta_min", "beta_max"), (beta * unit for beta in beta_range or ()), strict=False))
    samples = openjij.SASampler().sample_qubo(
        qubo.matrix / unit, num_reads=reads, num_sweeps=sweeps, seed=seed, **betas
    )
    used = samples.info["schedule"]
    schedule = {key: value / unit if key.startswith("beta") else value for key, value in used.items()}
    return samples.record.sample[:, np.argsort(list(samples.variables))], schedule
