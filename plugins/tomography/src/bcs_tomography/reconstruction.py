"""From a scan to a slice: calibrate on a coarse grid, average several pictures there, and refine."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import bcs
from bcs_tomography.calibration import Calibration, reference_response
from bcs_tomography.geometry import Geometry
from bcs_tomography.level import Attempt, Clock, Level, resized
from bcs_tomography.outline import Circle, fit_circle, hull
from bcs_tomography.placing import place
from bcs_tomography.response import Response
from bcs_tomography.scan import Scan

COARSE = 128  # the side of the first grid, which is up to half as large again if that makes it the last
COARSE_VIEWS, FINE_VIEWS = 64, 256  # the most that are used, after merging
VARIANTS = ((4, 1.0, 600), (1, 1.0, 600), (4, 2.0, 300))  # the weight over the noise's, push and iterations
FINE = (2, 0.8, 60)  # the same, on each finer grid
FEW_VIEWS, PLAIN = 4, (0.5, 0.0, 200)  # total variation alone
MOST_LEFT = 0.2  # the share of the absorption's power above the noise that a fit may leave
SLACK = 0.02  # the share of the absorption that scatter and drift may leave unexplained


@dataclass
class Slice:
    """A reconstruction. Row 0 is the top."""

    picture: np.ndarray  # 1 for material, and 0 for air
    doubt: np.ndarray  # from 0 to 1: how grey the pictures behind it are there, and how much they differ
    status: bcs.Status  # fits or no_fit. A fit does not rule out other slices
    residual: float  # the root mean square of what the slice leaves of the sinogram
    unexplained: float  # the same, as a share of the absorption's
    response: Response
    scan: Scan
    geometry: Geometry
    is_cut_short: bool

    def report(self) -> dict[str, Any]:
        """The numbers, in types that JSON holds, and with lengths in the unit of the scan's `bin_width`."""
        scan, width = self.scan, self.scan.bin_width
        return {
            "status": str(self.status),
            "residual": self.residual,
            "unexplained": self.unexplained,
            "noise_std": scan.noise,
            "offset": scan.air,
            "gain": self.response.gain / width,
            "hardening": self.response.hardening / width**2,
            "beam": "parallel" if math.isinf(scan.source_distance) else "fan",
            "views": len(scan.angles),
            "bins": scan.bins,
            "centre": self.geometry.centre,
            "size": self.geometry.size,
            "pixel_width": self.geometry.pixel * width,
            "material": float(self.picture.mean()),
        } | ({"limit": "time"} if self.is_cut_short else {})


def reconstruct(
    scan: Scan,
    size: int | None = None,
    *,
    pixel_width: float | None = None,
    is_round: bool = False,
    reference: Scan | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> Slice:
    """The slice of one material and air behind a scan. `reference` is a scan of a solid round piece."""
    clock = Clock(time.monotonic() + (math.inf if time_limit is None else time_limit), threads, progress)
    geometry = place(scan, size, pixel_width and pixel_width / scan.bin_width)
    known = None if reference is None else reference_response(reference, scan.bin_width)
    if not scan.shadow.any():
        empty = np.zeros((geometry.size, geometry.size), np.uint8)
        return Slice(empty, 1.0 * empty, bcs.Status.FITS, scan.noise, 0.0, Response(0), scan, geometry, False)
    circle = fit_circle(scan, geometry) if is_round else None

    first, *finer = _sizes(geometry)
    level = Level(scan, geometry, first, circle, clock, COARSE_VIEWS)
    attempts = _coarse_attempts(level, _outline(scan, geometry, level, circle), known)
    best = consensus = level.judged(
        np.mean([each.picture for each in attempts], axis=0), attempts[0].response
    )
    for side in finer or [first] * level.is_thinned:
        if not clock.is_over:
            fine = Level(scan, geometry, side, circle, clock, FINE_VIEWS)
            attempt = fine.refine(best, FINE)
            if (
                not clock.is_over
            ):  # a solve that is cut short has blurred the picture, and not yet sharpened it
                level, best = fine, attempt
    if level.size > first:
        best = level.smoothed(best, 0.6 * level.size / first)

    cover = 1.0 if circle is None else circle.cover(geometry)
    grey, rough = (cover * resized(each.picture, geometry.size) for each in (best, consensus))
    doubt, is_cut_short = 1 - np.abs(grey + rough - 1), clock.is_over
    signal = float(np.sqrt(np.mean(level.absorption**2)))
    allowed = 1.5 * level.noise + SLACK * signal + 0.25 * best.response.gain * level.geometry.pixel
    is_better_than_air = best.residual**2 - level.noise**2 < MOST_LEFT * (signal**2 - level.noise**2)
    status = bcs.Status.FITS if best.residual <= allowed and is_better_than_air else bcs.Status.NO_FIT
    picture, share = (grey > 0.5).astype(np.uint8), best.residual / signal
    return Slice(picture, doubt, status, best.residual, share, best.response, scan, geometry, is_cut_short)


def _sizes(geometry: Geometry) -> list[int]:
    """The sides of the grids. No pixel is narrower than a bin, since rays would pass it by."""
    sizes = [max(min(geometry.size, round(geometry.size * geometry.pixel)), 1)]
    while sizes[0] > 1.5 * COARSE:
        sizes.insert(0, sizes[0] // 2)
    return sizes


def _outline(scan: Scan, geometry: Geometry, level: Level, circle: Circle | None) -> np.ndarray:
    """The paths through the sample if it had no holes."""
    paths = level.paths(
        np.ones((level.size, level.size)) if circle else resized(hull(scan, geometry), level.size)
    )
    return paths if paths.any() else level.paths(np.ones((level.size, level.size)))


def _coarse_attempts(level: Level, outline: np.ndarray, known: Response | None) -> list[Attempt]:
    """The pictures to average: the best of the calibration, and others under its response."""
    calibration = Calibration(level, outline, known)
    (best, *others), first = calibration.run(), calibration.first

    if (
        len(level.absorption) <= FEW_VIEWS
        and not level.is_explained(best, slack=6)
        and not level.clock.is_over
    ):
        # So few views fix neither the picture nor the response, and cautious ones are more often right.
        cautious = first if first.residual < 3 * best.residual else best
        return [cautious, *[level.attempt(cautious.response, PLAIN)] * 4]
    variants = (level.attempt(best.response, recipe) for recipe in VARIANTS if not level.clock.is_over)
    finished = [each for each in variants if not level.clock.is_over]
    return [best, *(each for each in finished + others[:2] if each.residual < 1.5 * best.residual)]
