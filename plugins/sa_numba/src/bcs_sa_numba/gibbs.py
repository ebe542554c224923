"""The solver that samples the posterior: when it joins `auto`, and how long it runs."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

import bcs
from bcs_sa_numba.likelihood import Likelihood, can_rotate, is_sparse_enough
from bcs_sa_numba.marginals import Marginals

if TYPE_CHECKING:
    from bcs_sa_numba.tempering import Ladders

STEP = 0.005  # nominal seconds
FIRST_STAGE, LONGEST_STAGE = 12, 60  # rounds
LOUD = 0.1  # a noise's deviation, over a column's norm
NEAR = 0.06  # the share of the bits in which vectors of one basin may differ


@dataclass
class Gibbs(bcs.Solver):
    """Samples the posterior by parallel tempering, and gives each bit its probability."""

    name = "gibbs"
    max_n = 10_000
    seconds: float = 0.2  # the nominal seconds after which chains that still disagree are stopped

    def __post_init__(self) -> None:
        bcs.require_range("solver.seconds", self.seconds, 0)

    def declines(self, problem: bcs.Problem) -> str | None:
        if can_rotate(problem.sensing) or is_sparse_enough(problem.sensing):
            return None
        return "A is too large, unless it is sparse"

    def warm_up(self) -> None:
        from bcs_sa_numba.tempering import compile_kernel

        compile_kernel()

    def uses(self, prior: bcs.Prior) -> bool:
        return prior.is_independent

    def bid(self, problem: bcs.Problem) -> bcs.Bid | None:
        if problem.is_whole or not (problem.is_density_only or self.uses(problem.fitted_prior)):
            return None
        delay = 0.005 + 4e-7 * problem.n * min(problem.m, problem.n, 200)
        if (problem.noise_std or 0) > LOUD * (problem.sensing.scale * problem.alpha) ** 0.5:
            return bcs.Bid(delay / 8, 8, gives_posterior=True)
        # Slight noise may leave a hidden vector for the other members to find.
        return bcs.Bid(0.1 + delay, gives_posterior=True)

    def search(self, problem: bcs.Problem, ctx: bcs.Context) -> Iterator[bcs.Step]:
        from bcs_sa_numba.tempering import Ladders

        if not problem.sensing.row_norms.any():
            prior = np.full(problem.n, 0.5 if problem.density is None else float(problem.density))
            prior = prior if problem.default_model is None else problem.fitted_prior.posterior(prior, 0)
            yield bcs.Step(0, bcs.Solution(prior, is_posterior=True, is_settled=True))
            return
        likelihood = Likelihood(problem)
        ladders = Ladders(likelihood, np.random.default_rng(ctx.seed))
        rounds = max(self.seconds * ctx.patience / ladders.effort, 6 * FIRST_STAGE * ctx.patience**0.25)
        for step in _Run(ladders, problem, ctx, rounds).steps():
            yield replace(step, is_sampling=True)


class _Run:
    """Cools the chains, then samples in stages of growing length, with an answer after each."""

    def __init__(self, ladders: "Ladders", problem: bcs.Problem, ctx: bcs.Context, most: float) -> None:
        self.ladders, self.likelihood, self.problem, self.ctx = ladders, ladders.likelihood, problem, ctx
        self.rounds, self.most = 0, most
        self.best, self.best_weight = np.zeros(problem.n), -np.inf
        self.to_beat = self.likelihood.forecast.log_evidence
        self.elsewhere: np.ndarray | None = None  # the probabilities before the chains took up a lead

    def steps(self) -> Iterator[bcs.Step]:
        yield from self._sample(np.geomspace(1, 0.15, 2 * FIRST_STAGE))
        stages: list[np.ndarray] = []
        length, has_lead = FIRST_STAGE, False
        while True:
            if has_lead:
                self.ladders.restart_from(self.best)
                stages, length, self.to_beat = [], FIRST_STAGE, self.best_weight + 3
                yield from self._sample(np.zeros(FIRST_STAGE))
            stages.append((yield from self._sample(np.zeros(length))))
            length = min(length * 3 // 2, LONGEST_STAGE)
            marginals = Marginals(np.mean(stages[len(stages) // 3 :], axis=0))
            self._consider(marginals.by_rung[:, :1] > 0.5)
            if self.ctx.start is not None:
                self._consider(self.ctx.start[:, None] > 0.5)
            has_lead = self.rounds < 2 * self.most and self._has_a_lead(marginals)
            is_settled = marginals.are_settled and len(stages) > 2 and not has_lead
            yield bcs.Step(0, bcs.Solution(self.best, info={"rounds": self.rounds}))
            if has_lead:
                self.elsewhere = marginals.probabilities if self.elsewhere is None else self.elsewhere
                continue
            yield bcs.Step(0, self._answer(marginals, is_settled))
            if is_settled or self.rounds >= self.most:
                return

    def _sample(self, warmths: np.ndarray) -> Generator[bcs.Step, None, np.ndarray]:
        """A round at each warmth. It returns the mean probabilities."""
        total, owed = np.float32(0), 0.0
        for warmth in warmths:
            total = total + self.ladders.advance(warmth)
            self.rounds += 1
            if (owed := owed + self.ladders.effort) > STEP:
                yield bcs.Step(owed)
                owed = 0.0
        yield bcs.Step(owed)
        self._consider(self.ladders.states)
        return np.asarray(total / len(warmths))

    def _consider(self, states: np.ndarray) -> None:
        weights = self.likelihood.log_weights(states.astype(float))
        if weights.max() > self.best_weight:
            self.best, self.best_weight = states[:, weights.argmax()].astype(float), weights.max()

    def _has_a_lead(self, marginals: Marginals) -> bool:
        """Whether all chains should start again from the best vector, which they would take long to find.

        It must outweigh all that chance would offer, and stand out from what the other chains have reached.
        Early on, they may only be slower to reach its like.
        """
        if self.best_weight < self.to_beat:
            return False
        states = self.ladders.coldest
        weights = self.likelihood.log_weights(states)
        rivals = weights[np.abs(states - self.best[:, None]).sum(axis=0) > NEAR * len(states) + 1]
        if not len(rivals):
            return not marginals.are_settled and bool(self.best_weight > weights.min() + 10)
        caution = 1 if self.rounds > 0.6 * self.most else 6
        return bool(self.best_weight > rivals.max() + caution * (2 + rivals.std()))

    def _probabilities(self, marginals: Marginals) -> np.ndarray:
        """Chains that took up a lead stay near it, so the chance that it is a fluke is added back."""
        if self.elsewhere is None:
            return marginals.probabilities
        fluke = 1 / (1 + 2 * np.exp(min(self.best_weight - self.likelihood.forecast.log_evidence, 50)))
        return np.clip((1 - fluke) * marginals.probabilities + fluke * self.elsewhere, 0, 1)

    def _answer(self, marginals: Marginals, is_settled: bool) -> bcs.Solution:
        likelihood, problem = self.likelihood, self.problem
        density, noise = self.ladders.typical_density_and_noise
        density = density if likelihood.chances is None else float(likelihood.chances.mean())
        misfit = np.median(np.sum(likelihood.residuals(self.ladders.coldest) ** 2, axis=0))
        is_explained = misfit + likelihood.spare_misfit <= noise * problem.tolerance**2
        return bcs.Solution(
            self._probabilities(marginals),
            info={
                "rounds": self.rounds,
                "disagreement": round(float(marginals.disagreement[0]), 3),
                "density": density if problem.density is None else problem.density,
                "noise_std": noise**0.5 * likelihood.equations.unit,
            },
            is_posterior=True,
            is_settled=bool(is_settled and is_explained and likelihood.is_surely_noisy),
        )
