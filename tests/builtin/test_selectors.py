import pytest

import bcs


@pytest.mark.parametrize("selector", ["bayes", "rf", "nn", "table"])
def test_lambda_follows_the_square_of_the_scale(planted, selector):
    A, y, _ = planted(100, 20, 0.1)
    one, scaled = (bcs.solve(c * A, c * y, "sa_numba", selector, density=0.1, reads=1).lam for c in (1, 30))
    assert one > 0
    assert scaled == pytest.approx(900 * one)


def test_bayes_is_signed_and_a_number_is_taken_as_it_is(planted):
    A, y, _ = planted()
    sparse_lam, dense_lam = (bcs.solve(A, y, "sa_numba", density=density).lam for density in (0.2, 0.8))
    assert dense_lam == pytest.approx(-sparse_lam)
    assert dense_lam < 0
    assert bcs.solve(A, y, "sa_numba", 0.03).lam == 0.03
