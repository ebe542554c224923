"""Total variation over the box [0, 1], by the primal-dual hybrid gradient method."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import pairwise

import numpy as np

import bcs
from bcs_spatial import kernels
from bcs_spatial.system import Scaled

STEP = 0.07  # of the pixels; the dual steps follow from it
DATA_SHARE = 0.4  # of the stable step that goes to the data, and not to the differences
LEAST_THREADED = 2**18  # pixels


class Variation:
    """Minimises |A x - y|^2 / 2 + weight (TV(x) - push |x - 1/2|^2 / 2 - fields . x)."""

    def __init__(
        self,
        problem: bcs.Problem,
        shape: tuple[int, int, int],
        start: np.ndarray,
        axis_weights: Sequence[float],
        fields: np.ndarray | None,
    ) -> None:
        self.system = system = Scaled.of(problem.sensing)
        self.y = system.transform((problem.y / system.unit).clip(-1e9, 1e9))
        self.pixels = np.array(start, np.float32).reshape(shape)
        self.ahead, self.slopes = self.pixels.copy(), np.zeros((3, *shape), np.float32)
        self.pulls, self.fields = np.zeros(problem.m, np.float32), fields
        self.axis_weights = (np.array(axis_weights) * (np.array(shape) > 1)).astype(np.float32)
        self.rates = self.axis_weights * np.float32(
            (1 - DATA_SHARE) / (4 * STEP * sum(self.axis_weights**2) or 1)
        )
        self.effort = 3e-5 + 3e-9 * problem.n + 1.5 * problem.sensing.product_cost  # of one iteration

    @property
    def x(self) -> np.ndarray:
        return self.pixels.ravel().astype(float)

    def advance(self, weight: float, pushes: np.ndarray, pool: Executor, threads: int) -> None:
        """An iteration for each push."""
        system, rate = self.system, np.float32(DATA_SHARE / STEP)
        softness = min(weight / system.unit / system.unit, 1e20)
        leak = (1 / (1 + rate * softness * system.weights.astype(float) ** 2)).astype(np.float32)
        parts = threads if self.pixels.size >= LEAST_THREADED else 1
        spans = list(pairwise(np.linspace(0, self.pixels[..., 0].size, parts + 1).astype(int).tolist()))

        def on_all_lines(kernel: Callable[..., None], *arguments: object) -> None:
            list((pool.map if parts > 1 else map)(lambda span: kernel(*arguments, *span), spans))

        for push in pushes.tolist():
            on_all_lines(kernels.raise_slopes, self.ahead, self.slopes, self.rates)
            self.pulls = (self.pulls + rate * (system.forward(self.ahead.ravel()) - self.y)) * leak
            pull = system.backward(self.pulls)
            if self.fields is not None:
                pull -= self.fields
            picture = self.pixels, self.ahead, self.slopes, pull.reshape(self.pixels.shape)
            on_all_lines(kernels.lower_pixels, *picture, self.axis_weights, STEP, push)
