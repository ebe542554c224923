"""Approximate message passing: two products a step, for matrices with independent entries."""

import numpy as np

from bcs_ep.iteration import OVERHEAD, TINY, Data, Iteration
from bcs_ep.systems import Balanced

SINGLE_PAYS = 50_000, 2**26  # entries of A between which a copy in single precision is worth having


class Amp(Iteration):
    """With `uneven`, it spends a pass over A on the norms of the columns, and does not take them as equal."""

    name = "amp"

    def __init__(self, data: Data, uneven: bool) -> None:
        super().__init__(data)
        self.system = Balanced.of(data.sensing)
        self.cost = OVERHEAD + 2 * self.system.product_cost + 5e-9 * self.n
        self.energies = self.system.column_energies if uneven else self.system.m / self.n
        self.y = self.system.transform(data.y)
        sensing = data.sensing
        self.rough = sensing.is_dense and SINGLE_PAYS[0] < sensing.m * sensing.n < SINGLE_PAYS[1]
        self.reaction = np.zeros_like(self.y)  # the Onsager term
        self.spread = self.least_spread = np.inf  # the residual's variance
        self.interference = self.variance  # the part of it that comes from the bits

    def step(self) -> None:
        system = self.system
        residual = self.y - system.forward(self.p, self.rough) + self.reaction
        self.spread = residual.dot(residual) / system.m + TINY
        self.least_spread = min(self.least_spread, self.spread)
        self.denoise(
            self.p + system.backward(residual, self.rough) / self.energies, self.energies / self.spread
        )
        self.interference = (self.p * self.energies).dot(1 - self.p) / system.m
        self.reaction = residual * (self.interference / self.spread)

    @property
    def diverged(self) -> bool:
        return self.spread > 3 * self.least_spread

    @property
    def is_final(self) -> bool:
        """The step that makes a belief certain takes the errors of the step before for noise."""
        return super().is_final and not (self.certain and self.data.noise_std is None)

    @property
    def noise_variance(self) -> float:
        return max(self.spread - self.interference, 0) / self.system.noise_unit
