import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import bcs
from bcs.core.vectors import all_vectors


def test_meter_readings_with_losses_give_the_true_houses():
    rng = np.random.default_rng(0)
    A, x = rng.gamma(1.5, 0.4, (96, 60)).round(3), rng.random(60) < 0.33
    y = (1.03 * A @ x + 0.4).round(2)
    assert bcs.solve(A, y, time_limit=0.5).status == "no_fit"
    result = bcs.solve(A, y, calibrate=True)
    assert result.status == "recovered" and np.array_equal(result.x, x)
    assert (result.info["gain"], result.info["offset"]) == pytest.approx((1.03, 0.4), abs=0.01)


@pytest.mark.parametrize(
    ("m", "n", "density"), [(60, 100, 0.3), (20, 60, 0.4), (200, 500, 0.1), (8, 12, 0.5)]
)
@pytest.mark.parametrize(("gain", "offset"), [(1000, 0), (0.0254, -3)])
def test_another_unit_gives_the_true_x(planted, m, n, density, gain, offset):
    A, y, x = planted(n, m, density)
    result = bcs.solve(A, gain * y + offset, calibrate=True)
    assert np.array_equal(result.x, x) and result.status.is_fit
    assert (result.info["gain"], result.info["offset"]) == pytest.approx((gain, offset), abs=1e-8)


def test_levels_noise_and_batches_are_in_the_units_of_y(planted):
    A = sparse.csr_array(planted(40, 120)[0])
    rng = np.random.default_rng(1)
    X = rng.choice([-1, 1], (40, 2))
    result = bcs.solve(
        A, (A @ X) * [50, 80] + 7 + rng.normal(0, 0.5, (120, 2)), levels=(-1, 1), calibrate=True
    )
    assert np.array_equal(result.x, X)
    assert [each["gain"] for each in result.info["columns"]] == pytest.approx([50, 80], rel=0.01)
    assert [each["noise_std"] for each in result.info["columns"]] == pytest.approx([0.5, 0.5], rel=0.2)
    assert result.residual == pytest.approx([0.5 * 120**0.5] * 2, rel=0.2)


@given(st.integers(0, 10_000), st.integers(3, 9))
def test_recovered_means_that_no_gain_makes_another_vector_fit(seed, m):
    rng = np.random.default_rng(seed)
    A, x = rng.integers(3, size=(m, 6)), rng.integers(2, size=6)
    y = np.pi * (A @ x) + np.e
    result = bcs.solve(A, y, "exhaustive", calibrate=True)
    sums = all_vectors(6) @ (A - A.mean(axis=0)).T
    fits = np.isclose(sums @ (y - y.mean()), np.linalg.norm(sums, axis=1) * np.linalg.norm(y - y.mean()))
    count = np.count_nonzero(fits & (np.abs(sums).max(axis=1) > 1e-9))
    assert result.status != "infeasible"
    assert result.status != "recovered" or (count == 1 and np.array_equal(result.x, x))


def test_a_column_in_proportion_to_y_is_a_rival(planted):
    A, y, x = planted(40, 60)
    assert bcs.solve(A, 3 * y, calibrate=True).status == "recovered"
    A[:, np.argmin(x)] = 0.37 * y
    assert bcs.solve(A, 3 * y, calibrate=True).status == "fits"


@pytest.mark.parametrize("options", [{"find_all": True}, {"y": [1j, 2, 3]}, {"A": [[1, 2]], "y": [3]}])
def test_what_cannot_be_calibrated_is_refused(options):
    with pytest.raises(bcs.InputError, match="calibrate"):
        bcs.solve(**{"A": np.eye(3), "y": [1, 2, 3]} | options, calibrate=True)


def test_the_command_reports_the_gain(planted, call):
    A, y, x = planted()
    np.savez("data.npz", A=A, y=1000 * y + 5)
    assert "1000, with the offset 5" in call("solve data.npz --calibrate")
    assert json.loads(call("solve data.npz --calibrate --json"))["x"] == x.tolist()
