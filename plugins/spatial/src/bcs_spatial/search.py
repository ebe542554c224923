"""The three stages in turn. The framework ends the search as soon as a picture reproduces exact data."""

import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

import bcs
from bcs_spatial.chain import Chain
from bcs_spatial.sampling import Round
from bcs_spatial.solver import Spatial
from bcs_spatial.system import Stored
from bcs_spatial.variation import Variation

NATS = 1.5  # that a unit of total variation costs
STEP, LOOKS = 0.05, 6  # nominal seconds of a step, and candidates in a stage
EXACT = 1e-3  # a misfit below this share of one flipped pixel's
ABSORBED = 0.03  # of the rounded picture's misfit: if grey values leave less than this, y may be exact
CHAINS, FIRST_STAGES, MOST_STAGES = 2, 40, 2000
# Nominal seconds after which no further round starts, unless y is known to be exact; and no third, if it is noisy.
PATIENCE, NOISY_PATIENCE = 2.5, 0.4


class Search:
    def __init__(
        self, options: Spatial, problem: bcs.Problem, shape: tuple[int, ...], ctx: bcs.Context
    ) -> None:
        self.options, self.problem, self.ctx = options, problem, ctx
        depth, height, width = (1, 1, *shape)[-3:]
        self.shape, self.pool = (depth, height, width), ThreadPoolExecutor(ctx.threads)
        self.fields = None
        if problem.default_model is not None:
            self.fields = np.asarray(problem.fitted_prior.log_odds(problem.n), np.float32)
        self.noise = 0.0 if problem.is_whole else problem.noise_std
        self.may_be_exact = not self.noise

        start = np.full(problem.n, problem.likely_density) if options.start is None else options.start
        axis_weights = (1.0, 1.0, 1.0, *(() if options.axis_weights is None else options.axis_weights))[-3:]
        fields = None if self.fields is None else self.fields / np.float32(NATS)
        self.variation = Variation(problem, self.shape, np.clip(start, 0, 1), axis_weights, fields)

    def steps(self) -> Iterator[bcs.Step]:
        with self.pool:
            yield from self._relax()
            if self.options.sample and Stored.is_affordable(self.problem.sensing):
                yield from self._sample(self.variation.x)
            else:
                yield bcs.Step(0, bcs.Solution(self.variation.x, info={"stage": "push"}, is_posterior=True))

    def _relax(self) -> Iterator[bcs.Step]:
        options, variation = self.options, self.variation
        still, rising = np.zeros(options.iterations), np.linspace(0, options.push, options.iterations)
        weight = NATS * (self.noise or 0) ** 2 if options.weight is None else options.weight
        yield from self._iterate("variation", weight, still)
        if self.noise is None:
            self.may_be_exact = self._misfit(variation.x) < ABSORBED * self._misfit(np.rint(variation.x))
            # Rounding leaves a residual of noise and of wrong pixels, which falls as the weight suits.
            for pushes in (
                (rising[::2], rising[::2], still) if options.weight is None and not self.may_be_exact else ()
            ):
                weight = NATS * self._misfit(np.rint(variation.x))
                yield from self._iterate("variation", weight, pushes)
        if options.push:
            yield from self._iterate("push", weight, rising)

    def _iterate(self, stage: str, weight: float, pushes: np.ndarray) -> Iterator[bcs.Step]:
        variation, ctx, problem = self.variation, self.ctx, self.problem
        for stretch in np.array_split(pushes, min(LOOKS, len(pushes))):
            steps = min(int(len(stretch) * variation.effort / STEP) + 1, len(stretch))
            for part in np.array_split(stretch, steps):
                variation.advance(weight, part, self.pool, ctx.threads)
                if ctx.remaining < 3 * len(part) * variation.effort:
                    break
                yield bcs.Step(len(part) * variation.effort)
            x, info = variation.x, {"stage": stage, "weight": weight}
            is_exact = not self.noise and self._misfit(np.rint(x)) < EXACT * problem.sensing.scale / problem.n
            yield bcs.Step(variation.effort, bcs.Solution(np.rint(x) if is_exact else x, info=info))

    def _misfit(self, x: np.ndarray) -> float:
        """The residual's mean square."""
        return float(np.mean((self.problem.A @ x - self.problem.y) ** 2))

    def _sample(self, start: np.ndarray) -> Iterator[bcs.Step]:
        """Rounds of fresh chains, each longer than the last, for as long as they may find more."""
        problem, ctx, law = self.problem, self.ctx, self.problem.prior.law
        coupling = law.coupling if isinstance(law, bcs.Ising) else None
        seeds, unit = np.random.default_rng(ctx.seed), Stored.of(problem.sensing).unit
        total, count, stages, spent = np.zeros(problem.n), 0, FIRST_STAGES, 0.0
        for number in itertools.count(1):
            chains = [
                Chain(problem, self.shape, start, coupling, self.fields, rng) for rng in seeds.spawn(CHAINS)
            ]
            sampled = Round(
                chains, self.noise and self.noise / unit, stages, only_cools=self.may_be_exact and number > 1
            )
            yield from sampled.steps(self.pool, ctx.threads)
            for chain in chains:
                total, count, spent = total + chain.total, count + chain.count, spent + chain.effort
                yield bcs.Step(0, bcs.Solution(chain.x, info={"stage": "sample"}))

            p, info = total / count, {"stage": "sample", "noise_std": self.noise or sampled.noise_seen * unit}
            is_sure = np.minimum(p, 1 - p).sum() < 1
            patience = NOISY_PATIENCE if number > 1 and not self.may_be_exact else PATIENCE
            is_done = self.noise != 0 and (is_sure or spent > patience * ctx.patience)
            is_done |= any(chain.is_exact for chain in chains)
            yield bcs.Step(
                0, bcs.Solution(p, info=info, is_posterior=True, is_settled=is_done and not self.may_be_exact)
            )
            if is_done:
                return
            stages = min(stages * (3 if self.may_be_exact else 2), MOST_STAGES)


@cache
def compile_kernels() -> None:
    problem = bcs.Problem(np.eye(4), np.ones(4))
    Variation(problem, (1, 2, 2), np.zeros(4), (1, 1, 1), None).advance(
        0.0, np.zeros(1), ThreadPoolExecutor(), 1
    )
    list(Chain(problem, (1, 2, 2), np.zeros(4), None, None, np.random.default_rng(0)).stage(1.0))
