"""A scan at one resolution, with its bins and views merged to suit the pixels, and attempts to solve it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import bcs
from bcs_tomography.geometry import Geometry
from bcs_tomography.outline import Circle
from bcs_tomography.response import Response
from bcs_tomography.scan import Scan

SMEAR = 2.0  # pixels by which the slice's rim may turn within views that are merged
BAND = 2  # pixels by which an edge may move on a finer grid
NATS = 1.5  # that a pixel's length of outline costs
ROUGHNESS = 0.2  # pixels of path that a grid cannot get right, even without noise

Recipe = tuple[
    float, float, int
]  # the weight over that which the noise calls for, the push, and the iterations


@dataclass
class Clock:
    """What all the solves of one slice share."""

    deadline: float
    threads: int | None
    progress: Callable[[str], None]

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline


@dataclass
class Attempt:
    picture: np.ndarray  # grey
    response: Response
    paths: np.ndarray  # through the sharpened picture
    residual: float  # its root mean square, in absorption
    outline: float  # its length in pixels
    cost: float  # minus the log-posterior, with the noise unknown


class Level:
    def __init__(
        self, scan: Scan, whole: Geometry, size: int, circle: Circle | None, clock: Clock, most_views: int
    ) -> None:
        self.clock, self.size, self.is_faint = clock, size, scan.is_faint
        pixel = whole.pixel * whole.size / size
        merged = min(max(int(pixel + 0.01), 1), scan.bins)
        bins = scan.bins // merged
        skipped = (scan.bins - bins * merged) // 2
        order = np.argsort(scan.angles, kind="stable")
        starts = _groups(scan.angles[order], math.degrees(2 * SMEAR / size))
        counts = np.diff(starts, append=len(order))
        binned = (
            scan.absorption[order, skipped : skipped + bins * merged].reshape(-1, bins, merged).mean(axis=2)
        )
        kept = np.linspace(0, len(starts) - 1, min(len(starts), most_views)).round().astype(int)
        self.is_thinned = len(kept) < len(starts)
        self.absorption = (np.add.reduceat(binned, starts) / counts[:, None])[kept]
        self.noise = scan.noise / math.sqrt(merged * counts.mean())
        self.geometry = replace(
            whole,
            angles=(np.add.reduceat(scan.angles[order], starts) / counts)[kept],
            bins=bins,
            size=size,
            pixel=pixel,
            spacing=merged,
            centre=(-whole.offsets[skipped] - (merged - 1) / 2) / merged,
        )
        self.support = None if circle is None else circle.cover(self.geometry)

    @cached_property
    def A(self) -> Any:
        return self.geometry.sensing(self.support)

    def paths(self, picture: np.ndarray) -> np.ndarray:
        """The length of each ray within the material, in bins of the scan."""
        cover = 1.0 if self.support is None else self.support
        return self.geometry.pixel * self.geometry.project(cover * picture)

    def in_pixels(self, absorption: float, response: Response) -> float:
        """An error of a typical ray, as a length."""
        typical = np.quantile(self.absorption, 0.75)
        return (
            float(np.ptp(response.paths(typical + absorption * np.array([-0.5, 0.5])))) / self.geometry.pixel
        )

    def noise_weight(self, response: Response) -> float:
        return NATS * (self.in_pixels(self.noise, response) ** 2 + ROUGHNESS**2)

    def is_explained(self, attempt: Attempt, slack: float = 2.0) -> bool:
        return NATS * self.in_pixels(attempt.residual, attempt.response) ** 2 < slack * self.noise_weight(
            attempt.response
        )

    def attempt(self, response: Response, recipe: Recipe) -> Attempt:
        return self.judged(self._solve(self.A, 0.0, response, recipe), response)

    def refine(self, rough: Attempt, recipe: Recipe) -> Attempt:
        """Solve again near the edges, and wherever the data call for a speck or a pore."""
        from scipy.ndimage import binary_dilation, gaussian_filter

        response, start = rough.response, resized(rough.picture, self.size)
        bits, cover = start > 0.5, 1.0 if self.support is None else self.support
        left = response.paths(self.absorption) - self.paths(start)
        pull = self.geometry.back_project(left)
        pull = (gaussian_filter(pull, 0.7) - gaussian_filter(pull, 3)) * np.where(bits, -1, 1)
        edges = binary_dilation(bits) & binary_dilation(~bits)
        is_free = binary_dilation(
            edges | (np.abs(start - 0.5) < 0.3) | (pull > 3 * pull.std()), iterations=BAND
        )
        fixed = self.geometry.project(cover * (bits & ~is_free))
        found = self._solve(self.geometry.sensing(cover * is_free), fixed, response, recipe, start)
        return self.judged(np.where(is_free, found, bits), response)

    def smoothed(self, attempt: Attempt, width: float) -> Attempt:
        """With few rays for each pixel of edge, ripples fit the noise. They go, unless the data miss them."""
        from scipy.ndimage import gaussian_filter

        if attempt.paths.size > 3 * attempt.outline:
            return attempt
        smooth = self.judged(gaussian_filter(attempt.picture, width), attempt.response)
        return smooth if smooth.residual < 1.5 * attempt.residual else attempt

    def _solve(
        self,
        A: Any,
        fixed: np.ndarray | float,
        response: Response,
        recipe: Recipe,
        start: np.ndarray | None = None,
    ) -> np.ndarray:
        (factor, push, iterations), clock, size = recipe, self.clock, self.size
        clock.progress(f"{size} x {size} pixels, gain {response.gain:.4g} a bin")
        result = bcs.solve(
            A,
            (response.paths(self.absorption) / self.geometry.pixel - fixed).ravel(),
            "spatial",
            shape=(size, size),
            time_limit=min(max(clock.deadline - time.monotonic(), 0.1), 1e6),
            threads=clock.threads,
            weight=factor * self.noise_weight(response),
            push=push,
            iterations=iterations,
            sample=False,
            start=None if start is None else start.ravel(),
            axis_weights=self._axis_weights,
        )
        return result.estimate.reshape(size, size)

    def judged(self, picture: np.ndarray, response: Response) -> Attempt:
        """The picture is first sharpened to two levels, on a grid as fine as the detector's."""
        picture = resized(picture, self.size)
        sharp = resized(resized(picture, self.size * min(round(self.geometry.spacing), 4)) > 0.5, self.size)
        paths = self.paths(sharp)
        residual = float(np.sqrt(np.mean((response.absorption(paths) - self.absorption) ** 2)))
        framed = np.pad(sharp, 1)  # air lies all around, so a slice full of material has an outline too
        outline = np.hypot(np.diff(framed, axis=0)[:, 1:], np.diff(framed, axis=1)[1:]).sum()
        cost = paths.size * math.log(residual + 1e-4 * self.absorption.max()) + NATS * outline
        return Attempt(picture, response, paths, residual, outline, cost)

    @cached_property
    def _axis_weights(self) -> list[float]:
        """Within a narrow range of angles no ray runs along some edges, which therefore must cost less."""
        bunching = np.mean(np.exp(2j * np.radians(self.geometry.angles)))
        lean = float(np.clip(1.5 * bunching.real, -1, 1)) if abs(bunching) > 0.7 else 0.0
        return [1 - 0.6 * max(lean, 0), 1 + 0.6 * min(lean, 0)]


def _groups(angles: np.ndarray, width: float) -> np.ndarray:
    """Where each run of sorted angles starts, if none spans more than `width`."""
    starts = [0]
    for at, angle in enumerate(angles):
        if angle - angles[starts[-1]] > 0.8 * width:
            starts.append(at)
    return np.array(starts)


def resized(picture: np.ndarray, size: int) -> np.ndarray:
    from PIL import Image

    method = Image.Resampling.BICUBIC if size > len(picture) else Image.Resampling.BOX
    return np.clip(
        np.asarray(Image.fromarray(picture.astype(np.float32)).resize((size, size), method), float), 0, 1
    )
