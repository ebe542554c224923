"""A channel and a prior as a third party would write them: plain dataclasses, with only what they need."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import log_ndtr, logsumexp


@dataclass
class Sign:
    __module__ = "__main__"  # this file's own imports are not light
    name = "sign"
    noise_std: float = 0.05

    def draw(self, sums, rng):
        return np.sign(rng.normal(sums, self.noise_std))

    def log_likelihood(self, y, sums):
        return log_ndtr(y * sums / self.noise_std)


@dataclass
class Twins:
    """Bits come in pairs that nearly always agree."""

    __module__ = "__main__"
    name = "twins"
    density = 0.5
    coupling: float = 6.0

    def draw(self, n, rng):
        x = rng.integers(2, size=n).astype(float)
        differs = rng.random(n // 2) < 1 / (1 + np.exp(self.coupling))
        x[1::2] = np.abs(x[: n - 1 : 2] - differs)
        return x

    def log_probability(self, x):
        return -self.coupling * np.abs(x[..., :-1:2] - x[..., 1::2]).sum(axis=-1)

    def posterior(self, r, precision):
        fields = (r - 0.5) * precision
        other = np.append(fields, 0)[np.arange(len(r)) ^ 1]
        told = logsumexp([other, 0 * other - self.coupling], 0) - logsumexp(
            [other - self.coupling, 0 * other], 0
        )
        return 0.5 + 0.5 * np.tanh((fields + told) / 2)

    def qubo_terms(self, n):
        terms = np.zeros((n, n))
        terms[: n // 2 * 2, : n // 2 * 2] = np.kron(np.eye(n // 2), [[1, -1], [-1, 1]])
        return self.coupling * terms


@pytest.fixture
def sign():
    return Sign


@pytest.fixture
def twins():
    return Twins
