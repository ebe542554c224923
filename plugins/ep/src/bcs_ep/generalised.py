"""Message passing through any channel, of which it needs only the posterior of each sum."""

import numpy as np

import bcs
from bcs_ep.ep import DAMPING, SHARPEST, Sites
from bcs_ep.iteration import OVERHEAD, TINY, Data, Iteration
from bcs_ep.systems import FLOP

LEAST_VARIANCE = 1e-6  # of a bit, so that no sum is ever taken to be known


class Generalised(Iteration):
    """`data` is of the linearised problem, which only gives the density to start from."""

    is_linear = False

    def __init__(self, data: Data, problem: bcs.Problem) -> None:
        super().__init__(data)
        self.sensing, self.channel, self.y = problem.sensing, problem.channel, problem.y
        self.least = LEAST_VARIANCE / self.n / self.sensing.row_weights**2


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
        variance = sensing.squared(self.p * (1 - self.p)) + self.least
        mean = sensing.A @ self.p - variance * self.score
        after, variance_after = self.channel.posterior(self.y, mean, variance)
        self.score += self.weight * ((after - mean) / variance - self.score)
        self.curvature += self.weight * ((1 - variance_after / variance) / variance - self.curvature)
        self.centre, self.weight = self.centre + self.weight * (self.p - self.centre), self.damping
        precision = np.maximum(sensing.squared(self.curvature, transposed=True), TINY)
        self.denoise(self.centre + sensing.A.T @ self.score / precision, precision)


class GeneralisedEp(Generalised):
    """A Gaussian site for each reading as well as for each bit, which suits small or structured matrices."""

    name = "gep"
    patience = 3

    def __init__(self, data: Data, problem: bcs.Problem) -> None:
        super().__init__(data, problem)
        self.cost, self.limit = self.cost_of(problem), 60
        self.sites = Sites(self.p)
        self.precisions, self.pulls = np.zeros(problem.m), np.zeros(problem.m)  # of the readings' sites
        self.centre, self.covariance = self.p, np.diag(self.sites.widths)

    @staticmethod
    def cost_of(problem: bcs.Problem) -> float:
        return 4 * OVERHEAD + FLOP * problem.n**2 * (4 * problem.m + 3 * problem.n) + 1e-7 * problem.m

    def step(self) -> None:
        A, sites = self.sensing.dense, self.sites
        variances = np.vecdot(A @ self.covariance, A) + self.least
        # The cavity: what all the other sites say about each sum.
        cavity = np.maximum(1 / variances - self.precisions, 1e-3 / variances)
        mean = (A @ self.centre / variances - self.pulls) / cavity
        after, variance_after = self.channel.posterior(self.y, mean, 1 / cavity)
        precisions = np.maximum(1 / np.maximum(variance_after, 1e-3 / cavity) - cavity, 0)
        self.precisions += DAMPING * (precisions - self.precisions)
        self.pulls += DAMPING * (after * (precisions + cavity) - mean * cavity - self.pulls)

        self._combine()
        variances = np.diag(self.covariance)
        precision = np.clip(1 / variances - 1 / sites.widths, TINY, SHARPEST)
        r = self.centre + (A.T @ (self.pulls - self.precisions * (A @ self.centre))) / precision
        self.denoise(r, precision)
        sites.refit(self.p, r, precision)
        self._combine()

    def _combine(self) -> None:
        A, sites = self.sensing.dense, self.sites
        self.covariance = np.linalg.inv(A.T * self.precisions @ A + np.diag(1 / sites.widths))
        self.centre = self.covariance @ (sites.means / sites.widths + self.pulls @ A)
