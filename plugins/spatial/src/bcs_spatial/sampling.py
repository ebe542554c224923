"""Cools chains from a relaxed picture, and averages what they then see."""

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

import bcs
from bcs_spatial.chain import Chain

HOT, COLD, QUENCHED = 0.6, 0.2, 0.08  # noises, over a column's norm
STEP = 0.05  # nominal seconds of a chain's work between two steps


class Round:
    """Chains that take so many `stages` to cool, and as many to sample. `noise` is the stated one."""

    def __init__(self, chains: list[Chain], noise: float | None, stages: int, only_cools: bool) -> None:
        self.chains, self.noise, self.stages = chains, noise, stages
        self.sampled = stages // 4 if only_cools else stages
        self._misfits: list[float] = []

    @property
    def noise_seen(self) -> float:
        return float(np.median(self._misfits))

    def steps(self, pool: Executor, threads: int) -> Iterator[bcs.Step]:
        """A step has a picture if one reproduces y, or all but does."""
        runs = [self._run(chain) for chain in self.chains]
        while True:
            before = sum(chain.effort for chain in self.chains)
            if not any(list((pool.map if threads > 1 else map)(_for_a_while, runs, self.chains))):
                return
            best = min(self.chains, key=lambda chain: chain.misfit)
            found = bcs.Solution(best.x, info={"stage": "sample"}) if best.is_exact else None
            yield bcs.Step(sum(chain.effort for chain in self.chains) - before, found)

    def _run(self, chain: Chain) -> Iterator[None]:
        for level in np.geomspace(HOT, min(max(self.noise or COLD, QUENCHED), HOT), self.stages):
            # A residual that stays above the level is noise, which cooling would only fit.
            yield from chain.stage(max(level, self.noise or 0.85 * chain.misfit))
        if not self.noise:  # a few last flips may lead to an exact fit
            for level in np.geomspace(COLD, QUENCHED, 4):
                yield from chain.stage(max(level, 0.6 * chain.misfit))
        for stage in range(self.sampled):
            rows = len(chain.residual)
            drawn = chain.misfit * (rows / chain.rng.chisquare(rows)) ** 0.5
            yield from chain.stage(max(self.noise or drawn, QUENCHED))
            if stage >= self.sampled // 8:
                chain.record()
                self._misfits.append(chain.misfit)


def _for_a_while(run: Iterator[None], chain: Chain) -> bool:
    """Whether the run had anything left to do."""
    end, has_worked = chain.effort + STEP, False
    for _ in run:
        has_worked = True
        if chain.effort > end:
            break
    return has_worked
