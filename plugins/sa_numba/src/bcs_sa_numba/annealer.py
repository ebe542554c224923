"""The sampler: its schedule, and how reads are spread over threads and time."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

import bcs

# Temperatures as shares of the model's scale. Reconstruction problems order between the first two.
HOT, COLD, FROZEN = 0.25, 0.04, 0.002
SLICE, LONG_SLICE = 0.1, 0.2  # seconds between looks at the clock: near the deadline, and far from it
HOTTEST = 30  # how many times its nominal cost a sweep takes if it flips every bit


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
class NumbaAnnealer(bcs.Sampler):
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
        from bcs_sa_numba.stages import bounds, split

        n, (bound, largest) = len(qubo.matrix), bounds(qubo.matrix, ctx)
        temperatures = schedule(self.sweeps, tuple(self.beta_range or ()))
        unit = 1.0 if self.beta_range else qubo.scale or bound
        coldest = temperatures[-1] if self.beta_range else COLD * unit
        stages = split(qubo.matrix, bound, largest, temperatures * unit, coldest, ctx)
        states = np.empty((self.reads, n), np.int8)
        # How reads and sweeps are cut into calls does not change their results.
        hot_sweeps = int(SLICE / HOTTEST / sweep_effort(n))
        size = max(min(kernel.WIDTH, -(-self.reads // ctx.threads), hot_sweeps), 1)
        warm = int(ctx.start is not None and self.reads > 1)  # the first read refines it, from halfway down
        abandoned = threading.Event()

        def anneal(first: int, last: int) -> bool:
            """Whether the reads from `first` to `last` had time for all their sweeps."""
            team, rate, at = states[first:last], hot_sweeps / size / SLICE, 0
            kernel.randomise(team, ctx.seed, first)
            if first < warm and ctx.start is not None:
                team[0], at = ctx.start > 0.5, self.sweeps // 2
            for stage in stages:
                model = stage.couplings, stage.linear, team
                while at < stage.sweeps.stop:
                    if abandoned.is_set():
                        return False
                    if ctx.expired:
                        kernel.sweep(*model, np.zeros(4, np.float32), ctx.seed, first, at)
                        return False
                    span = max(int(rate * min(max(ctx.remaining / 4, SLICE), LONG_SLICE)), 1)
                    start, end = time.perf_counter(), min(at + span, stage.sweeps.stop)
                    kernel.sweep(*model, stage.temperatures[at:end], ctx.seed, first, at)
                    # In sweeps a second. They only get cheaper as they cool.
                    rate = max(rate, (end - at) / (time.perf_counter() - start + 1e-6))
                    at = end
            return True

        cuts = sorted({*range(warm, self.reads, size), *range(0, self.reads, kernel.WIDTH), self.reads})
        teams = iter(list(pairwise(cuts)))
        finished: dict[int, bool] = {}  # by where a team ends

        def work() -> None:
            for first, last in teams:
                finished[last] = anneal(first, last)
                if not finished[last]:
                    return

        if ctx.threads > 1 and self.effort(n) > 2e-3:
            pool = ThreadPoolExecutor(ctx.threads)
            try:
                for worker in [pool.submit(work) for _ in range(ctx.threads)]:
                    worker.result()
            finally:
                abandoned.set()
                pool.shutdown(wait=False)
        else:
            work()
        return states[: max(finished)], {} if all(finished.values()) else {"limit": "time"}
