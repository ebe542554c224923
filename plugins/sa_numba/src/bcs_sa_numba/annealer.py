"""The sampler: its schedule, and how reads are spread over threads and time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import bcs

# Temperatures as shares of the model's scale. Reconstruction problems order between the first two.
HOT, COLD, FROZEN = 0.25, 0.04, 0.002
SLICE = 0.03  # nominal seconds between looks at the clock


def sweep_effort(n: int) -> float:
    return 5e-9 + 2e-10 * n + 1e-12 * n * n


@lru_cache(maxsize=64)
def schedule(sweeps: int, beta_range: tuple[float, ...] | None = None) -> np.ndarray:
    """Temperatures: geometric over `beta_range`, or else through the ordering range and then a quench."""
    if beta_range:
        return 1 / np.geomspace(beta_range[0], beta_range[1], sweeps)
    quench = min(max(sweeps // 50, 4), sweeps)
    stages = (
        np.geomspace(HOT, COLD, sweeps - quench),
        np.geomspace(FROZEN, COLD, quench, endpoint=False)[::-1],
    )
    return np.concatenate(stages)


@dataclass
class NumbaAnnealer:
    """Vectorised simulated annealing, with a schedule that follows the model's scale."""

    name = "sa_numba"
    theory = "box_l1"
    reads: int = 100
    sweeps: int = 1000
    beta_range: list[float] | None = None

    def __post_init__(self) -> None:
        bcs.require_annealing_options(self.reads, self.sweeps, self.beta_range)

    def effort(self, n: int) -> float:
        return 5e-5 + 5e-10 * n * n + self.reads * self.sweeps * sweep_effort(n)

    def warm_up(self) -> None:
        from bcs_sa_numba.stages import compile_all

        compile_all()

    def sample_dense(self, qubo: bcs.Qubo, ctx: bcs.Context) -> tuple[np.ndarray, dict[str, object]]:
        from bcs_sa_numba import kernel
        from bcs_sa_numba.stages import split

        n, bound = len(qubo.matrix), kernel.field_bound(qubo.matrix) or 1.0
        temperatures = schedule(self.sweeps, tuple(self.beta_range or ()))
        unit = 1.0 if self.beta_range else qubo.scale or bound
        stages = split(
            qubo.matrix, bound, temperatures * unit, temperatures[-1] if self.beta_range else COLD * unit
        )
        states = kernel.random_states(ctx.seed, self.reads, n)
        size = min(kernel.WIDTH, -(-self.reads // ctx.threads))
        span = max(int(SLICE / size / sweep_effort(n)), 20)

        def anneal(first: int, last: int, first_sweep: int) -> bool:
            """Whether the reads from `first` to `last` had time for all their sweeps."""
            for stage in stages:
                model = stage.couplings, stage.linear, states[first:last]
                for at in stage.sweeps[max(first_sweep - stage.sweeps.start, 0) :: span]:
                    if ctx.expired:
                        if at > first_sweep or first == 0:
                            kernel.sweep(*model, np.zeros(4, np.float32), ctx.seed, first, at)
                        return False
                    kernel.sweep(
                        *model,
                        stage.temperatures[at : min(at + span, stage.sweeps.stop)],
                        ctx.seed,
                        first,
                        at,
                    )
            return True

        warm = 0
        if ctx.start is not None and self.reads > 1:  # the first read refines it, from halfway down
            states[0], warm = ctx.start > 0.5, 1
        cuts = sorted({*range(warm, self.reads, size), *range(0, self.reads, kernel.WIDTH), self.reads})
        jobs = cuts[:-1], cuts[1:], [self.sweeps // 2 * (first < warm) for first in cuts[:-1]]
        if ctx.threads > 1 and self.effort(n) > 2e-3:
            pool = ThreadPoolExecutor(ctx.threads)
            try:
                finished = list(pool.map(anneal, *jobs))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        else:
            finished = list(map(anneal, *jobs))
        return states, {} if all(finished) else {"limit": "time"}
