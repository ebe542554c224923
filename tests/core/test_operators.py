"""The three kinds of operator agree with the matrix that they stand for, and so do its factorisations."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs.core import precision
from bcs.core.sensing import Dense, MatrixFree, Sparse
from bcs.core.whitening import by_cholesky

KINDS = {Dense: np.asarray, Sparse: sparse.csr_array, MatrixFree: aslinearoperator}
seeds, kinds = st.integers(0, 2**32), st.sampled_from(list(KINDS))


@st.composite
def matrices(draw):
    """Wide or tall, of any rank, with uneven rows, in any unit."""
    rng = np.random.default_rng(draw(seeds))
    m, n = draw(st.integers(1, 20)), draw(st.integers(1, 20))
    rank = draw(st.integers(1, min(m, n)))
    left, right = (np.linalg.qr(rng.standard_normal((side, rank)))[0] for side in (m, n))
    return left @ right.T * rng.uniform(1, 10, (m, 1)) * draw(st.sampled_from([1e-100, 1, 1e100])), rank


@pytest.mark.parametrize("kind", KINDS)
def test_the_class_follows_the_matrix_and_survives_pickling(kind):
    A = np.arange(6.0).reshape(2, 3)
    sensing = pickle.loads(pickle.dumps(bcs.Sensing(KINDS[kind](A))))
    assert type(sensing) is kind
    assert sensing.is_stored == (kind is not MatrixFree)
    assert np.array_equal(sensing.dense, A)
    assert np.array_equal(sensing.row_sums, [3, 12])


@given(seeds, kinds)
def test_chosen_rows_keep_their_kind(seed, kind):
    rng = np.random.default_rng(seed)
    A, rows = rng.standard_normal((7, 5)), rng.permutation(7)[:3]
    chosen = bcs.Sensing(KINDS[kind](A)).take_rows(rows)
    assert type(chosen) is kind
    assert np.allclose(chosen.dense, A[rows])


@given(seeds, st.sampled_from([Dense, Sparse]), st.sampled_from([(), (3,)]))
def test_products_with_the_squares_of_stored_entries_are_exact(seed, kind, batch):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((6, 9)) * (rng.random((6, 9)) < 0.5)
    sensing, v, u = bcs.Sensing(KINDS[kind](A)), rng.random((9, *batch)), rng.random((6, *batch))
    assert np.allclose(sensing.squared(v), A**2 @ v)
    assert np.allclose(sensing.squared(u, transposed=True), (A**2).T @ u)
    assert np.allclose(sensing.column_energies(np.arange(6.0)), np.arange(6.0) @ A**2)
    assert np.allclose(sensing.row_norms, np.linalg.norm(A, axis=1))


@pytest.mark.parametrize("batch", [(), (3,)])
def test_products_with_the_squares_of_an_operator_are_about_right(batch):
    rng = np.random.default_rng(0)
    A = rng.choice([-1.0, 1], (200, 300)) * rng.uniform(1, 3, (200, 1))
    sensing, v, u = bcs.Sensing(aslinearoperator(A)), rng.random((300, *batch)), rng.random((200, *batch))
    assert np.median(np.abs(sensing.squared(v) / (A**2 @ v) - 1)) < 0.3
    assert sensing.squared(u, transposed=True) == pytest.approx((A**2).T @ u, rel=0.1)


@given(matrices(), kinds, st.booleans(), st.booleans())
def test_the_svd_has_the_rank_and_gives_back_the_matrix(case, kind, unit_rows, accurate):
    A, rank = case
    sensing = bcs.Sensing(KINDS[kind](A))
    svd = sensing.svd(unit_rows=unit_rows, accurate=accurate)
    assert np.allclose(svd.left * svd.values @ svd.right, A * svd.weights[:, None])
    assert np.allclose(svd.left.T @ svd.left, np.eye(rank))
    assert np.allclose(svd.right @ svd.right.T, np.eye(rank))
    assert np.allclose(svd.whitener @ A, svd.right)
    assert sensing.svd(unit_rows=unit_rows, accurate=accurate) is svd


@given(matrices())
def test_orthonormal_rows_span_those_of_the_matrix(case):
    A, rank = case
    rows, whitener = bcs.Sensing(A).orthonormal_rows(bcs.Context())
    assert np.allclose(rows @ rows.T, np.eye(rank), atol=1e-5)
    assert np.allclose(whitener @ A, rows)


def test_orthonormal_rows_keep_directions_that_the_gram_matrix_loses():
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.standard_normal((side, 20)))[0] for side in (20, 30))
    rows, _ = bcs.Sensing(left * np.geomspace(1, 1e-9, 20) @ right.T).orthonormal_rows(bcs.Context())
    assert np.allclose(rows.T @ rows, right @ right.T, atol=1e-5)


@given(seeds, st.integers(1, 300), st.sampled_from([0, 0.1]))
def test_cholesky_whitens_as_far_as_the_ridge_allows(seed, m, ridge):
    rng = np.random.default_rng(seed)
    A, weights = rng.standard_normal((m, 2 * m)), rng.uniform(1, 2, m) / m**0.5
    rows, whitener = by_cholesky(A, weights, ridge)
    assert np.allclose(whitener @ A, rows)
    assert np.allclose(rows @ rows.T + ridge * (whitener / weights) @ (whitener / weights).T, np.eye(m))


@given(seeds, st.floats(0.01, 100))
def test_the_whitener_for_noise_whitens_the_covariance_of_y(seed, ratio):
    A = 3 * np.random.default_rng(seed).standard_normal((5, 9))
    whitener = bcs.Sensing(A).whitener(ratio)
    assert np.allclose(whitener @ (A @ A.T + ratio * np.eye(5)) @ whitener.T, np.eye(5))


@given(seeds, st.integers(1, 17), st.sampled_from("fg"), st.booleans(), st.integers(-8, 17))
def test_a_glance_at_the_digits_gives_the_precision_that_a_full_look_does(seed, digits, style, single, power):
    values = np.random.default_rng(seed).standard_normal(20) * 10.0**power
    values = values.astype(np.float32 if single else float).tolist()
    written = np.array([float(f"{value:.{digits}{style}}") for value in values])
    glance = precision.infer_precision(written)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(precision, "_uses_every_digit", lambda size: False)
        assert glance == precision.infer_precision(written)
