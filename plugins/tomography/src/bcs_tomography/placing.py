"""Where the axis of rotation is, and which square the slice shows."""

import math
from dataclasses import replace

import numpy as np

from bcs_tomography.geometry import Geometry
from bcs_tomography.scan import Scan


def place(scan: Scan, size: int | None = None, pixel: float | None = None) -> Geometry:
    """A pixel is one bin wide, unless the slice would then cut the sample or exceed the detector."""
    size = round((scan.field or scan.bins) / (pixel or 1)) if size is None else size
    centre = find_centre(scan) if scan.centre is None else scan.centre
    geometry = Geometry(scan.angles, scan.bins, size, centre=centre)
    if pixel is None:
        holds_sample = scan.field is None and size <= scan.bins and _holds(geometry, scan)
        pixel = 1.0 if holds_sample else (scan.field or scan.bins) / size
    # scikit-image turns a picture about the pixel size // 2, and puts that on the bin bins // 2.
    is_padded = scan.is_transposed and scan.bins == math.ceil(math.sqrt(2) * size)
    is_radon = (
        math.isinf(scan.source_distance) and centre == scan.bins // 2 and (is_padded or scan.bins % 2 == 0)
    )
    shift = 0.5 if is_radon and round(size * pixel) % 2 == 0 else 0.0
    return replace(geometry, pixel=pixel, source_distance=scan.source_distance, shift=shift)


def _holds(geometry: Geometry, scan: Scan) -> bool:
    """Whether nearly all absorption is on rays that cross the picture."""
    p, q, r = geometry.lines()
    misses = np.abs(r) > (np.abs(p) + np.abs(q)) * geometry.size / 2 + 2
    return bool(scan.absorption[misses & scan.shadow].sum() <= 0.002 * scan.absorption[scan.shadow].sum())


def find_centre(scan: Scan) -> float:
    """The usual centre, unless parallel views clearly show another: their centroids swing about it."""
    from scipy.special import stdtrit

    middle = (scan.bins - 1) / 2
    if math.isfinite(scan.source_distance):
        return middle
    usual = scan.bins // 2 if scan.is_transposed else middle
    mass, turn = scan.absorption * scan.shadow, np.radians(scan.angles)
    waves, spare = np.column_stack([np.ones_like(turn), np.cos(turn), np.sin(turn)]), len(turn) - 3
    is_cut = mass[:, [0, -1]].max() > 0.3 * mass.max()
    if spare < 1 or is_cut or (mass.sum(axis=1) <= 0).any() or np.linalg.cond(waves) > 30:
        return usual
    centroids = mass @ np.arange(scan.bins) / mass.sum(axis=1)
    fit = np.linalg.lstsq(waves, centroids)[0]
    variance = np.sum((waves @ fit - centroids) ** 2) / spare * np.linalg.inv(waves.T @ waves)[0, 0]
    margin = max(stdtrit(spare, 0.99) * math.sqrt(variance), 0.15)
    likely = [centre for centre in (usual, middle, scan.bins // 2) if abs(centre - fit[0]) <= margin]
    return float(likely[0] if likely else fit[0])
