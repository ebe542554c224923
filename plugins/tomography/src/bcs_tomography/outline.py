"""What the edges of the shadow say about the sample's outline."""

from dataclasses import dataclass

import numpy as np

import bcs
from bcs_tomography.geometry import Geometry
from bcs_tomography.scan import Scan


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float

    def chords(self, geometry: Geometry) -> np.ndarray:
        """The length of each ray within the circle."""
        p, q, r = geometry.lines()
        return 2 * np.sqrt(np.maximum(self.radius**2 - (p * self.x + q * self.y - r) ** 2, 0))

    def cover(self, geometry: Geometry) -> np.ndarray:
        """The share of each pixel within the circle."""
        x, y = geometry.points
        return np.clip(0.5 + (self.radius - np.hypot(x - self.x, y - self.y)) / geometry.pixel, 0, 1)


def _edges(scan: Scan, geometry: Geometry) -> np.ndarray:
    """The ends of each view's shadow. At a round edge, the square of a chord rises in a straight line."""
    edges, count = np.empty((len(scan.angles), 2)), max(2, scan.bins // 100)
    blurred = int(scan.bins >= 256)  # a fine detector smears the outermost bin
    for view, (values, shadow) in enumerate(zip(scan.absorption, scan.shadow, strict=True)):
        inside = np.flatnonzero(shadow)
        for end, (near, outwards) in enumerate([(inside, -1), (inside[::-1], 1)]):
            used = near[blurred : blurred + count]
            slope, height = np.polyfit(used - near[0], values[used] ** 2, 1)
            step = np.clip(-height / slope, -2, 2) if slope * outwards < 0 else outwards / 2
            edges[view, end] = geometry.offsets[near[0]] + step
    return edges


def fit_circle(scan: Scan, geometry: Geometry) -> Circle:
    """The circle that the rays at the shadow's edges touch."""
    if scan.shadow.sum(axis=1).min() < 6 or scan.absorption[:, [0, -1]].max() > 0.4 * scan.absorption.max():
        raise bcs.InputError(
            "a round sample must lie within the detector, and cast a clear shadow in every view"
        )
    p, q, r = geometry.lines(_edges(scan, geometry))
    tangents = np.stack([p, q, np.broadcast_to([-1.0, 1.0], p.shape)], axis=-1).reshape(-1, 3)
    fit = np.linalg.lstsq(tangents, r.ravel())[0]
    error = float(np.sqrt(np.mean((tangents @ fit - r.ravel()) ** 2)))
    if error > 1 + 0.02 * fit[2]:
        raise bcs.InputError(
            f"the sample is not round: the edges of its shadow miss the best circle by {error:.1f} bins. "
            "If it is round, check the angles and the centre of rotation"
        )
    return Circle(*map(float, fit))


def hull(scan: Scan, geometry: Geometry) -> np.ndarray:
    """The pixels that lie within the shadow in every view."""
    inside, (x, y) = np.ones((geometry.size, geometry.size), bool), geometry.points
    first, last = scan.shadow.argmax(axis=1), scan.bins - 1 - scan.shadow[:, ::-1].argmax(axis=1)
    p, q, r = geometry.lines(np.column_stack([geometry.offsets[first] - 0.5, geometry.offsets[last] + 0.5]))
    for view in range(0, len(p), 1 + len(p) // 60):
        inside &= p[view, 0] * x + q[view, 0] * y >= r[view, 0]
        inside &= p[view, 1] * x + q[view, 1] * y <= r[view, 1]
    return inside
