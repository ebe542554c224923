"""What all forms of message passing share: a belief about each bit, and the learned density."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

import bcs
from bcs_ep.systems import Balanced

OVERHEAD = 2.5e-5  # nominal seconds that Python spends on one step
CERTAIN = 0.01  # the sum of the bits' variances below which a belief names one vector
STILL = 3e-5  # the squared change, over the variance, below which a belief has stopped moving
TINY = 1e-12


@dataclass(frozen=True)
class Data:
    """One right-hand side, or one in each column of y, with what the user knows about them."""

    sensing: bcs.Sensing
    y: np.ndarray
    density: float | None
    noise_std: float | None

    def noise_level(self, p: np.ndarray, learned_variance: Any) -> np.ndarray:
        """The given `noise_std`, or an estimate: where the belief p is certain, its misfit is all noise."""
        if self.noise_std is not None:
            return np.full(p.shape[1:], float(self.noise_std))
        residual = self.y - self.sensing.A @ np.rint(p)
        certain = dot(p, 1 - p) < CERTAIN
        return np.sqrt(np.where(certain, dot(residual, residual) / self.sensing.m, learned_variance))


class Iteration(ABC):
    """`p` holds P(x = 1). For a batch it has a column, and each statistic an entry, for each problem."""

    name: str
    cost: float  # nominal seconds of a step
    setup_cost = 0.0
    gives_probabilities = True
    patience = 1  # how many steps in a row must look converged
    change: Any = np.inf  # the mean square of the last step

    def __init__(self, data: Data, dtype: type = np.float64) -> None:
        self.data, self.n = data, data.sensing.n
        self.limit = min(30 + self.n // 20, 300)  # the steps after which more are pointless
        guess = Balanced.of(data.sensing).guess_density(data.y)
        if data.density is None:
            self.density = np.clip(guess, 0.02, 0.98).astype(dtype)
        else:
            margin = 0.1 / (self.n + 1)
            self.density = np.full_like(guess, np.clip(data.density, margin, 1 - margin), dtype)
        self.p = np.full((self.n, *guess.shape), self.density)
        self.variance = self.density * (1 - self.density)  # the mean over the bits

    @abstractmethod
    def step(self) -> None: ...

    @property
    def noise_variance(self) -> Any:
        """The part of the misfit that is put down to noise, in the units of y."""
        return 0.0

    @property
    def certain(self) -> Any:
        return self.variance * self.n < CERTAIN

    @property
    def converged(self) -> Any:
        return self.certain | (self.change < STILL * self.variance)

    @property
    def diverged(self) -> bool:
        return False

    def solution(self, p: np.ndarray, iterations: int, density: float, noise_std: float) -> bcs.Solution:
        density = density if self.data.density is None else self.data.density
        facts = {"stage": self.name, "iterations": iterations, "density": density, "noise_std": noise_std}
        return bcs.Solution(p, info=facts, is_posterior=self.gives_probabilities)

    def denoise(self, r: np.ndarray, precision: Any) -> None:
        """Update the belief from r, which is x in Gaussian noise, and the density from the belief."""
        p = bcs.bernoulli_posterior(r, precision, self.density)
        moved = p - self.p
        self.p, self.change = p, dot(moved, moved) / self.n
        self.variance = dot(p, 1 - p) / self.n
        if self.data.density is None:
            self.density = (p.sum(axis=0) + 1) / (self.n + 2)


def dot(a: np.ndarray, b: np.ndarray) -> Any:
    return a @ b if a.ndim == 1 else np.einsum("ik,ik->k", a, b)
