"""Message passing through any channel, of which it needs only the posterior of each sum."""

import numpy as np

import bcs
from bcs_ep.ep import DAMPING, SHARPEST, Sites
from bcs_ep.iteration import OVERHEAD, TINY, Data, Iteration
from bcs_ep.systems import Whitened

LEAST_VARIANCE = 1e-6  # of a bit, so that no sum is ever taken to be known


class Generalised(Iteration):
    """`data` is of the linearised problem, which only gives the density to start from."""

    is_linear = False

    def __init__(self, data: Data, problem: bcs.Problem) -> None:
        super().__init__(data)
        self.sensing, self.channel, self.y = problem.sensing, problem.channel, problem.y


class Gamp(Generalised):
    """Four products a step, for matrices with independent entries of mean 0."""

    name = "gamp"
    patience = 2
    damping = 0.7

    def __init__(self, data: Data, problem: bcs.Problem) -> None:
        super().__init__(data, problem)
        self.cost, self.limit = 3 * OVERHEAD + 4 * self.sensing.product_cost + 1e-7 * problem.m, 200
        self.score, self.curvature, self.centre = np.zeros(problem.m), np.zeros(problem.m), self.p
        self.weight = 1.0  # of the newest messages; the first ones are all there is

    def step(self) -> None:
        sensing = self.sensing
        variance = sensing.squared(self.p * (1 - self.p)) + LEAST_VARIANCE / self.n / sensing.row_weights**2
        mean = sensing.A @ self.p - variance * self.score
        after, variance_after = self.channel.posterior(self.y, mean, variance)
        self.score += self.weight * ((after - mean) / variance - self.score)
        self.curvature += self.weight * ((1 - variance_after / variance) / variance - self.curvature)
        self.centre, self.weight = self.centre + self.weight * (self.p - self.centre), self.damping
        precision = np.maximum(sensing.squared(self.curvature, transposed=True), TINY)
        self.denoise(self.centre + sensing.A.T @ self.score / precision, precision)


class GeneralisedVamp(Generalised):
    """Gaussian sites stand in for the readings as well as for the bits. It suits any singular values."""

    name = "gvamp"
    patience = 3

    def __init__(self, data: Data, problem: bcs.Problem, ctx: bcs.Context) -> None:
        super().__init__(data, problem)
        self.svd = self.sensing.svd(unit_rows=True, ctx=ctx)  # all that follows is for rows of unit norm
        self.setup_cost = Whitened.cost(self.sensing)
        self.cost, self.limit = 4 * OVERHEAD + 9 * self.sensing.product_cost + 1e-7 * problem.m, 100
        self.sites = Sites(self.p, self.variance)
        self.precision, self.pulls = 0.0, np.zeros(problem.m)  # of the readings' sites

    def step(self) -> None:
        weights, sites, strengths = self.svd.weights, self.sites, self.svd.values**2
        centre, spreads = self._combine()
        variance = strengths @ spreads / len(weights) + LEAST_VARIANCE / self.n
        # The cavity: what all the other sites say about each sum.
        cavity = max(1 / variance - self.precision, 1e-3 / variance)
        mean = (self.sensing.A @ centre * weights / variance - self.pulls) / cavity
        after, variances = self.channel.posterior(self.y, mean / weights, 1 / cavity / weights**2)
        precision = max(1 / max(np.mean(variances * weights**2), 1e-3 / cavity) - cavity, 0)
        self.precision += DAMPING * (precision - self.precision)
        self.pulls += DAMPING * (after * weights * (precision + cavity) - mean * cavity - self.pulls)

        centre, spreads = self._combine()
        variance = (spreads.sum() + (self.n - len(spreads)) * sites.widths) / self.n
        precision = min(max(1 / variance - 1 / sites.widths, TINY), SHARPEST)
        r = centre + (centre - sites.means) / sites.widths / precision
        self.denoise(r, precision)
        sites.refit(self.p, self.variance, r, precision)

    def _combine(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean of x under all sites, and its variance along each right singular vector."""
        A, (_, values, right, weights), means = self.sensing.A, self.svd, self.sites.means
        spreads = 1 / (1 / self.sites.widths + self.precision * values**2)
        pull = A.T @ (weights * (self.pulls - self.precision * weights * (A @ means)))
        return means + (right @ pull * spreads) @ right, spreads
