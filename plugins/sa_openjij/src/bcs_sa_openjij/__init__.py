"""Simulated annealing with OpenJij, as in the annealing paper."""

from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import numpy as np

import bcs

CALL_SECONDS = 0.29  # nominal; `bcs.stoppable` keeps a call of this length in this process


@dataclass
class OpenJijAnnealer(bcs.Sampler):
    """OpenJij's simulated annealing, with the paper's settings as defaults."""

    name = "sa_openjij"
    theory = "box_l1"
    max_n = 5_000
    revision = 1
    reads: int = 100
    sweeps: int = 1000
    beta_range: list[float] | None = None

    def __post_init__(self) -> None:
        bcs.require_annealing_options(self.reads, self.sweeps, self.beta_range)

    def effort(self, n: int) -> float:
        return 1e-3 + 2e-7 * n * n + self.reads * self.sweeps * (1e-8 * n + 1.5e-10 * n * n)

    def warm_up(self) -> None:
        import_module("bcs_sa_openjij.call")

    def sample_dense(self, qubo: bcs.Qubo, ctx: bcs.Context) -> tuple[np.ndarray, dict[str, object]]:
        from bcs_sa_openjij.call import anneal

        # A call cannot be interrupted, so a long job is made of several.
        n = len(qubo.matrix)
        setup, read = 1.5e-7 * n * n, 1e-4 + self.sweeps * (2e-8 + 2.4e-8 * n + 2e-11 * n * n)
        group = int((CALL_SECONDS - setup) / read) if setup + read < CALL_SECONDS else int(setup / read) + 1
        states: list[np.ndarray] = []
        with suppress(bcs.OutOfTime):
            for first in range(0, self.reads, group):
                if states and ctx.expired:
                    break
                reads, seed = min(group, self.reads - first), (ctx.seed + 7919 * first) % 2**31
                job = qubo, reads, self.sweeps, self.beta_range, seed
                found, schedule = bcs.stoppable(anneal, *job, seconds=setup + reads * read, ctx=ctx)
                states.append(found)
        if not states:
            raise bcs.OutOfTime
        cut = {"limit": "time"} if sum(map(len, states)) < self.reads else {}
        return np.vstack(states), {"schedule": schedule, **cut}


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [OpenJijAnnealer]
