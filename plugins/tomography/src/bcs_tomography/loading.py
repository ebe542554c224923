"""From a file and the user's options to scans: which axis is which, the units, and the usual mistakes."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import bcs
from bcs.app import files
from bcs_tomography.reading import Recording, read_angles, read_recording
from bcs_tomography.scan import Scan


@dataclass
class Setup:
    """The options of `bcs tomo` that describe a scan. Each overrides what a file says."""

    angles: str | None = None
    views: str | None = None
    unit: str | None = None
    intensity: bool = False
    source_distance: float | None = None
    detector_distance: float | None = None
    bin_width: float | None = None
    centre: float | None = None
    var: str | None = None
    decimal: str | None = None


def load(path: str | Path, setup: Setup | None = None, is_reference: bool = False) -> list[Scan]:
    """A scan for each slice of the file. A reference keeps its own angles, if it has any."""
    setup = setup or Setup()
    recording = read_recording(Path(path), None if is_reference else setup.var, setup.decimal)
    angles = recording.angles
    if setup.angles is not None and not (is_reference and angles is not None):
        angles = read_angles(setup.angles, setup.decimal)
        if is_reference and len(angles) not in recording.values.shape:
            angles = None
    try:
        stack, is_transposed = _arranged(recording.values, angles)
        if angles is None:
            angles = np.linspace(0, 180, stack.shape[1], endpoint=False)
            files.note(
                f"{path} has no angles, so they are taken as 0:{angles[-1]:g}:{len(angles)}. See --angles"
            )
        else:
            angles = _in_degrees(angles, setup.unit)
        if setup.views is not None and not is_reference:
            chosen = _find(read_angles(setup.views, setup.decimal), angles)
            stack, angles = stack[:, chosen], angles[chosen]
        distance, width = _beam(recording, setup)
        field = recording.width and round(recording.width / width, 3)
        scans = [Scan(each, angles, distance, setup.centre, field, is_transposed, width) for each in stack]
        return [_as_absorption(scan, setup.intensity) for scan in scans]
    except bcs.InputError as error:
        raise bcs.InputError(f"{path}: {error}") from error


def _arranged(values: np.ndarray, angles: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """The values as slices by views by bins, and whether the bins came before the views."""
    orders = [(0, 1, 2), (0, 2, 1)] + [(1, 0, 2)] * (values.ndim == 3 and angles is not None)
    stack = values.reshape(-1, *values.shape[-2:])
    if angles is not None:
        orders = [order for order in orders if stack.shape[order[1]] == len(angles)]
        if not orders:
            raise bcs.InputError(
                f"there are {len(angles)} angles, but the sinogram is {' x '.join(map(str, values.shape))}. "
                "It needs a row or a column for each angle. FIRST:LAST:COUNT ends with a count, not a step, "
                "and --views picks some views of a scan"
            )

    def unevenness(order: tuple[int, int, int]) -> float:
        """Every view sees the same mass, so their means agree."""
        return float(stack.transpose(order).mean(axis=2).std(axis=1).mean())

    order = min(orders, key=unevenness)
    return stack.transpose(order), order == (0, 2, 1)


def _in_degrees(angles: np.ndarray, unit: str | None) -> np.ndarray:
    if not np.isfinite(angles).all():
        raise bcs.InputError("an angle is missing or infinite")
    if unit is None and 0 < np.ptp(angles) <= 2 * math.pi + 0.01 and np.abs(angles).max() < 10:
        raise bcs.InputError(
            f"the angles run from {angles.min():.3g} to {angles.max():.3g}, which looks like radians, and "
            "degrees are expected. Add --radians, or --degrees if the range is really so narrow"
        )
    return np.degrees(angles) if unit == "radians" else angles


def _find(wanted: np.ndarray, angles: np.ndarray) -> list[int]:
    chosen = [int(np.abs(angles - angle).argmin()) for angle in wanted]
    for angle, nearest in zip(wanted, angles[chosen], strict=True):
        if not abs(angle - nearest) < 0.01:
            raise bcs.InputError(f"it has no view at {angle:g} degrees. The nearest is at {nearest:g}")
    return chosen


def _beam(recording: Recording, setup: Setup) -> tuple[float, float]:
    """The source's distance in bins, and the width of a bin at the axis in the user's unit."""
    names = "source_distance", "detector_distance", "bin_width"
    lengths = recording.lengths | {name: value for name in names if (value := vars(setup)[name]) is not None}
    for name, value in lengths.items():
        bcs.require_range(f"the {name.replace('_', ' ')}", value, 1e-12)
    source, detector, width = (lengths.get(name) for name in names)
    if source is None and detector is None:
        return math.inf, width or 1.0
    if source is None or detector is None:
        raise bcs.InputError("a fan beam needs both --source-distance and --detector-distance")
    if detector < source:
        raise bcs.InputError(
            "--detector-distance is measured from the source, so it is at least --source-distance"
        )
    width = (width or 1.0) * source / detector
    return source / width, width


def _as_absorption(scan: Scan, is_intensity: bool) -> Scan:
    if not is_intensity:
        if scan.looks_raw:
            raise bcs.InputError(
                "the sample is darker than the air around it, so these look like raw intensities, and "
                "absorption is expected. Add --intensity to take -log(I / I0)"
            )
        return scan
    bright = np.median(scan.sinogram[:, [0, -1]])
    if bright <= 0 or replace(scan, sinogram=-scan.sinogram).looks_raw:
        raise bcs.InputError(
            "the air is darker than the sample, so these are no intensities. Drop --intensity"
        )
    darkest = scan.sinogram[scan.sinogram > 0].min()
    return replace(scan, sinogram=np.log(bright / np.maximum(scan.sinogram, darkest)))
