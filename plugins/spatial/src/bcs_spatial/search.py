"""The three stages in turn, each of which ends the search if its picture reproduces y."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

import bcs
from bcs_spatial.chain import Chain
from bcs_spatial.sampling import BLOCKS, Round
from bcs_spatial.solver import Spatial
from bcs_spatial.system import Stored
from bcs_spatial.variation import Variation

NATS = 1.5  # that a unit of total variation costs
STEP, LOOKS = 0.05, 6  # nominal seconds of a step, and candidates in a stage
EXACT = 1e-3  # a misfit below this share of one flipped pixel's
CHAINS = 2
ROUNDS, LOUD = 3, 0.35  # of sampling, while a noise below this share of a column's norm may hide an exact fit
LONGEST_SAMPLING = 10.0  # nominal seconds, past which no further round starts under noise


class Search:
    def __init__(
        self, options: Spatial, problem: bcs.Problem, shape: tuple[int, ...], ctx: bcs.Context
    ) -> None:
        self.options, self.problem, self.ctx = options, problem, ctx
        self.shape: tuple[int, int, int] = (1, 1, *shape)[-3:]  # type: ignore[assignment]
        self.pool = ThreadPoolExecutor(ctx.threads)
        self.fields = None
        if problem.default_model is not None:
            self.fields = np.asarray(problem.fitted_prior.log_odds(problem.n), np.float32)
        self.noise = 0.0 if problem.is_whole else problem.noise_std

    def steps(self) -> Iterator[bcs.Step]:
        problem = self.problem
        if not problem.sensing.row_norms.any():
            yield bcs.Step(0, bcs.Solution(np.full(problem.n, problem.likely_density), is_posterior=True))
            return
        with self.pool:
            relaxed = yield from self._relax()
            if self.options.sample and Stored.is_affordable(problem.sensing):
                yield from self._sample(relaxed)

    def _relax(self) -> Generator[bcs.Step, None, np.ndarray]:
        options, problem = self.options, self.problem
        start = (
            np.full(problem.n, problem.likely_density)
            if options.start is None
            else np.clip(options.start, 0, 1)
        )
        axis_weights = (1.0, 1.0, 1.0, *(() if options.axis_weights is None else options.axis_weights))[-3:]
        fields = None if self.fields is None else self.fields / np.float32(NATS)
        self.variation = Variation(problem, self.shape, start, axis_weights, fields)
        still, rising = np.zeros(options.iterations), np.linspace(0, options.push, options.iterations)

        weight = options.weight
        if weight is None and self.noise is not None:
            weight = NATS * self.noise**2
        if weight is None:
            # Rounding leaves a residual of noise and of wrong pixels, which falls as the weight comes to suit.
            weight = 0.0
            for _ in range(2):
                yield from self._iterate("variation", weight, still[::2])
                yield from self._iterate("push", weight, rising[::2])
                weight = NATS * self._misfit(self.variation.x)
        yield from self._iterate("variation", weight, still)
        if options.push:
            yield from self._iterate("push", weight, rising)
        relaxed, is_last = self.variation.x, not (options.sample and Stored.is_affordable(problem.sensing))
        yield bcs.Step(
            0, bcs.Solution(relaxed, info={"stage": "push", "weight": weight}, is_posterior=is_last)
        )
        return relaxed

    def _iterate(self, stage: str, weight: float, pushes: np.ndarray) -> Iterator[bcs.Step]:
        variation, ctx = self.variation, self.ctx
        for stretch in np.array_split(pushes, min(LOOKS, len(pushes))):
            for part in np.array_split(
                stretch, min(int(len(stretch) * variation.effort / STEP) + 1, len(stretch))
            ):
                variation.advance(weight, part, self.pool, ctx.threads)
                if ctx.remaining < 2 * len(part) * variation.effort:
                    break
                yield bcs.Step(len(part) * variation.effort)
            x = variation.x
            is_exact = (
                not self.noise and self._misfit(x) < EXACT * self.problem.sensing.scale / self.problem.n
            )
            yield bcs.Step(
                1e-5, bcs.Solution(np.rint(x) if is_exact else x, info={"stage": stage, "weight": weight})
            )

    def _misfit(self, x: np.ndarray) -> float:
        """The mean square of the residual, once x is rounded."""
        return float(np.mean((self.problem.A @ np.rint(x) - self.problem.y) ** 2))

    def _sample(self, start: np.ndarray) -> Iterator[bcs.Step]:
        problem, ctx, law = self.problem, self.ctx, self.problem.prior.law
        stored, coupling = Stored.of(problem.sensing), law.coupling if isinstance(law, bcs.Ising) else None
        seeds, noise = np.random.default_rng(ctx.seed), self.noise and self.noise / stored.unit
        total, count, blocks, spent = np.zeros(problem.n), 0, BLOCKS, 0.0
        for number in range(1, 10**6):
            chains = [
                Chain(problem, self.shape, start, coupling, self.fields, rng) for rng in seeds.spawn(CHAINS)
            ]
            yield from (sampled := Round(chains, noise, blocks)).steps(self.pool, ctx.threads)
            total, count = (
                total + sum(each.total for each in chains),
                count + sum(each.count for each in chains),
            )
            spent, level = spent + sum(each.effort for each in chains), float(np.median(sampled.noises))
            yield bcs.Step(
                0, bcs.Solution(min(chains, key=lambda each: each.misfit).x, info={"stage": "sample"})
            )
            is_done = self.noise != 0 and (
                number >= (2 if noise or level > LOUD else ROUNDS) or spent > LONGEST_SAMPLING * ctx.patience
            )
            info = {
                "stage": "sample",
                "noise_std": self.noise or level * stored.unit,
                "coupling": float(chains[0].couplings[0]),
            }
            yield bcs.Step(
                0,
                bcs.Solution(
                    total / count,
                    info=info,
                    is_posterior=True,
                    is_settled=is_done and bool(noise or level > LOUD),
                ),
            )
            if is_done:
                return
            blocks = min(blocks * (2 if noise else 3), 64 * BLOCKS)


@cache
def compile_kernels() -> None:
    problem = bcs.Problem(np.eye(4), np.ones(4))
    Variation(problem, (1, 2, 2), np.zeros(4), (1, 1, 1), None).advance(
        0.0, np.zeros(1), ThreadPoolExecutor(), 1
    )
    Chain(problem, (1, 2, 2), np.zeros(4), None, None, np.random.default_rng(0)).advance(1.0)
