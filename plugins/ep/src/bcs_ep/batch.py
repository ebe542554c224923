"""Many right-hand sides at once, through matrix-matrix products in single precision."""

from dataclasses import replace

import numpy as np

import bcs
from bcs_ep.iteration import FEWEST_STEPS, Data
from bcs_ep.vamp import WhitenedVamp

CHUNK = 2**17  # entries of x to work on at a time, which bounds the memory and the wait for a deadline


def solve_columns(
    data: Data, iterations: int | None, is_trusted: bool, ctx: bcs.Context
) -> list[bcs.Solution]:
    """A solution for each column of y, or for as many of the first ones as there is time for.

    `is_trusted` says that A is one on which these probabilities are as good as any.
    """
    width = max(CHUNK // data.sensing.n, 32)
    solutions: list[bcs.Solution] = []
    for first in range(0, data.y.shape[1], width):
        chunk = replace(data, y=data.y[:, first : first + width])
        solutions += _solve_chunk(chunk, iterations, is_trusted, ctx)
        if ctx.expired:
            break
    return solutions


def _solve_chunk(
    data: Data, iterations: int | None, is_trusted: bool, ctx: bcs.Context
) -> list[bcs.Solution]:
    stage = WhitenedVamp(data, np.float32)
    limit, total = iterations or stage.limit, data.y.shape[1]
    estimates = np.empty((total, stage.n))
    densities, noises, counts = np.empty(total), np.empty(total), np.empty(total, int)
    active, converged, settled = np.arange(total), np.zeros(total, bool), np.zeros(total, bool)
    for count in range(1, limit + 1):
        stage.step()
        ending = count == limit or ctx.expired
        done = stage.converged | ending
        if not done.any():
            continue
        finished, active = active[done], active[~done]
        estimates[finished], densities[finished] = stage.p[:, done].T, stage.density[done]
        noises[finished], counts[finished] = stage.noise_variance[done], count
        converged[finished] = stage.converged[done]
        settled[finished] = (stage.converged & stage.is_final & is_trusted)[done]
        if not active.size:
            break
        stage.keep(~done)

    noise_stds = data.noise_level(estimates.T, noises)
    facts = zip(estimates, counts.tolist(), densities.tolist(), noise_stds.tolist(), strict=True)
    cut_short = count >= FEWEST_STEPS, "time" if ctx.expired else "iterations"
    solutions = [
        stage.solution(*column, *((True, None) if has_converged else cut_short))
        for column, has_converged in zip(facts, converged, strict=True)
    ]
    return [
        replace(each, is_settled=True) if is_settled else each
        for each, is_settled in zip(solutions, settled, strict=True)
    ]
