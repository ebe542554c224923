import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bcs
from bcs.testing import assert_conforms
from bcs_tomography import Geometry, Tomography

geometries = st.builds(
    Geometry,
    angles=st.lists(st.floats(-400, 400) | st.sampled_from([0, 45, 90, 180]), min_size=1, max_size=4).map(
        np.array
    ),
    bins=st.integers(1, 14),
    size=st.integers(1, 9),
    pixel=st.sampled_from([0.4, 1, 2.5]),
    source_distance=st.just(math.inf) | st.floats(17, 100),
    centre=st.none() | st.floats(-3, 15),
    shift=st.sampled_from([0, 0.5]),
)


@given(geometries)
def test_the_operator_its_transpose_and_the_matrix_are_one(geometry):
    support = np.random.default_rng(0).integers(3, size=(geometry.size, geometry.size)) / 2
    A, stored = geometry.operator(support), geometry.matrix(support).toarray()
    assert np.allclose(A @ np.eye(A.shape[1]), stored, rtol=0, atol=1e-10)
    assert np.allclose(A.T @ np.eye(A.shape[0]), stored.T, rtol=0, atol=1e-10)


@pytest.mark.parametrize("distance", [math.inf, 150])
def test_a_disc_casts_its_chords(distance):
    geometry = Geometry(np.array([0, 30, 45, 90, 200]), 120, 100, source_distance=distance)
    rows, columns = np.indices((100, 100)) - 49.5
    disc = np.clip(20.5 - np.hypot(columns - 15, -rows - 22), 0, 1)
    turn, t = np.radians(geometry.angles)[:, None], np.arange(120) - 59.5
    u, v = 15 * np.cos(turn) + 22 * np.sin(turn), 22 * np.cos(turn) - 15 * np.sin(turn)
    miss = (u - t * (1 + v / distance)) / np.hypot(1, t / distance)
    assert np.abs(geometry.project(disc) - 2 * np.sqrt(np.maximum(400 - miss**2, 0))).mean() < 0.08


@pytest.mark.parametrize("geometry", ["parallel", "fan"])
def test_the_problem_draws_a_picture_that_is_recovered(geometry):
    source = Tomography(size=16, views=8, geometry=geometry)
    instance = source.generate(bcs.get_prior("ising"), np.random.default_rng(0))
    problem = instance.problem
    assert instance.shape == (16, 16) and problem.m == source.alpha * 256 and problem.prior.name == "ising"
    assert (bcs.solve(problem.A, problem.y, "spatial", shape=(16, 16)).x == instance.signal).all()


def test_the_problem_conforms():
    assert_conforms(Tomography)


@pytest.mark.parametrize("option", [{"views": 0}, {"size": 0}, {"range": 400}, {"geometry": "cone"}])
def test_the_problem_refuses_bad_options(option):
    with pytest.raises(bcs.InputError, match=f"problem.{next(iter(option))}"):
        Tomography(**option)
