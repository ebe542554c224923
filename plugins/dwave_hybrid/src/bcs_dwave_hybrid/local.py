"""A classical dwave-hybrid workflow that counts its work, so that a seed decides its result."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import hybrid
import numpy as np

import bcs
from bcs_dwave_hybrid.searches import anneal, effort, tabu

AGREEMENT = 8  # independent searches that must end at the lowest energy for the workflow to stop early


class Pool(hybrid.traits.NotValidated, hybrid.Runnable):
    """Adds the results of one search, which may use the best state so far, to those already found."""

    def __init__(self, search: Callable[[hybrid.State], np.ndarray], qubo: bcs.Qubo) -> None:
        super().__init__()
        self.search, self.qubo = (
            search,
            qubo,
        )  # the model stays out of the state, which is copied at each step

    def next(self, state: hybrid.State, **runopts: Any) -> hybrid.State:
        with suppress(bcs.OutOfTime):
            rows = self.search(state)
            energies = np.append(state.energies, self.qubo.energies(rows))
            return hybrid.State(rows=np.vstack([state.rows, rows]), energies=energies)
        return state


def agreeing(state: hybrid.State) -> int:
    gaps = state.energies - state.energies.min(initial=np.inf)
    return int(np.count_nonzero(gaps <= 1e-9 * np.abs(state.energies).max(initial=0)))


def sample(qubo: bcs.Qubo, ctx: bcs.Context, rounds: int) -> tuple[np.ndarray, dict[str, object]]:
    n = len(qubo.matrix)
    seeds = iter(np.random.default_rng(ctx.seed).integers(2**31, size=2 * rounds).tolist())

    def run(search: Callable[..., np.ndarray], *args: np.ndarray) -> np.ndarray:
        return bcs.stoppable(search, qubo, next(seeds), *args, seconds=effort(n), ctx=ctx)

    def from_best(state: hybrid.State) -> np.ndarray:
        if ctx.expired:
            raise bcs.OutOfTime
        return run(anneal, state.rows[state.energies.argmin()])

    workflow = hybrid.Loop(
        Pool(lambda _: run(tabu), qubo) | Pool(from_best, qubo),
        max_iter=rounds,
        key=agreeing,
        terminate=lambda count: count >= AGREEMENT or ctx.expired,
    )
    nothing = hybrid.State(rows=np.empty((0, n), np.int8), energies=np.empty(0))
    rows = workflow.run(nothing, executor=hybrid.immediate_executor).result().rows
    if not len(rows):
        raise bcs.OutOfTime
    return rows, {"searches": len(rows), **({"limit": "time"} if ctx.expired else {})}
