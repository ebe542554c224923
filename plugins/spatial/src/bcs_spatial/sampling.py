"""Anneals chains from a relaxed picture, and averages what they see."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import numpy as np

import bcs
from bcs_spatial.chain import Chain

HOT, COLD, QUENCHED = 0.7, 0.2, 0.08  # noises, over a column's norm
STAGES = 40  # of cooling, and as many of sampling
BLOCKS = 4  # of sweeps in a stage of the first round
STEP = 0.05  # nominal seconds of a chain's work between two steps


class Round:
    """Chains that are cooled side by side. `noise` is the stated one, over a column's norm."""

    def __init__(self, chains: list[Chain], noise: float | None, blocks: int) -> None:
        self.chains, self.noise, self.blocks = chains, noise, blocks
        self.noises: list[float] = []  # that the chains sampled at

    def steps(self, pool: Executor, threads: int) -> Iterator[bcs.Step]:
        """A step has a picture if one reproduces y, or all but does."""
        runs = [self._run(chain) for chain in self.chains]
        each: Callable[..., Iterator[bool]] = pool.map if threads > 1 else map
        while True:
            before = sum(chain.effort for chain in self.chains)
            if not any(list(each(_for_a_while, runs, self.chains))):
                return
            best = min(self.chains, key=lambda chain: chain.misfit)
            is_exact = best.misfit**2 * len(best.residual) < 1e-3
            yield bcs.Step(
                sum(chain.effort for chain in self.chains) - before,
                bcs.Solution(best.x) if is_exact else None,
            )

    def _run(self, chain: Chain) -> Iterator[None]:
        for level in np.geomspace(HOT, min(max(self.noise or COLD, QUENCHED), HOT), STAGES):
            # A residual that stays above the level is noise, which cooling would only fit.
            yield from self._stage(chain, lambda: max(level, self.noise or 0.9 * chain.misfit))  # noqa: B023
        for stage in range(STAGES):
            for _ in self._stage(chain, lambda: max(self.noise or self._drawn_noise(chain), QUENCHED)):
                if stage >= STAGES // 8:
                    chain.record()
                yield
            self.noises.append(chain.misfit)
        for level in np.geomspace(COLD, QUENCHED / 2, STAGES // 8) if not self.noise else ():
            yield from self._stage(chain, lambda: level)  # noqa: B023

    def _stage(self, chain: Chain, noise: Callable[[], float]) -> Iterator[None]:
        for block in range(self.blocks):
            chain.advance(noise(), everywhere=block == 0 and chain.rng.random() < 0.25)
            yield
        chain.refresh()

    @staticmethod
    def _drawn_noise(chain: Chain) -> float:
        rows = len(chain.residual)
        return chain.misfit * float(np.sqrt(rows / chain.rng.chisquare(rows)))


def _for_a_while(run: Iterator[None], chain: Chain) -> bool:
    """Whether the run had anything left to do."""
    end, has_worked = chain.effort + STEP, False
    for _ in run:
        has_worked = True
        if chain.effort > end:
            break
    return has_worked
