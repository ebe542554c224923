"""Expectation propagation: a variance for each bit, which suits small or structured matrices."""

import numpy as np

from bcs_ep.iteration import OVERHEAD, TINY, Data, Iteration, PerProblem
from bcs_ep.systems import FLOP, Whitened

DAMPING = 0.6
NARROWEST, WIDEST = 1e-9, 5.0  # the variances that a site may have
SHARPEST = 100.0  # the precision that a cavity may have, well below that of a settled site


class Sites:
    """Each bit's prior is stood in for by a Gaussian, its site, fitted to what all the others say."""

    def __init__(self, p: np.ndarray, variances: PerProblem) -> None:
        self.means, self.widths = p, variances + NARROWEST

    def refit(self, p: np.ndarray, variances: PerProblem, r: np.ndarray, precision: PerProblem) -> None:
        """So that each site, with its cavity of mean r, has the moments of the belief."""
        widths = 1 / np.maximum(1 / (variances + NARROWEST) - precision, 1 / WIDEST)
        means = p + widths * precision * (p - r)
        self.means = self.means + DAMPING * (means - self.means)
        self.widths = self.widths + DAMPING * (widths - self.widths)


class Ep(Iteration):
    name = "ep"
    patience = 3

    def __init__(self, data: Data) -> None:
        super().__init__(data)
        self.system = Whitened.of(data.sensing)
        self.cost = 2 * OVERHEAD + FLOP * self.system.m**2 * (3 * self.n + 4 * self.system.m)
        self.limit = 50
        self.y = self.system.transform(data.y)
        self.sites = Sites(self.p, self.p * (1 - self.p))
        self.noise = self.least_noise = (data.noise_std or 0) ** 2 * self.system.noise_unit

    def step(self) -> None:
        B, shape, sites = self.system.B, self.system.noise_covariance, self.sites
        scaled = B * np.sqrt(sites.widths)
        covariance = scaled @ scaled.T + self.noise * shape
        covariance.flat[:: len(B) + 1] += 1e-14 * covariance.trace()  # a few rows' noise may dwarf the rest
        inverse = np.linalg.inv(covariance)
        pull = inverse @ (self.y - B @ sites.means)
        stiffness = np.einsum("ki,ki->i", B, inverse @ B) + TINY
        # The cavity: what the measurements and the other sites say about each bit.
        r = sites.means + (pull @ B) / stiffness
        precision = stiffness / np.maximum(1 - stiffness * sites.widths, stiffness / SHARPEST)
        self.denoise(r, precision)
        sites.refit(self.p, self.p * (1 - self.p), r, precision)

        # A step of Fisher scoring. Even a known noise may rise: it softens sites that are sure and wrong.
        seen = inverse @ shape
        score = pull @ shape @ pull - seen.trace()
        self.noise = max(self.noise + DAMPING * score / np.sum(seen * seen.T), self.least_noise)

    @property
    def noise_variance(self) -> float:
        return self.noise / self.system.noise_unit
