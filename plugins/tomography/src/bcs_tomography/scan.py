"""A measured sinogram, and what it shows before any reconstruction: air, noise and the sample's shadow."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import bcs

FEWEST_BINS = 8


@dataclass(frozen=True, eq=False)
class Scan:
    """Absorption in any unit, with a row for each view. Lengths are in bins, as seen at the axis."""

    sinogram: np.ndarray
    angles: np.ndarray  # in degrees
    source_distance: float = math.inf
    centre: float | None = None  # the bin behind the axis, counted from 0
    field: float | None = None  # the width of the slice, if the scanner states it
    is_transposed: bool = False  # it was stored with a column for each view, as scikit-image does
    bin_width: float = 1.0  # in the user's unit, which only has to agree between a scan and its reference

    def __post_init__(self) -> None:
        for name in "sinogram", "angles":
            object.__setattr__(self, name, np.asarray(getattr(self, name), float))
        if self.sinogram.ndim != 2 or self.angles.shape != self.sinogram.shape[:1] or not self.angles.size:
            raise bcs.InputError(
                f"the sinogram has the shape {self.sinogram.shape}, and needs a row for each of the "
                f"{self.angles.size} angles"
            )
        bcs.require_range("the number of bins", self.bins, FEWEST_BINS)
        if len(bad := np.argwhere(~np.isfinite(self.sinogram))):
            raise bcs.InputError(
                f"the sinogram is missing or infinite in {len(bad):,} of its values, first in view "
                f"{bad[0, 0]} at bin {bad[0, 1]} (counting from 0). Fill in dead bins from their neighbours"
            )
        if self.centre is not None:
            bcs.require_range("the centre of rotation", self.centre, 0, self.bins - 1)

    @property
    def bins(self) -> int:
        return self.sinogram.shape[1]

    @cached_property
    def noise(self) -> float:
        """The noise's standard deviation, from the roughness of the views."""
        return float(np.median(np.abs(np.diff(self.sinogram, 3))) / (0.6745 * math.sqrt(20)))

    @cached_property
    def air(self) -> float:
        """The reading of a ray that misses the sample, as most of those at the detector's ends do."""
        width = max(2, self.bins // 50)
        ends = np.hstack([self.sinogram[:, :width], self.sinogram[:, -width:]])
        low = ends[ends <= np.quantile(ends, 0.1) + 5 * self.noise]
        level = float(np.median(low))
        # A sample that covers both ends leaves no air to see, and absorption is 0 there by definition.
        is_flat = np.mean(np.abs(ends - level) <= 4 * self.noise + 0.01 * np.ptp(self.sinogram)) > 0.3
        return level if is_flat else min(0.0, float(self.sinogram.min()))

    @cached_property
    def absorption(self) -> np.ndarray:
        return self.sinogram - self.air

    @property
    def is_faint(self) -> bool:
        """Whether the shadow shows only in averages, and its thin edges not at all."""
        return bool(self.absorption.max() <= 15 * self.noise)

    @cached_property
    def shadow(self) -> np.ndarray:
        """The rays from the first to the last of each view that clearly meet the sample."""
        from scipy.ndimage import uniform_filter1d

        width = 9 if self.is_faint else 1
        values = uniform_filter1d(self.absorption, width)
        meets = values > max(4.5 * self.noise / math.sqrt(width), 0.02 * values.max())
        return np.logical_or.accumulate(meets, 1) & np.logical_or.accumulate(meets[:, ::-1], 1)[:, ::-1]

    @property
    def looks_raw(self) -> bool:
        """Whether the detector's ends are brighter than the rest, as intensities are."""
        ends, (low, high) = np.median(self.sinogram[:, [0, -1]]), np.quantile(self.sinogram, [0.01, 0.99])
        return bool(ends - low > max(3 * (high - ends), 6 * self.noise))
