"""A component of each kind, as the manual of release 0.1.0 has them written. They must work unchanged."""

from dataclasses import dataclass

import numpy as np

import bcs


@dataclass
class Tabu:
    name = "tabu"
    reads: int = 10

    def sample(self, bqm, ctx):
        from dwave.samplers import TabuSampler

        return TabuSampler().sample(bqm, num_reads=self.reads, seed=ctx.seed, timeout=None, num_restarts=0)


@dataclass
class LeastSquares:
    name = "least_squares"
    max_n = 2_000
    tolerance: float = 1e-10

    def __post_init__(self):
        bcs.require_range("tolerance", self.tolerance, 0, 1)

    def solve(self, problem, ctx):
        from scipy.optimize import lsq_linear

        if problem.m == 0:
            return bcs.Solution(np.full(problem.n, problem.likely_density))
        found = lsq_linear(problem.sensing.dense, problem.y, (0, 1), "bvls", self.tolerance)
        return bcs.Solution(np.clip(found.x, 0, 1))


@dataclass
class Steps:
    name = "steps"

    def bid(self, problem):
        return bcs.Bid(0.0, 2.0)

    def search(self, problem, ctx):
        yield bcs.Step(0.001)
        solution = LeastSquares().solve(problem, ctx)
        solution.info["steps"] = 2
        yield bcs.Step(0.001, solution)


@dataclass
class Falling:
    name = "falling"
    strength: float = 0.2

    def select(self, problem):
        return self.strength * problem.sensing.scale * problem.alpha * (1 - 2 * problem.likely_density)


@dataclass
class Leaning:
    name = "leaning"
    density: float = 0.2

    def table(self):
        return [bcs.Outcome(0, 0.3, 1 - self.density), bcs.Outcome(1, 0.7, self.density)]


@dataclass
class Counting:
    name = "counting"
    bits: float = 4.0

    def critical_alpha(self, prior):
        return float(sum(p * np.log2(1 / p) for p in (prior.density, 1 - prior.density) if p > 0) / self.bits)


@dataclass
class Signs:
    name = "signs"
    n: int = 30
    alpha: float = 1.0

    def generate(self, prior, rng):
        A = rng.choice([-1.0, 1.0], (int(self.alpha * self.n), self.n))
        x = (rng.random(self.n) < prior.density).astype(float)
        return bcs.Instance(bcs.Problem(A, A @ x, density=prior.density, noise_std=0.0), x)


@bcs.hookimpl
def bcs_samplers():
    return [Tabu]


@bcs.hookimpl
def bcs_solvers():
    return [LeastSquares, Steps]


@bcs.hookimpl
def bcs_selectors():
    return [Falling]


@bcs.hookimpl
def bcs_priors():
    return [Leaning]


@bcs.hookimpl
def bcs_theories():
    return [Counting]


@bcs.hookimpl
def bcs_problems():
    return [Signs]
