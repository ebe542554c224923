"""Vector approximate message passing: one variance for all bits, and any singular values."""

from abc import abstractmethod

import numpy as np

from bcs_ep.iteration import OVERHEAD, TINY, Data, Iteration, PerProblem, dot
from bcs_ep.systems import Balanced, Whitened, by_row

DAMPING = 0.9
INNER_STEPS = 6


class Vamp(Iteration):
    """It alternates the denoiser with a linear estimate, each passing on only what the other lacks."""

    name = "vamp"
    patience = 2

    def __init__(self, data: Data, dtype: type = np.float64) -> None:
        super().__init__(data, dtype)
        self.guess, self.error = self.p, self.variance  # the denoiser's message, and its variance

    @abstractmethod
    def correct(self) -> tuple[np.ndarray, PerProblem]:
        """F (x - guess) plus noise, from the residual, and the mean of the diagonal of that filter F."""

    def step(self) -> None:
        correction, gain = self.correct()
        correction /= gain
        power = dot(correction, correction) / self.n
        spread = power - np.minimum(self.error, power * np.minimum(gain, 0.99)) + TINY
        r = self.guess + correction
        self.denoise(r, 1 / spread)
        slope = np.minimum(self.variance / spread, 0.9)
        self.guess = (1 - DAMPING) * self.guess + (self.p - slope * r) * (DAMPING / (1 - slope))
        self.error = self.variance / (1 - slope) + TINY


class WhitenedVamp(Vamp):
    """The linear estimate is exact, from a factorisation. It takes a batch."""

    def __init__(self, data: Data, dtype: type = np.float64) -> None:
        super().__init__(data, dtype)
        self.system = Whitened.of(data.sensing, dtype)
        self.setup_cost = Whitened.cost(data.sensing)
        self.cost = 2 * OVERHEAD + 2e-10 * self.system.B.size
        self.y = self.system.transform(data.y)
        self.noise = np.full_like(self.density, (data.noise_std or 0) ** 2 * self.system.noise_unit)

    def correct(self) -> tuple[np.ndarray, PerProblem]:
        B, gains = self.system.B, self.system.noise_gains
        residual = self.y - B @ self.guess
        trust = self.error / (self.error + by_row(gains, residual) * self.noise)
        if self.data.noise_std is None:
            # A step of Fisher scoring: each residual has the variance error + gain * noise.
            weights = trust * trust
            excess = gains @ (weights * (residual * residual - self.error))
            self.noise = np.maximum(excess / (gains**2 @ weights + TINY**2), 0)
        return B.T @ (residual * trust), trust.sum(axis=0) / self.n

    def keep(self, columns: np.ndarray) -> None:
        """Drop all other problems of a batch."""
        self.p, self.guess, self.y = (each.compress(columns, axis=1) for each in (self.p, self.guess, self.y))
        self.density, self.variance = self.density[columns], self.variance[columns]
        self.error, self.noise = self.error[columns], self.noise[columns]

    @property
    def noise_variance(self) -> PerProblem:
        return self.noise / self.system.noise_unit


class MatrixFreeVamp(Vamp):
    """The linear estimate is a few steps of least squares, of which orthogonal rows need only one."""

    def __init__(self, data: Data) -> None:
        from scipy.sparse.linalg import LinearOperator

        super().__init__(data)
        self.system = system = Balanced.of(data.sensing)
        self.operator = LinearOperator((system.m, self.n), system.forward, system.backward, dtype=float)
        self.y = system.transform(data.y)
        self.gain, steps = data.sensing.shared("lsqr gain", self._probe)
        self.cost = (2 * steps + 2) * (OVERHEAD + system.product_cost)
        self.noise = 0.0

    def correct(self) -> tuple[np.ndarray, PerProblem]:
        residual = self.y - self.system.forward(self.guess)
        self.noise = max(residual @ residual / self.system.m - self.error, 0)
        return self._invert(residual)[0], self.gain

    @property
    def noise_variance(self) -> float:
        return self.noise / self.system.noise_unit

    def _invert(self, residual: np.ndarray) -> tuple[np.ndarray, int]:
        from scipy.sparse.linalg import lsqr

        x, _, steps, *_ = lsqr(self.operator, residual, atol=0, btol=0.03, iter_lim=INNER_STEPS)
        return x, steps

    def _probe(self) -> tuple[float, int]:
        probe = np.random.default_rng(0).choice([-1.0, 1.0], self.n)
        seen, steps = self._invert(self.system.forward(probe))
        return max(probe @ seen / self.n, TINY), steps
