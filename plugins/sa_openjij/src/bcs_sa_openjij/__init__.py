"""Simulated annealing with OpenJij, as in the annealing paper."""

from dataclasses import dataclass

import numpy as np

import bcs


@dataclass
class OpenJijAnnealer:
    """OpenJij's simulated annealing, with the paper's settings as defaults."""

    name = "sa_openjij"
    theory = "box_l1"
    max_n = 5_000
    reads: int = 100
    sweeps: int = 1000
    beta_range: list[float] | None = None

    def __post_init__(self) -> None:
        bcs.require_annealing_options(self.reads, self.sweeps, self.beta_range)

    def effort(self, n: int) -> float:
        return 1e-3 + 2e-7 * n * n + self.reads * self.sweeps * (1e-8 * n + 1.5e-10 * n * n)

    def warm_up(self) -> None:
        import openjij  # noqa: F401

    def sample_dense(self, qubo: bcs.Qubo, ctx: bcs.Context) -> tuple[np.ndarray, dict[str, object]]:
        import openjij

        # OpenJij drops coefficients below an absolute tolerance, so it gets the model in its own units.
        unit = qubo.scale or float(np.abs(qubo.matrix).max()) or 1.0
        matrix, n = qubo.matrix / unit, len(qubo.matrix)
        betas = dict(
            zip(("beta_min", "beta_max"), (beta * unit for beta in self.beta_range or ()), strict=False)
        )
        # A call cannot be interrupted, so a long job is made of several.
        group = max(int(self.reads * 0.5 / self.effort(n)), 1)
        states: list[np.ndarray] = []
        info: dict[str, object] = {}
        for first in range(0, self.reads, group):
            if states and ctx.expired:
                info["limit"] = "time"
                break
            samples = openjij.SASampler().sample_qubo(
                matrix,
                num_reads=min(group, self.reads - first),
                num_sweeps=self.sweeps,
                seed=(ctx.seed + 7919 * first) % 2**31,
                **betas,
            )
            states.append(samples.record.sample[:, np.argsort(list(samples.variables))])
            used = samples.info["schedule"]
            info["schedule"] = {
                key: value / unit if key.startswith("beta") else value for key, value in used.items()
            }
        return np.vstack(states), info


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [OpenJijAnnealer]
