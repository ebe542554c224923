"""What all forms of message passing share: a belief about each bit, and the learned density."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

import bcs
from bcs_ep.systems import Balanced

# A scalar for one problem, and an array for a batch. No union says that all are of the same kind.
PerProblem: TypeAlias = Any

OVERHEAD = 2.5e-5  # nominal seconds that Python spends on one step
CERTAIN = 0.01  # the sum of the bits' variances below which a belief names one vector
UNSURE = 0.03  # the mean of those variances above which a belief is far from doing so
STILL = 3e-5  # the squared change, over the variance, below which a belief has stopped moving
TINY = 1e-12
FEWEST_STEPS = 3  # after which a belief that was cut short may stand for the posterior
FARTHEST = 1e6  # the most that y or the noise counts for, in typical row norms
LOUD = 0.015  # a noise's variance, over a column's squared norm, that leaves no hidden vector to search for


@dataclass(frozen=True)
class Data:
    """One right-hand side, or one in each column of y, with what the user knows about them."""

    sensing: bcs.Sensing
    y: np.ndarray
    density: float | None
    noise_std: float | None
    unit: float = 1.0  # by which A, y and the noise were divided
    prior: bcs.Prior | None = None  # if it says more than a density, which is otherwise learned here

    @classmethod
    def of(cls, problem: bcs.Problem, y: np.ndarray) -> "Data":
        """With sizes at which no square overflows, even in single precision."""
        sensing, unit = problem.sensing, 1.0
        if not 1e-16 < sensing.scale < 1e16:
            unit = 2.0 ** round(np.log2(sensing.scale) / 2)
            sensing = sensing.shared("in its own units", lambda: bcs.Sensing(problem.A * (1 / unit)))
        most = FARTHEST * unit * sensing.scale**0.5
        noise_std = problem.noise_std and min(problem.noise_std, most) / unit
        is_used = not problem.is_density_only and problem.prior.offers(bcs.Prior.posterior)
        prior = problem.fitted_prior if is_used else None
        return cls(sensing, y.clip(-most, most) / unit, problem.density, noise_std, unit, prior)

    def noise_level(self, p: np.ndarray, learned_variance: PerProblem) -> np.ndarray:
        """The given `noise_std`, or an estimate: where the belief p is certain, its misfit is all noise."""
        if self.noise_std is not None:
            return np.full(p.shape[1:], self.unit * self.noise_std)
        residual = self.y - self.sensing.A @ np.rint(p)
        certain = dot(p, 1 - p) < CERTAIN
        variance = np.where(certain, dot(residual, residual) / self.sensing.m, learned_variance)
        return self.unit * np.sqrt(variance, dtype=float)


class Iteration(ABC):
    """`p` holds P(x = 1). For a batch it has a column, and each statistic an entry, for each problem."""

    name: str
    cost: float  # nominal seconds of a step
    setup_cost = prior_cost = 0.0
    gives_probabilities = is_linear = True
    steps_taken = 0
    patience = 1  # how many steps in a row must look converged
    change: PerProblem = np.inf  # the mean square of the last step

    def __init__(self, data: Data, dtype: type = np.float64) -> None:
        self.data, self.n = data, data.sensing.n
        self.limit = min(30 + self.n // 20, 300)  # the steps after which more are pointless
        guess = Balanced.of(data.sensing).guess_density(data.y)
        if data.density is None:
            self.density = np.clip(guess, 0.02, 0.98).astype(dtype)
        else:
            margin = 0.1 / (self.n + 1)
            self.density = np.full_like(guess, min(max(data.density, margin), 1 - margin), dtype)
        self.p = np.full((self.n, *guess.shape), self.density)
        self.variance = self.density * (1 - self.density)  # the mean over the bits
        if data.prior:
            self.prior_cost = 0 if data.prior.is_independent else 5e-4 + 2e-7 * self.n
            self.p = data.prior.posterior(np.full(self.n, 0.5), TINY)
            self.variance = dot(self.p, 1 - self.p) / self.n + TINY

    @abstractmethod
    def step(self) -> None: ...

    @property
    def noise_variance(self) -> PerProblem:
        """The part of the misfit that is put down to noise, in the units of y."""
        return 0.0

    @property
    def certain(self) -> PerProblem:
        return self.variance * self.n < CERTAIN

    @property
    def converged(self) -> PerProblem:
        return self.certain | (self.change < STILL * self.variance)

    @property
    def diverged(self) -> bool:
        return False

    @property
    def is_final(self) -> PerProblem:
        """Whether a converged belief leaves nothing to search for, if A is large and like a random matrix.

        A noise that had to be learned can be told from wrong bits only if those are few.
        """
        sensing, stated = self.data.sensing, self.data.noise_std
        noise = self.noise_variance if stated is None else stated**2
        is_loud = noise > LOUD * sensing.scale * sensing.m / self.n
        return is_loud & ((stated is not None) | (self.variance < UNSURE))

    def solution(
        self,
        p: np.ndarray,
        iterations: int,
        density: float,
        noise_std: float,
        is_posterior: bool,
        limit: str | None,
    ) -> bcs.Solution:
        density = density if self.data.density is None else self.data.density
        facts = {"stage": self.name, "iterations": iterations, "density": density}
        facts |= {"noise_std": noise_std} if self.is_linear else {}
        facts |= {"limit": limit} if limit else {}
        return bcs.Solution(p, info=facts, is_posterior=is_posterior and self.gives_probabilities)

    def denoise(self, r: np.ndarray, precision: PerProblem) -> None:
        """Update the belief from r, which is x in Gaussian noise, and the density from the belief."""
        prior = self.data.prior
        p = prior.posterior(r, precision) if prior else bcs.bernoulli_posterior(r, precision, self.density)
        moved = p - self.p
        self.p, self.change = p, dot(moved, moved) / self.n
        self.variance = dot(p, 1 - p) / self.n
        if self.data.density is None:
            self.density = (p.sum(axis=0) + 1) / (self.n + 2)


def dot(a: np.ndarray, b: np.ndarray) -> PerProblem:
    return a.dot(b) if a.ndim == 1 else np.einsum("ik,ik->k", a, b)
