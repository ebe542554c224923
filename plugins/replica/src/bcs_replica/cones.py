"""Thresholds of convex recovery: the statistical dimension of the descent cone, per unknown."""

import math

import numpy as np
from numpy.typing import ArrayLike

FAR = 40.0  # the normal tail beyond this underflows


def normal_pdf(t: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * t * t) / math.sqrt(2 * math.pi)


def threshold(shares: ArrayLike, slopes: ArrayLike) -> float:
    """The minimum over t >= 0 of sum(share G(slope t)), where G(t) = E max(g - t, 0)^2 for a normal g.

    Each term is a direction in which some unknowns can leave the truth, and the objective's slope along it.
    """
    rates = np.asarray(slopes) / np.abs(slopes).max()
    terms = list(zip(np.asarray(shares, dtype=float).tolist(), rates.tolist(), strict=True))
    # The sum is convex, so bisect on its derivative. Without SciPy, a hint or a summary loads no library.
    low, high = 0.0, FAR
    for _ in range(40):
        middle = (low + high) / 2
        falling = sum(share * rate * _excess(rate * middle)[0] for share, rate in terms) > 0
        low, high = (middle, high) if falling else (low, middle)
    return max(0.0, sum(share * _excess(rate * low)[1] for share, rate in terms))


def _excess(t: float) -> tuple[float, float]:
    """The mean and the mean square of max(g - t, 0)."""
    tail, pdf = math.erfc(t / math.sqrt(2)) / 2, math.exp(-t * t / 2) / math.sqrt(2 * math.pi)
    return pdf - t * tail, (1 + t * t) * tail - t * pdf
