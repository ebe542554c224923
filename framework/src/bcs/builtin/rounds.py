"""Makes an annealer a member of `auto`."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bcs.core.errors import OutOfTime
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.sensing import Sensing
from bcs.core.solution import Bid, Context, Step
from bcs.protocols import Selector
from bcs.solving.method import objection
from bcs.solving.ranking import is_whole
from bcs.solving.sampling import minimise

MOST_ANNEALED = 5_000  # unknowns
LONGEST_ROUND = 0.1  # nominal seconds


def searches_to_the_limit(problem: Problem, ctx: Context) -> bool:
    """Whether there is an exact fit to look for, or a list to lengthen, so that more search may help."""
    return ctx.find_all or is_whole(problem) or problem.noise_std == 0


@dataclass
class Rounds:
    """Anneals the problem with its rows whitened, in rounds of growing length."""

    sampler: Any
    selector: Selector

    @property
    def name(self) -> str:
        return self.sampler.name

    def warm_up(self) -> None:
        getattr(self.sampler, "warm_up", lambda: None)()

    def bid(self, problem: Problem) -> Bid | None:
        if objection(self.sampler, problem) or max(problem.n, problem.m) > MOST_ANNEALED:
            return None
        return Bid(delay=4e-3 + 2 * _setup_effort(problem))

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        if ctx.start is not None and ctx.remaining < 2 * _setup_effort(problem):
            return  # whitening cannot be interrupted
        density = problem.likely_density
        whitener = problem.sensing.whitener(
            (problem.noise_std or 0) ** 2 / max(density * (1 - density), 0.01)
        )
        sensing = problem.sensing.shared(
            ("whitened", id(whitener)), lambda: Sensing(whitener @ problem.sensing.dense)
        )
        gain = np.sqrt(np.mean(np.vecdot(whitener, whitener))) if len(whitener) else 0
        white = Problem(sensing, whitener @ problem.y, density, gain * (problem.noise_std or 0))
        lam = float(self.selector.select(white))
        try:
            qubo = Qubo.of(white, lam, ctx)
        except OutOfTime:
            return
        yield Step(_setup_effort(problem))

        seeds = np.random.default_rng(ctx.seed)
        sampler = replace(self.sampler, reads=4, sweeps=100)
        left = math.inf if searches_to_the_limit(problem, ctx) else _allowance(problem) * ctx.patience
        for count in itertools.count(1):
            seed = int(seeds.integers(2**31))
            yield Step(sampler.effort(problem.n), minimise(sampler, qubo, lam, replace(ctx, seed=seed)))
            if (left := left - sampler.effort(problem.n)) <= 0:
                return
            if count % 2 == 0 and sampler.effort(problem.n) < LONGEST_ROUND:
                sampler = replace(sampler, sweeps=sampler.sweeps * 3 // 2)


def _allowance(problem: Problem) -> float:
    """The nominal seconds of annealing for data that may be noisy.

    Small problems need little, and for a few hundred unknowns the lattice does most of the searching.
    """
    allowance = float(np.interp(problem.n, [20, 100, 300, 400, 600], [0.01, 0.35, 0.25, 0.25, 0.7]))
    return min(allowance, 0.25) if problem.noise_std else allowance


def _setup_effort(problem: Problem) -> float:
    m, n = problem.m, problem.n
    return 3e-11 * m * n * (3 * m + n) + 3e-10 * m**3
