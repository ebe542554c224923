import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bcs
from bcs.core import qubo


def test_a_qubo_is_the_same_in_tiles(planted, monkeypatch):
    problem = bcs.Problem(*planted()[:2])
    whole = bcs.Qubo.of(problem, 0.1).matrix
    monkeypatch.setattr(qubo, "BAND", 1)
    tiled = bcs.Qubo.of(problem, 0.1).matrix
    assert np.allclose(tiled, whole, rtol=0, atol=1e-14)
    assert np.array_equal(tiled, tiled.T)


@given(st.integers(1, 12), st.integers(0, 12), st.floats(-1, 1), st.integers(0, 99))
def test_the_qubo_is_the_penalised_misfit(planted, n, m, lam, seed):
    A, y, _ = planted(n, m, seed=seed)
    qubo, states = bcs.Qubo.of(bcs.Problem(A, y), lam), np.random.default_rng(seed).integers(2, size=(5, n))
    expected = lam * states.sum(axis=1) + ((states @ A.T - y) ** 2).sum(axis=1)
    assert qubo.energies(states) == pytest.approx(expected)
    assert qubo.to_bqm().energies((states, range(n))) == pytest.approx(expected)
