"""A classical dwave-hybrid workflow that counts its work, so that a seed decides its result."""

import math
from collections.abc import Callable
from typing import Any

import dimod
import hybrid
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import bcs

AGREEMENT = 8  # independent searches that must end at the lowest energy for the workflow to stop early
TABU_READS = 6
TABU_MOVES = 1500
TABU_TENURE = 7
SWEEPS = 2000
TEMPERATURES = np.array([0.2, 0.07])  # where the signal orders, in units of what one flip costs


def tabu(bqm: dimod.BQM, seed: int, seconds: float) -> dimod.SampleSet:
    milliseconds = None if seconds > 3600 else math.ceil(1000 * max(seconds, 1e-3) / TABU_READS)
    return TabuSampler().sample(
        bqm,
        num_reads=TABU_READS,
        tenure=min(TABU_TENURE, len(bqm) // 4),
        num_restarts=0,
        coefficient_z_first=max(TABU_MOVES, 4 * len(bqm)),
        lower_bound_z=0,
        timeout=milliseconds,  # type: ignore[arg-type]
        seed=seed,
    )


def anneal(bqm: dimod.BQM, seed: int, minimum: dimod.SampleSet, sweeps: int) -> dimod.SampleSet:
    """Anneal from a random state, at temperatures set by the cost of leaving a known local minimum."""
    linear, (rows, columns, couplings), *_ = bqm.to_numpy_vectors(minimum.variables)
    x = minimum.record.sample[minimum.record.energy.argmin()]
    fields = linear + np.bincount(rows, couplings * x[columns], len(x))
    fields += np.bincount(columns, couplings * x[rows], len(x))
    betas = 1 / (TEMPERATURES * (np.abs(fields).mean() or 1))
    return SimulatedAnnealingSampler().sample(bqm, num_sweeps=sweeps, beta_range=list(betas), seed=seed)


class Pool(hybrid.traits.NotValidated, hybrid.Runnable):
    """Adds the samples of one search to those found so far."""

    def __init__(self, search: Callable[[dimod.SampleSet], dimod.SampleSet], bqm: dimod.BQM) -> None:
        super().__init__()
        self.search, self.bqm = search, bqm  # the model stays out of the state, which is copied at each step

    def next(self, state: hybrid.State, **runopts: Any) -> hybrid.State:
        pools = [pool for pool in (state.samples, self.search(state.samples)) if pool]
        rows = np.vstack([pool.record.sample for pool in pools])
        return hybrid.State(samples=dimod.SampleSet.from_samples_bqm((rows, pools[0].variables), self.bqm))


def agreeing(state: hybrid.State) -> int:
    energies = state.samples.record.energy if state.samples else np.zeros(1)
    return int(np.count_nonzero(energies - energies.min() <= 1e-9 * np.abs(energies).max()))


def sample(bqm: dimod.BQM, ctx: bcs.Context, rounds: int) -> dimod.SampleSet:
    seeds = iter(np.random.default_rng(ctx.seed).integers(2**31, size=2 * rounds).tolist())
    workflow = hybrid.Loop(
        Pool(lambda _: tabu(bqm, next(seeds), ctx.remaining), bqm)
        | Pool(lambda found: anneal(bqm, next(seeds), found, 1 if ctx.expired else SWEEPS), bqm),
        max_iter=rounds,
        key=agreeing,
        terminate=lambda count: count >= AGREEMENT or ctx.expired,
    )
    samples = workflow.run(hybrid.State(), executor=hybrid.immediate_executor).result().samples
    samples.info.update(searches=len(samples), **({"limit": "time"} if ctx.expired else {}))
    return samples
