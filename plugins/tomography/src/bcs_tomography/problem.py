"""`problem=tomography`."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import bcs
from bcs_tomography.geometry import MAX_RAYS, MAX_SIZE, Geometry

SOURCE_DISTANCES = {"parallel": math.inf, "fan": 2.0}  # in widths of the picture


@dataclass
class Tomography(bcs.Source):
    """A picture from the prior, seen from evenly spaced angles. y holds lengths in pixels."""

    name = "tomography"
    pinned = ("size", "views", "range", "noise_std", "geometry")
    size: int = 32
    views: int = 12
    range: float = 180.0  # degrees; the views are range / views apart
    noise_std: float = 0.0
    geometry: str = "parallel"

    def __post_init__(self) -> None:
        bcs.require_range("problem.size", self.size, 1, MAX_SIZE)
        bcs.require_range("problem.range", self.range, 0, 360)
        bcs.require_range("problem.noise_std", self.noise_std, 0)
        if self.geometry not in SOURCE_DISTANCES:
            raise bcs.InputError(f"problem.geometry must be parallel or fan, not '{self.geometry}'")
        # The detector is wide enough for the corners, and its bins line up with the columns.
        reach = math.sqrt(0.5 / (1 - 0.5 / SOURCE_DISTANCES[self.geometry] ** 2))
        self.bins = self.size + 2 * math.ceil(self.size * (reach - 0.5))
        bcs.require_range("problem.views", self.views, 1, MAX_RAYS // self.bins)
        self.n = self.size**2
        self.alpha = self.views * self.bins / self.n

    @cached_property
    def layout(self) -> Geometry:
        angles = np.linspace(0, self.range, self.views, endpoint=False)
        distance = SOURCE_DISTANCES[self.geometry] * self.size
        return Geometry(angles, self.bins, self.size, source_distance=distance)

    def generate(self, prior: bcs.Prior, rng: np.random.Generator) -> bcs.Instance:
        A, channel, shape = self.layout.sensing(), bcs.GaussianNoise(self.noise_std), (self.size, self.size)
        signal = prior.draw(self.size**2, rng)
        problem = bcs.Problem(A, channel.draw(A @ signal, rng), prior=prior, channel=channel)
        return bcs.Instance(problem, signal, shape)
