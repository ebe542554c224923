"""`bcs tomo` on the Helsinki Tomography Challenge 2022, beside ASTRA's SIRT with Otsu's threshold.

HTC2022 names the folder of its files. `python -m benchmarks.tomography FILE.png` draws the manual's figure.
"""

import os
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from bcs_tomography import Scan, reconstruct
from bcs_tomography.loading import Setup, load
from benchmarks.harness import command, report, timed

FOLDER = Path(os.environ.get("HTC2022", "")).resolve()
DISCS = "ta", "tb", "tc"
FEW_VIEWS = {"0:135:4": "0.88", "0:150:6": "0.96", "0:162:10": "0.985"}
NARROW_RANGES = {"0:90:181": "0.98", "0:60:121": "0.95", "0:30:61": "0.88"}
UNTUNED = dict.fromkeys(["202:337:4", "200:350:6", "189:351:10"], "")  # nothing was tuned on these views
LIMITS = 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, None


def scan(disc: str, views: str | None = None) -> Scan:
    return load(FOLDER / f"htc2022_{disc}_full.mat", Setup(views=views))[0]


def truth(disc: str) -> np.ndarray:
    return loadmat(FOLDER / f"htc2022_{disc}_full_recon_fbp_seg.mat")["reconFullFbpSeg"]


def score(picture: np.ndarray, disc: str) -> float:
    """Matthews' correlation is Pearson's, on two levels."""
    return float(np.corrcoef(picture.ravel(), truth(disc).ravel())[0, 1])


def sirt(data: Scan) -> np.ndarray:
    """200 iterations on the CPU, kept above 0."""
    import astra
    from skimage.filters import threshold_otsu

    beam = astra.create_proj_geom("fanflat", 1.0, data.bins, np.radians(data.angles), data.source_distance, 0)
    grid = astra.create_vol_geom(512, 512)
    projector = astra.create_projector("line_fanflat", beam, grid)
    picture = astra.data2d.create("-vol", grid)
    config = astra.astra_dict("SIRT") | {
        "ProjectorId": projector,
        "ProjectionDataId": astra.data2d.create("-sino", beam, data.sinogram),
        "ReconstructionDataId": picture,
        "option": {"MinConstraint": 0},
    }
    astra.algorithm.run(astra.algorithm.create(config), 200)
    grey = astra.data2d.get(picture)
    return grey > threshold_otsu(grey)


def listed(scores: list[float]) -> str:
    return f"{np.mean(scores):.4f} ({', '.join(f'{each:.3f}' for each in scores)})"


def seconds_to_pass(disc: str, views: str, bar: float) -> float:
    """The CPU time of the first run that scores more, as the time limit doubles."""
    for limit in LIMITS:
        found, seconds = timed(partial(reconstruct, scan(disc, views), time_limit=limit), time.process_time)
        if score(found.picture, disc) > bar:
            return seconds
    return np.inf


def beside_sirt(views: str) -> None:
    runs = [timed(partial(sirt, scan(disc, views)), time.process_time) for disc in DISCS]
    bars = [score(picture, disc) for (picture, _), disc in zip(runs, DISCS, strict=True)]
    report(f"Views {views}: SIRT with Otsu", listed(bars))
    times = (
        f"{seconds_to_pass(disc, views, bar):.2f} of {seconds:.2f}"
        for disc, bar, (_, seconds) in zip(DISCS, bars, runs, strict=True)
    )
    report("Seconds to pass it, of SIRT's", ", ".join(times), "half")


def draw(path: str, disc: str = "tc", views: str = "0:150:6") -> None:
    from matplotlib.figure import Figure

    ours, theirs = reconstruct(scan(disc, views)).picture, sirt(scan(disc, views))
    panels = {
        f"SIRT with Otsu, 6 views: {score(theirs, disc):.2f}": theirs,
        f"bcs tomo, 6 views: {score(ours, disc):.2f}": ours,
        "The answer, from 721 views": truth(disc),
    }
    figure = Figure(figsize=(8.4, 3.1), layout="constrained")
    for axes, (title, picture) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.imshow(picture, cmap="gray")
        axes.set_title(title, fontsize=11)
        axes.set_axis_off()
    figure.savefig(path, dpi=100)


def main() -> None:
    if not (FOLDER / "htc2022_ta_full.mat").exists():
        return report("Scans", "skipped: set HTC2022 to the folder of the challenge's files")
    reconstruct(scan("ta", "0:135:4"))  # compiles
    for views, target in (FEW_VIEWS | NARROW_RANGES | UNTUNED).items():
        options = {
            "is_round": views in NARROW_RANGES,
            "reference": scan("solid_disc") if views == "0:30:61" else None,
        }
        scores = [score(reconstruct(scan(disc, views), **options).picture, disc) for disc in DISCS]
        report(f"Views {views}: Matthews correlation", listed(scores), target)
        if views in FEW_VIEWS and find_spec("astra") and find_spec("skimage"):
            beside_sirt(views)
    for views, target in ("0:162:10", "10 s"), ("0:90:181", "30 s"), ("0:180:181", "30 s"):
        run = command(f"tomo {FOLDER}/htc2022_tb_full.mat --views {views}")
        report(f"The command on tb, views {views}", str(run), f"{target}, 1500 MB")


if __name__ == "__main__":
    draw(sys.argv[1]) if sys.argv[1:] else main()
