import json
import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import loadmat, savemat

from bcs_tomography import Scan, reconstruct
from bcs_tomography.loading import Setup, load
from bcs_tomography.response import Response

DISCS = [(1, 1, -2, 20), (-1, -7, 6, 6), (-1, 10, 2, 4), (-1, 0, -12, 3)]  # sign, X, Y and radius
ANGLES = np.linspace(0, 165, 12)
TOMO = "tomo y.npy --angles 0:165:12 -o x.npy"


def picture(size=48):
    rows, columns = np.indices((size, size)) - (size - 1) / 2
    return sum(sign * (np.hypot(columns - x, -rows - y) < radius) for sign, x, y, radius in DISCS)


def chords(angles=ANGLES, discs=DISCS, centre=23.5, distance=math.inf):
    """The sinogram by formula, which owes nothing to our projector."""
    turn, t, total = np.radians(angles)[:, None], np.arange(48) - centre, 0
    for sign, x, y, radius in discs:
        u, v = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        miss = (u - t * (1 + v / distance)) / np.hypot(1, t / distance)
        total += sign * 2 * np.sqrt(np.maximum(radius**2 - miss**2, 0))
    return total


def measured(paths):
    return 0.2 + 0.05 * paths - 3e-4 * paths**2 + np.random.default_rng(0).normal(0, 0.004, paths.shape)


def wrong(found):
    return np.count_nonzero(found != picture())


@pytest.fixture
def tomo(call):
    def run(sinogram, options="", code=0):
        np.save("y.npy", sinogram)
        return call(f"{TOMO} {options}", code)

    return run


def test_it_calibrates_itself_and_writes_the_slice_and_its_doubt(tomo):
    report = json.loads(tomo(measured(chords()), "--json --doubt doubt.npy"))
    found, doubt = np.load("x.npy"), np.load("doubt.npy")
    assert wrong(found) < 30 and set(np.unique(found)) == {0, 1} and report["status"] == "fits"
    assert [report[key] for key in ("offset", "gain")] == pytest.approx([0.2, 0.05], rel=0.05)
    assert report["hardening"] == pytest.approx(-3e-4, rel=0.25)
    assert doubt[found != picture()].mean() > 5 * doubt.mean()


def test_a_fan_beam_off_its_centre(tomo):
    fan = "--source-distance 45 --detector-distance 90 --bin-width 1 --centre 24"
    tomo(chords(centre=24, distance=90), fan)
    assert wrong(np.load("x.npy")) < 30


def test_it_finds_the_centre_of_parallel_views(tomo):
    assert json.loads(tomo(chords(centre=24.8), "--json"))["centre"] == pytest.approx(24.8, abs=0.1)
    assert wrong(np.load("x.npy")) < 30


def test_a_round_outline_and_a_reference_make_up_for_a_narrow_range(call):
    angles = np.linspace(0, 50, 11)
    np.savez("y.npz", sinogram=measured(chords(angles)), angles=angles)
    np.savez("solid.npz", sinogram=measured(chords(discs=DISCS[:1])), angles=ANGLES)
    call("tomo y.npz --round --reference solid.npz -o x.npy")
    assert wrong(np.load("x.npy")) < 60
    assert "the reference is not solid" in call("tomo y.npz --reference y.npz", 2)


@pytest.mark.parametrize(("size", "circle"), [(48, True), (49, True), (50, False)])
def test_scikit_images_sinogram_comes_out_upright(tomo, size, circle):
    radon = pytest.importorskip("skimage.transform").radon
    tomo(radon(picture(size) * 1.0, ANGLES, circle=circle), f"--size {size}")
    assert np.count_nonzero(np.load("x.npy") != picture(size)) <= 2


@pytest.mark.parametrize("is_fan", [False, True])
def test_astras_sinogram_comes_out_upright(tomo, is_fan):
    astra = pytest.importorskip("astra")
    beam = (
        ("fanflat", 2.0, 64, np.radians(ANGLES), 100, 100)
        if is_fan
        else ("parallel", 1.0, 64, np.radians(ANGLES))
    )
    kind = "strip_fanflat" if is_fan else "strip"
    projector = astra.create_projector(kind, astra.create_proj_geom(*beam), astra.create_vol_geom(48, 48))
    fan = "--source-distance 100 --detector-distance 200 --bin-width 2" * is_fan
    tomo(astra.create_sino(picture() * 1.0, projector)[1], f"--size 48 {fan}")
    assert wrong(np.load("x.npy")) <= 2


def test_a_stack_with_an_empty_slice(call, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    first, second = (Image.fromarray(each.astype(np.float32)) for each in (chords(), 0 * chords()))
    first.save("y.tif", save_all=True, append_images=[second])
    assert "cannot hold 2 slices" in call("tomo y.tif --angles 0:165:12 -o x.png", 2)
    assert "2 slices" in call("tomo y.tif --angles 0:165:12")
    with Image.open("y_slice.tif") as stack:
        assert wrong(np.asarray(stack) // 255) < 30
        stack.seek(1)
        assert not np.asarray(stack).any()


def test_a_slice_that_does_not_fit_is_written_all_the_same(tomo):
    shuffled = np.random.default_rng(0).permutation(chords(discs=[(1, 12, 5, 8)]))
    assert "does not explain the data" in tomo(shuffled, code=3)
    assert np.load("x.npy").shape == (48, 48)


def test_a_time_limit_still_gives_a_slice():
    found = reconstruct(Scan(chords(), ANGLES), time_limit=0.001)
    assert found.report()["limit"] == "time" and wrong(found.picture) < 300


def test_intensities_are_taken_on_request(tomo):
    tomo(5000 * np.exp(-0.05 * chords()), "--intensity")
    assert wrong(np.load("x.npy")) < 30


@pytest.mark.parametrize(
    ("sinogram", "options", "message"),
    [
        (chords()[:11], "", "there are 12 angles, but the sinogram is 11 x 48"),
        (chords(), "--angles 0:2.88:12", "looks like radians"),
        (chords(), "--angles 0-165", "cannot read the angles"),
        (chords(), "--angles absent.txt", "cannot read absent.txt"),
        (chords(), "--views 7", "no view at 7 degrees"),
        (np.exp(-0.05 * chords()), "", "raw intensities"),
        (measured(chords()), "--intensity", "no intensities"),
        (np.where(chords() > 39, np.nan, chords()), "", "missing or infinite"),
        (chords()[0], "", "two axes"),
        (chords(), "--source-distance 100", "needs both"),
        (chords(), "--source-distance 9 --detector-distance 9", "source lies within"),
        (chords(), "--size 0", "size must be"),
        (chords(), "--centre 99", "centre of rotation"),
        (chords(discs=[(1, -12, 0, 7), (1, 12, 0, 7)]), "--round", "not round"),
        (chords(), "-o y.npy", "will not be overwritten"),
        (chords(), "--doubt x.npy", "cannot both"),
        (chords(), "-o x.jpg", "cannot tell a format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(tomo, sinogram, options, message):
    assert message in tomo(sinogram, options, 2)
    assert not Path("x.npy").exists()


WRITERS = {
    "y.npy": np.save,
    "y.csv": lambda path, values: np.savetxt(path, values, "%d", ","),
    "y.mat": lambda path, values: savemat(path, {"sino": values, "other": 1}),
    "y.png": lambda path, values: Image.fromarray(values.astype(np.uint16)).save(path),
    "y.tif": lambda path, values: Image.fromarray(values.astype(np.uint16)).save(path),
    "y.tiff": lambda path, values: Image.fromarray(values.astype(np.float32)).save(path),
}


@given(st.sampled_from(list(WRITERS)), st.sampled_from([2, 7, 48, 60]), st.booleans(), st.booleans())
def test_any_format_is_read_in_either_orientation(name, views, is_transposed, has_angles):
    angles = np.linspace(0, 180, views, endpoint=False)
    values = np.rint(1000 * chords(angles))
    with tempfile.TemporaryDirectory() as folder:
        WRITERS[name](Path(folder, name), values.T if is_transposed else values)
        np.savetxt(Path(folder, "angles.txt"), np.radians(angles))
        (scan,) = load(
            Path(folder, name), Setup(f"{folder}/angles.txt" if has_angles else None, unit="radians")
        )
    assert (scan.sinogram == values).all() and np.allclose(scan.angles, angles)


def test_the_challenges_geometry_is_read(tmp_path):
    lengths = {"distanceSourceOrigin": 400, "distanceSourceDetector": 500, "pixelSizePost": 0.25}
    parameters = {"angles": ANGLES, "effectivePixelSizePost": 0.2, "scanner": "any"} | lengths
    savemat(
        tmp_path / "y.mat", {"CtDataLimited": {"type": "2d", "sinogram": chords(), "parameters": parameters}}
    )
    (scan,) = load(tmp_path / "y.mat", Setup(views="15,45"))
    assert (scan.source_distance, scan.field, scan.bin_width) == pytest.approx((2000, 512, 0.2))
    assert (scan.sinogram == chords()[[1, 3]]).all()


@given(st.floats(1e-3, 10), st.floats(-0.1, 0), st.floats(-5, 500))
def test_a_response_can_be_inverted(gain, bend, path):
    response = Response(gain, gain * bend)
    assert response.paths(response.absorption(np.array(path))) == pytest.approx(path, abs=1e-6)


def test_a_real_scan_from_six_views(shared):
    folder = shared / "data/htc2022"
    found = reconstruct(*load(folder / "htc2022_ta_full.mat", Setup(views="0:150:6")), threads=1)
    truth = loadmat(folder / "htc2022_ta_full_recon_fbp_seg.mat")["reconFullFbpSeg"]
    assert found.status == "fits" and np.corrcoef(found.picture.ravel(), truth.ravel())[0, 1] > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_shadow_gives_the_gain_and_most_of_the_slice(seed):
    noise = np.random.default_rng(seed).normal(0, 0.2 * chords().max(), chords().shape)
    found = reconstruct(Scan(chords() + noise, ANGLES), threads=1)
    assert found.response.gain == pytest.approx(1, abs=0.2) and wrong(found.picture) < 0.5 * picture().sum()


def test_a_slice_that_explains_nothing_does_not_fit(monkeypatch):
    monkeypatch.setattr(
        "bcs_tomography.reconstruction._coarse_attempts",
        lambda level, *_: [level.judged(np.zeros((48, 48)), Response(200))],
    )
    assert reconstruct(Scan(chords(), ANGLES)).status == "no_fit"
