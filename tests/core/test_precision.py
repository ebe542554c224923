"""The precision that is read from stored values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bcs.core.precision import EPSILON, SINGLE, Precision, grid_steps, infer_precision

RNG = np.random.default_rng(0)
NORMAL = RNG.standard_normal((30, 50))


def printed(values, form):
    return np.array([float(form % value) for value in values.ravel()]).reshape(values.shape)


@pytest.mark.parametrize(
    "values",
    [
        NORMAL,
        NORMAL * 1e-200,
        printed(NORMAL, "%.18e"),
        np.zeros(5),
        np.zeros((0, 3)),
        RNG.integers(0, 2, 500).astype(np.uint8),
        RNG.integers(0, 10**12, 500).astype(float),
        RNG.integers(0, 2**24, 500).astype(float),
        1000.0 * RNG.integers(0, 10**5, 500),
        np.sign(NORMAL) / 16,
        np.sign(NORMAL) / 10,
        np.sign(NORMAL) / np.sqrt(50),
        RNG.integers(0, 101, 500) * 1e-6,
        np.array([0.1 + 0.2, 1.5, 0.25]),
    ],
)
def test_exact_and_full_values(values):
    assert infer_precision(values) == Precision()


@pytest.mark.parametrize("decimals", [3, 4, 6, 10, 13])
def test_fixed_decimals(decimals):
    found = infer_precision(NORMAL.round(decimals))
    assert (found.relative, found.absolute) == (
        EPSILON,
        pytest.approx(0.5 * 10.0**-decimals, rel=1e-9, abs=0),
    )
    assert type(found.absolute) is type(found.relative) is float


@pytest.mark.parametrize("scale", [1e-40, 1e-6, 1, 1e9])
@pytest.mark.parametrize("digits", [5, 6, 10, 15])
def test_significant_digits(digits, scale):
    assert infer_precision(printed(NORMAL * scale, f"%.{digits}g")) == Precision(5 * 10.0**-digits)


@pytest.mark.parametrize("form", ["%s", "%.9g", "%.12g", "%.12f", "%.16g", "%.18e"])
def test_float32_widened_or_printed(form):
    single = NORMAL.astype(np.float32)
    for values in (single, single.astype(float), (single * 1e10).astype(float), printed(single, form)):
        assert infer_precision(values).relative == SINGLE


def test_decimals_that_were_loaded_as_float32():
    assert infer_precision(NORMAL.round(3).astype(np.float32)) == Precision(SINGLE, 0.0005)
    assert infer_precision(np.float32([0.1, 0.3])) == Precision(SINGLE)


def test_few_values_among_zeros_or_beside_a_column_of_ones():
    mostly_zero = np.zeros(100_000)
    mostly_zero[RNG.integers(0, 100_000, 20)] = NORMAL[0, :20].round(4)
    beside_ones = np.column_stack([np.ones(512), RNG.standard_normal((512, 10)).round(4)])
    assert infer_precision(mostly_zero).absolute == infer_precision(beside_ones).absolute == 5e-5


@given(st.integers(0, 10**6), st.integers(5, 40), st.sampled_from(["%.4f", "%.7f", "%.5g", "%.11g", "%.15g"]))
def test_the_bound_covers_the_true_error(seed, size, form):
    true = np.random.default_rng(seed).standard_normal(size)
    stored = printed(true, form)
    found = infer_precision(stored)
    assert np.all(np.abs(stored - true) <= 1.1 * (found.absolute + found.relative * np.abs(stored)))


@pytest.mark.parametrize(
    ("n", "span"), [(4, 100), (10, 1000), (30, 10**5), (100, 2), (100, 10**6), (500, 10**6)]
)
def test_grid_steps_of_scaled_integers(n, span):
    whole = RNG.integers(0, span, (40, n))
    whole[:, 0], whole[:, 1::7] = 0, whole[:, 1::7] | 1
    factors = 10 ** RNG.uniform(-6, 6, 40)
    steps = factors * np.gcd.reduce(whole, axis=1)
    np.testing.assert_allclose(grid_steps(whole * factors[:, None]), steps, rtol=1e-13)


def test_no_grid():
    assert not grid_steps(np.vstack([NORMAL, np.zeros(50)])).any()
    assert grid_steps(np.zeros((0, 5))).shape == (0,)
