"""Makes an annealer a member of `auto`."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bcs.core.components import with_options
from bcs.core.errors import OutOfTime
from bcs.core.priors import Bernoulli
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.sensing import Sensing
from bcs.core.solution import Bid, Context, Step
from bcs.solving.sampling import SamplerSolver, minimise

MOST_ANNEALED = 5_000  # unknowns
LONGEST_ROUND = 0.1  # nominal seconds


def searches_to_the_limit(problem: Problem, ctx: Context) -> bool:
    """Whether there is an exact fit to look for, or a list to lengthen, so that more search may help."""
    return ctx.find_all or problem.is_whole or problem.noise_std == 0


class Rounds(SamplerSolver):
    """Anneals the problem with its rows whitened, in rounds of growing length."""

    def bid(self, problem: Problem) -> Bid | None:
        if max(problem.n, problem.m) > MOST_ANNEALED:
            return None
        return Bid(delay=4e-3 + 2 * _setup_effort(problem))

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        if ctx.start is not None and ctx.remaining < 2 * _setup_effort(problem):
            raise OutOfTime  # whitening cannot be interrupted
        density = problem.likely_density
        whitener = problem.sensing.whitener(
            (problem.noise_std or 0) ** 2 / max(density * (1 - density), 0.01)
        )
        sensing = problem.sensing.shared(
            ("whitened", id(whitener)), lambda: Sensing(whitener @ problem.sensing.dense)
        )
        gain = np.sqrt(np.mean(np.vecdot(whitener, whitener))) if len(whitener) else 0
        prior = Bernoulli(density) if problem.is_density_only else problem.fitted_prior
        white = Problem(sensing, whitener @ problem.y, None, gain * (problem.noise_std or 0), prior=prior)
        lam = float(self.selector.select(white))
        qubo = Qubo.of(white, lam, ctx)
        yield Step(_setup_effort(problem))

        seeds = np.random.default_rng(ctx.seed)
        sampler, sweeps = with_options(self.sampler, reads=4, sweeps=100), 100
        left = math.inf if searches_to_the_limit(problem, ctx) else _allowance(problem) * ctx.patience
        for count in itertools.count(1):
            seed = int(seeds.integers(2**31))
            yield Step(sampler.effort(problem.n), minimise(sampler, qubo, lam, replace(ctx, seed=seed)))
            if (left := left - sampler.effort(problem.n)) <= 0:
                return
            if count % 2 == 0 and sampler.effort(problem.n) < LONGEST_ROUND:
                sweeps = sweeps * 3 // 2
                sampler = with_options(sampler, sweeps=sweeps)


def _allowance(problem: Problem) -> float:
    """The nominal seconds of annealing for data that may be noisy.

    Small problems need little, and for a few hundred unknowns other members do most of the searching.
    """
    allowance = float(np.interp(problem.n, [20, 100, 300, 400, 600], [0.01, 0.35, 0.25, 0.25, 0.7]))
    return min(allowance, 0.25) if problem.noise_std else allowance


def _setup_effort(problem: Problem) -> float:
    m, n = problem.m, problem.n
    return 3e-11 * m * n * (3 * m + n) + 3e-10 * m**3
