"""A third-party channel for bcs: measurements of one bit each."""

from dataclasses import dataclass

import numpy as np

import bcs


@dataclass
class OneBit(bcs.Channel):
    """y = sign(A x + Gaussian noise)."""

    name = "one_bit"
    noise_std: float = 0.0

    def __post_init__(self) -> None:
        bcs.require_range("noise_std", self.noise_std, 0)

    def declines(self, y: np.ndarray) -> str | None:
        return None if np.isin(y, (-1, 1)).all() else "every reading must be -1 or 1"

    def draw(self, sums: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(rng.normal(sums, self.noise_std) >= 0, 1.0, -1.0)

    def log_likelihood(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        from scipy.special import log_ndtr

        if not self.noise_std:
            return np.where((sums >= 0) == (y > 0), 0.0, -np.inf)
        return log_ndtr(y * sums / self.noise_std)

    def posterior(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Optional: without it, bcs integrates the likelihood, which takes longer."""
        from scipy.special import erfcx

        width = np.sqrt(variance + self.noise_std**2)
        margin, step = y * mean / width, variance / width
        pull = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))
        return mean + y * step * pull, variance - step**2 * np.clip(pull * (margin + pull), 0, 1)


@bcs.hookimpl
def bcs_channels() -> list[type]:
    return [OneBit]
