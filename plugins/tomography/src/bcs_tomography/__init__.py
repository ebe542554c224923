"""X-ray tomography of one material: projectors, `problem=tomography`, and `bcs tomo`."""

import bcs
from bcs_tomography.geometry import Geometry
from bcs_tomography.problem import Tomography
from bcs_tomography.reconstruction import Slice, reconstruct
from bcs_tomography.scan import Scan

__all__ = ["Geometry", "Scan", "Slice", "Tomography", "reconstruct"]


@bcs.hookimpl
def bcs_problems() -> list[type]:
    return [Tomography]


@bcs.hookimpl
def bcs_commands() -> list[bcs.Command]:
    return [bcs.Command("tomo", "Reconstruct a slice from an X-ray sinogram.", "bcs_tomography.cli:command")]
