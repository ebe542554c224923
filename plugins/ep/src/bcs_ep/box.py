"""Least squares within the box [0, 1], by accelerated projected gradient.

It assumes nothing about A, so it succeeds on sparse matrices that mislead message passing.
"""

import numpy as np

from bcs_ep.iteration import OVERHEAD, Data, Iteration
from bcs_ep.systems import Balanced

JITTER = 0.02  # on the start, so that equal columns part
EXACT = 1e-3  # a misfit below this share of one flipped bit's
STILL = 1e-9  # a gradient step, in root mean square
WINDOW, STALL = 100, 0.97  # a misfit that keeps this share over so many steps is noise


class Box(Iteration):
    """`p` holds the relaxed values, which are not probabilities."""

    name = "box"
    gives_probabilities = False

    def __init__(self, data: Data, system: Balanced, steps: int, start: np.ndarray | None, seed: int) -> None:
        super().__init__(data)
        self.system = system
        self.y = self.system.transform(data.y)
        pair = OVERHEAD + 2 * self.system.product_cost
        self.burst = int(np.clip(0.02 / pair, 1, 10))
        self.cost, self.limit = (self.burst + 1) * pair, steps // self.burst
        jitter = JITTER * np.random.default_rng(seed).standard_normal(self.n)
        self.p = self.ahead = (self.p if start is None else start) + jitter
        self.momentum = self.count = 0
        self.misfit, self.has_stalled = np.inf, False

    def step(self) -> None:
        system = self.system
        for _ in range(self.burst):
            descent = system.backward((self.y - system.forward(self.ahead)) / system.curvature)
            p = (self.ahead + descent).clip(0, 1)
            moved, pushed = p - self.p, p - self.ahead
            self.momentum = self.momentum + 1 if moved @ pushed > 0 else 0
            self.p, self.ahead = p, p + moved * (self.momentum / (self.momentum + 3))
        self.change = pushed @ pushed / self.n
        if self.data.density is None:
            self.density = self.p.mean()

        self.count += 1
        if self.count % (WINDOW // self.burst) == 0:
            before, self.misfit = self.misfit, np.sum((self.y - system.forward(self.p)) ** 2)
            self.has_stalled = self.misfit > STALL * before

        x = np.rint(self.p)
        residual = self.y - system.forward(x)
        if residual @ residual < EXACT * system.m / self.n:
            self.p, self.variance = x, 0.0

    @property
    def certain(self) -> bool:
        return self.variance == 0

    @property
    def converged(self) -> bool:
        return self.certain or self.has_stalled or self.change < STILL**2
