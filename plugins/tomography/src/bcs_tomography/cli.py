"""`bcs tomo`."""

import json
import os
import time
from pathlib import Path
from typing import Any

import click
import numpy as np

import bcs
from bcs.app import files
from bcs_tomography import writing
from bcs_tomography.loading import Setup, load
from bcs_tomography.reconstruction import Slice, reconstruct
from bcs_tomography.scan import Scan

PATH = click.Path(path_type=Path)


@click.command("tomo")
@click.argument("sinograms", nargs=-1, required=True, type=PATH, metavar="SINOGRAM...")
@click.option("-o", "--output", type=PATH, help="Write the slice here. [default: SINOGRAM_slice.png or .tif]")
@click.option("--doubt", type=PATH, help="Also write a map of doubt, from 0 (sure) to 1.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("--angles", metavar="FIRST:LAST:COUNT|LIST|FILE", help="The angle of each view, in degrees.")
@click.option("--radians", "unit", flag_value="radians", default=None, help="The angles are in radians.")
@click.option(
    "--degrees", "unit", flag_value="degrees", default=None, help="They are degrees, however small."
)
@click.option("--views", metavar="FIRST:LAST:COUNT|LIST|FILE", help="Use only the views at these degrees.")
@click.option("--intensity", is_flag=True, help="The values are raw intensities, not absorption.")
@click.option("--size", type=int, help="The side of the slice, in pixels.")
@click.option("--pixel-width", type=float, help="The width of a pixel, in the unit of --bin-width.")
@click.option("--bin-width", type=float, help="The width of a detector bin. [default: 1]")
@click.option("--source-distance", type=float, help="Fan beam: from the source to the axis, in that unit.")
@click.option("--detector-distance", type=float, help="Fan beam: from the source to the detector.")
@click.option("--centre", "--center", type=float, help="The bin behind the axis, counted from 0.")
@click.option("--round", "is_round", is_flag=True, help="The sample's outline is a circle.")
@click.option("--reference", type=PATH, help="A scan of a solid round piece of the same material.")
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop refining then, for all slices together."
)
@click.option("--var", metavar="NAME", help="The variable or sheet that holds the sinogram.")
@click.option("--decimal", type=click.Choice(list(files.DECIMALS)), help="The decimal mark of text files.")
def command(
    sinograms: tuple[Path, ...],
    output: Path | None,
    doubt: Path | None,
    as_json: bool,
    size: int | None,
    pixel_width: float | None,
    is_round: bool,
    reference: Path | None,
    time_limit: float | None,
    decimal: str | None,
    **described: Any,
) -> None:
    """Reconstruct a slice of one material and air from a sinogram.

    \b
      bcs tomo sinogram.tif --angles 0:165:12 -o slice.png
      bcs tomo htc2022_ta_full.mat --views 0:90:181 --round -o slice.npy

    Reads images, text, .xlsx, .npy, .npz, .mat and .h5, with a row or a column for each view. Several files,
    pages or a third axis make a stack. The slice is always written. Exits with 3 if it does not fit the data.
    """
    start = time.perf_counter()
    for name, value in ("--time-limit", time_limit), ("--pixel-width", pixel_width):
        bcs.require_range(name, 1 if value is None else value, 1e-12)
    bcs.require_range("--size", 1 if size is None else size, 1)
    setup = Setup(decimal=files.DECIMALS.get(decimal or ""), **described)
    scans = [scan for path in sinograms for scan in load(path, setup)]
    if size is None and len({(scan.bins, scan.field) for scan in scans}) > 1:
        raise bcs.InputError("the sinograms differ in their number of bins. Give --size, or one at a time")
    output = output or Path(f"{sinograms[0].stem}_slice.{'png' if len(scans) == 1 else 'tif'}")
    if doubt and os.path.realpath(doubt) == os.path.realpath(output):
        raise bcs.InputError(f"the slice and the map of doubt cannot both be written to {output}")
    for path in filter(None, [output, doubt]):
        files.check_output(path, [*sinograms, reference, setup.angles, setup.views])
        writing.check_format(path, len(scans))
    solids = load(reference, setup, is_reference=True) if reference else [None]

    options = {"size": size, "pixel_width": pixel_width, "is_round": is_round}
    slices = _reconstruct_all(scans, time_limit, reference=solids[len(solids) // 2], **options)

    writing.write(output, "slice", [each.picture for each in slices])
    if doubt:
        writing.write(doubt, "doubt", [each.doubt for each in slices])
    reports, seconds = [each.report() for each in slices], time.perf_counter() - start
    fits = all(each.status.is_fit for each in slices)
    if as_json:
        whole = (
            reports[0] if len(slices) == 1 else {"status": "fits" if fits else "no_fit", "slices": reports}
        )
        click.echo(json.dumps(whole | {"output": str(output), "seconds": seconds}))
    else:
        for key, text in (_summary(reports) | {"time": f"{seconds:.1f} s", "written": str(output)}).items():
            click.echo(f"{key:<9} {text}")
    if any("limit" in report for report in reports):
        click.echo("The time limit ended the work early, so the slice may be coarse.", err=True)
    if not any(scan.shadow.any() for scan in scans):
        click.echo("No shadow of a sample stands out from the noise, so the slice is empty.", err=True)
    if not fits:
        failed = next(each.scan for each in slices if not each.status.is_fit)
        click.echo(f"The slice does not explain the data. {_likely_cause(failed)}", err=True)
        raise SystemExit(3)


def _likely_cause(scan: Scan) -> str:
    if scan.is_faint:
        return "The shadow is faint beside the noise. A longer exposure or --reference would help."
    if scan.shadow[:, [0, -1]].mean() > 0.1:
        return "The shadow reaches the detector's ends, so the sample may be wider than the detector."
    return (
        "Check the angles, the centre of rotation (--centre) and the fan's distances, "
        "and that the sample is of one material and lies within the slice."
    )


def _reconstruct_all(scans: list[Scan], time_limit: float | None, **options: Any) -> list[Slice]:
    """One slice gets all the cores, and the slices of a stack get one each."""
    if len(scans) == 1:
        with files.spinner() as progress:
            return [reconstruct(scans[0], time_limit=time_limit, progress=progress, **options)]
    from joblib import Parallel, delayed

    workers, slices = min(files.all_threads(), len(scans)), []
    share = time_limit and time_limit / -(-len(scans) // workers)
    jobs = (delayed(reconstruct)(scan, time_limit=share, threads=1, **options) for scan in scans)
    with files.progress_bar(len(scans)) as advance:
        for each in Parallel(workers, return_as="generator")(jobs):
            slices.append(each)
            advance(1)
    return slices


def _summary(reports: list[dict[str, Any]]) -> dict[str, str]:
    """The lines to print. A stack is described by its worst slice."""
    at = int(np.argmax([(report["status"] != "fits") + report["unexplained"] for report in reports]))
    worst, failed = reports[at], [str(k + 1) for k, each in enumerate(reports) if each["status"] != "fits"]
    stack = f"{len(reports)} slices, of which number {at + 1} is the worst and is described here"
    return ({"stack": stack} if len(reports) > 1 else {}) | {
        "status": worst["status"] + f" (slices {files.listed(failed)})" * (len(reports) > 1 and bool(failed)),
        "data": f"{worst['unexplained']:.1%} unexplained: residual {worst['residual']:.3g} a ray, "
        f"noise {worst['noise_std']:.3g}",
        "scan": f"{worst['views']} {worst['beam']} views of {worst['bins']} bins, "
        f"axis at bin {worst['centre']:.2f}",
        "response": f"{worst['offset']:.3g} + {worst['gain']:.4g} s {'-+'[worst['hardening'] >= 0]} "
        f"{abs(worst['hardening']):.3g} s^2 for a path of length s",
        "slice": f"{worst['size']} x {worst['size']} pixels of width {worst['pixel_width']:.4g}, "
        f"{worst['material']:.1%} material",
    }
