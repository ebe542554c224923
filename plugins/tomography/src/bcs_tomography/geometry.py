"""Where the rays of a scan run, and the operator A that sums a picture along them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

import bcs

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

MAX_SIZE = 4096
MAX_RAYS = 2**24
MOST_STORED = 20_000_000  # entries up to which `sensing` stores A


@dataclass(frozen=True, eq=False)
class Geometry:
    """A square picture under parallel rays, or under a fan with a flat detector.

    With X to the right and Y upwards from the axis of rotation, the view at angle a has u = X cos a + Y sin a
    and v = Y cos a - X sin a. A point falls on the detector at u / (1 + v / source_distance). All lengths are
    in one unit, and measured at the axis. A has a row for each bin of each view, and holds lengths in pixels.
    """

    angles: np.ndarray  # in degrees
    bins: int
    size: int
    pixel: float = 1.0  # the width of a pixel
    spacing: float = 1.0  # the width of a bin
    source_distance: float = math.inf
    centre: float | None = None  # the bin behind the axis, counted from 0; by default the middle
    shift: float = 0.0  # how far the axis lies to the right of the picture's middle, and below it

    def __post_init__(self) -> None:
        bcs.require_range("size", self.size, 1, MAX_SIZE)
        bcs.require_range("the number of rays", len(self.angles) * self.bins, 1, MAX_RAYS)
        if not (0 < self.pixel < math.inf and 0 < self.spacing < math.inf):
            raise bcs.InputError("the widths of a pixel and of a bin must be above 0")
        if not np.isfinite(self.offsets).all() or not np.isfinite(self.angles).all():
            raise bcs.InputError("the angles and the centre of rotation must be finite")
        if not self.source_distance > self.size * self.pixel / math.sqrt(2):
            raise bcs.InputError("the source lies within the slice. Check its distance, and the unit of that")

    @property
    def offsets(self) -> np.ndarray:
        """Each bin's place on the detector."""
        centre = (self.bins - 1) / 2 if self.centre is None else self.centre
        return (np.arange(self.bins) - centre) * self.spacing

    @property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """X and Y of the pixels, as a row and a column."""
        along = (np.arange(self.size) - (self.size - 1) / 2) * self.pixel - self.shift
        return along[None, :], -along[:, None]

    def lines(self, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each ray as the line p X + q Y = r, with p^2 + q^2 = 1, in arrays of views by bins."""
        offsets = self.offsets if offsets is None else offsets
        tilt = np.arctan(offsets / self.source_distance)
        normal = np.radians(self.angles)[:, None] - tilt
        return np.cos(normal), np.sin(normal), np.broadcast_to(offsets * np.cos(tilt), normal.shape)

    @cached_property
    def _rays(self) -> np.ndarray:
        """The side, start, slope and length of a step of each ray, as the kernels take them."""
        p, q, r = (part.ravel() for part in self.lines())
        axis = (self.size - 1) / 2 + self.shift / self.pixel
        is_steep = np.abs(p) > np.abs(q)
        across, along = np.where(is_steep, p, -q), np.where(is_steep, -q, p)
        start = 1 + axis + (r / self.pixel + along * axis) / across
        return np.column_stack([is_steep, start, -along / across, 1 / np.abs(across)])

    def project(self, picture: np.ndarray) -> np.ndarray:
        """A x, as a sinogram with a row for each view."""
        from bcs_tomography import kernels

        sides = np.zeros((2, self.size + 2, self.size))
        sides[0, 1:-1] = picture = np.reshape(picture, (self.size, self.size))
        sides[1, 1:-1] = picture.T
        return kernels.project(sides, self._rays).reshape(-1, self.bins)

    def back_project(self, sinogram: np.ndarray) -> np.ndarray:
        """The exact transpose of `project`."""
        from bcs_tomography import kernels

        sides = np.zeros((2, self.size + 2, self.size))
        kernels.back_project(np.asarray(sinogram, float).reshape(len(self._rays)), self._rays, sides)
        return sides[0, 1:-1] + sides[1, 1:-1].T

    def operator(self, support: np.ndarray | None = None) -> "LinearOperator":
        """A, which is never stored. `support` is a picture of factors on its columns."""
        from scipy.sparse.linalg import LinearOperator

        factors = 1.0 if support is None else support.ravel()
        return LinearOperator(
            (len(self._rays), self.size**2),
            matvec=lambda x: self.project(factors * x.ravel()).ravel(),
            rmatvec=lambda y: factors * self.back_project(y).ravel(),
            dtype=float,
        )

    def matrix(self, support: np.ndarray | None = None) -> "csr_array":
        """The same A, stored."""
        from scipy.sparse import csr_array

        from bcs_tomography import kernels

        room = self._most_entries(support)
        bcs.require_range("the number of entries of a stored A", room, 0, 500_000_000)
        factors = np.ones(self.size**2) if support is None else np.asarray(support, float)
        parts = kernels.entries(self._rays, factors.reshape(self.size, self.size), room)
        A = csr_array(parts, shape=(len(self._rays), self.size**2))
        A.sort_indices()
        return A

    def sensing(self, support: np.ndarray | None = None) -> Any:
        """The matrix where it is small, since a solver samples only with stored columns, or the operator."""
        return self.matrix(support) if self._most_entries(support) <= MOST_STORED else self.operator(support)

    def _most_entries(self, support: np.ndarray | None) -> int:
        """Each step of a ray that touches the support has at most two entries."""
        if support is None:
            return 2 * self.size * len(self._rays)
        near = np.pad(np.reshape(support, (self.size, self.size)) != 0, 1)
        near = near[1:-1, 1:-1] | near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
        return 2 * int(np.sum(self.project(near).ravel() / self._rays[:, 3]) + 2 * len(self._rays))
