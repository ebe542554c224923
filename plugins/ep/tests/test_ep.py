import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, optimize, sparse
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs.builtin.hadamard import subsampled_hadamard
from bcs_ep import MessagePassing
from bcs_ep.ep import Ep
from bcs_ep.iteration import Data
from bcs_ep.systems import Balanced

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 2**31)


def bits(rng, shape, density=0.4):
    return (rng.random(shape) < density).astype(float)


def steps(A, y, **known):
    return list(MessagePassing().search(bcs.Problem(A, y, **known), bcs.Context()))


def ill_conditioned(rng, m, n):
    left, _, right = np.linalg.svd(rng.standard_normal((m, n)), full_matrices=False)
    return left * np.logspace(0, -4, m) @ right


MATRICES = {
    "gaussian": lambda rng, m, n: rng.standard_normal((m, n)),
    "zeros and ones": lambda rng, m, n: bits(rng, (m, n), 0.5),
    "huge mean": lambda rng, m, n: 100 + rng.standard_normal((m, n)),
    "scaled rows": lambda rng, m, n: rng.standard_normal((m, n)) * 10 ** rng.uniform(-6, 6, (m, 1)),
    "scaled columns": lambda rng, m, n: rng.standard_normal((m, n)) * 10 ** rng.uniform(-0.5, 0.5, n),
    "repeated rows": lambda rng, m, n: rng.standard_normal((m, n))[np.arange(m + 20) % m],
    "zero rows": lambda rng, m, n: np.vstack([rng.standard_normal((m, n)), np.zeros((9, n))]),
    "tall": lambda rng, m, n: rng.standard_normal((n + 20, m)) @ rng.standard_normal((m, n)),
    "ill-conditioned": ill_conditioned,
    "sparse": lambda rng, m, n: sparse.csr_array(bits(rng, (m, n), 15 / m)),
    "hadamard": lambda rng, m, n: subsampled_hadamard(m, n, rng),
    "operator with a mean": lambda rng, m, n: aslinearoperator(1 + rng.standard_normal((m, n))),
}


@pytest.mark.parametrize("n", [120, 500])
@pytest.mark.parametrize("kind", MATRICES)
def test_recovers_under_every_kind_of_matrix(kind, n):
    rng = np.random.default_rng(n)
    A, x = MATRICES[kind](rng, int(0.62 * n), n), bits(rng, n)
    result = bcs.solve(A, A @ x, "ep")
    assert np.array_equal(result.x, x)
    assert np.abs(result.estimate - x).max() < 0.02


@pytest.mark.parametrize("kind", ["gaussian", "zeros and ones", "scaled columns", "sparse"])
def test_recovers_where_a_is_too_large_to_factorise(kind):
    rng = np.random.default_rng(0)
    A, x = MATRICES[kind](rng, 1350, 2500), bits(rng, 2500)
    assert np.array_equal(bcs.solve(A, A @ x, "ep").x, x)


@pytest.mark.parametrize("side", [128, 150])
@pytest.mark.parametrize("noise_std", [0, 0.03])
def test_recovers_an_image_through_a_fast_transform(side, noise_std):
    rng = np.random.default_rng(side)
    x = (np.indices((side, side)) // 16).sum(axis=0).ravel() % 2.0
    A = subsampled_hadamard(int(0.55 * x.size), x.size, rng)
    result = bcs.solve(A, A @ x + noise_std * rng.standard_normal(A.shape[0]), "ep")
    assert np.array_equal(result.x, x)
    assert result.info["iterations"] < 25


@pytest.mark.parametrize("kind", ["gaussian", "zeros and ones", "repeated rows"])
def test_learns_the_density_and_the_noise(kind):
    rng = np.random.default_rng(1)
    A, x = MATRICES[kind](rng, 400, 800) / np.sqrt(800), bits(rng, 800, 0.8)
    result = bcs.solve(A, A @ x + 0.02 * rng.standard_normal(len(A)), "ep")
    assert np.array_equal(result.x, x)
    assert result.info["density"] == pytest.approx(x.mean(), abs=0.005)
    assert result.info["noise_std"] == pytest.approx(0.02, rel=0.12)


@pytest.mark.parametrize(
    ("m", "noise_std", "given_std"), [(150, 0.0, None), (250, 0.15, None), (350, 0.3, 0.3)]
)
def test_probabilities_are_calibrated_where_recovery_fails(planted, m, noise_std, given_std):
    instances = [planted(500, m, 0.3, seed, noise_std) for seed in range(20)]
    p = np.concatenate(
        [bcs.solve(A, y, "ep", noise_std=given_std, iterations=20).estimate for A, y, _ in instances]
    )
    truth = np.concatenate([x for *_, x in instances])
    for chosen in (p < 0.1, (p > 0.1) & (p < 0.5), p > 0.5):
        assert truth[chosen].mean() == pytest.approx(p[chosen].mean(), abs=0.05)


def test_error_below_the_threshold_is_that_of_state_evolution(planted):
    A, y, x = planted(3000, 1050, 0.5)
    problem = bcs.Problem(A, y)
    *_, last = MessagePassing().search(problem, bcs.Context())
    expected = bcs.get_theory("amp").mse(bcs.get_prior("bernoulli", density=0.5), 0.35)
    assert np.mean((last.solution.estimate - x) ** 2) == pytest.approx(expected, rel=0.1)


def test_recovers_more_than_the_linear_program(planted):
    ours = theirs = 0
    for seed in range(120):
        A, y, x = planted(100, 45, 0.5, seed)
        ours += np.array_equal(bcs.solve(A, y, "ep").x, x)
        theirs += np.allclose(optimize.linprog(np.ones(100), A_eq=A, b_eq=y, bounds=(0, 1)).x, x, atol=1e-6)
    assert ours >= 1.5 * theirs > 0


def tomography(rng, side, count):
    down, across = np.indices((side, side)).reshape(2, -1)
    slopes = [(1, 0), (0, 1), (1, 1), (1, -1), (1, 2), (2, -1)][:count]
    rays = [np.unique(a * across + b * down, return_inverse=True)[1] for a, b in slopes]
    A = sparse.vstack([sparse.csr_array((np.ones(side**2), (ray, np.arange(side**2)))) for ray in rays])
    return A, (ndimage.gaussian_filter(rng.standard_normal((side, side)), 2).ravel() > 0.03).astype(float)


def pooling(rng, m, n):
    rows = rng.random((m, n)).argsort(axis=0)[:4].ravel()
    return sparse.csr_array((np.ones(4 * n), (rows, np.tile(np.arange(n), 4))), (m, n)), bits(rng, n, 0.1)


def test_recovers_whatever_box_least_squares_does():
    rng = np.random.default_rng(0)
    systems = [tomography(rng, side, count) for side in (12, 21) for count in (3, 4, 5)]
    systems += [pooling(rng, m, 120) for m in range(30, 54, 2)]
    compared = 0
    for A, x in systems:
        peer = optimize.lsq_linear(A.toarray(), A @ x, (0, 1), "bvls").x
        if np.abs(peer - x).max() < 1e-3:
            compared += 1
            assert np.array_equal(A @ bcs.solve(A, A @ x, "ep").x, A @ x)
    assert compared >= 8


def test_recovers_a_published_phantom(shared):
    from PIL import Image

    x = (np.asarray(Image.open(shared / "data/images/spiral.png").convert("L")) > 0).ravel()
    A, _ = tomography(np.random.default_rng(0), 128, 6)
    assert np.array_equal(bcs.solve(A, A @ x, "ep").x, x)


@pytest.mark.parametrize("n", [60, 600, 2500])
@pytest.mark.parametrize("flaw", ["zero", "twin"])
def test_columns_that_cannot_be_told_apart_still_give_a_fit(planted, n, flaw):
    A, _, x = planted(n, int(0.6 * n))
    A[:, 0] = A[:, 1] if flaw == "twin" else 0
    x[:2] = 0, 1
    assert bcs.solve(A, A @ x, "ep").status == "fits"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize(
    ("A", "x"),
    [
        (np.zeros((0, 3)), [0, 1, 0]),
        (np.zeros((2, 3)), [0, 1, 0]),
        (np.array([[2.0]]), [1]),
        (np.array([[2.0]]), [0]),
        (np.ones((30, 1)), [1]),
        (np.ones((20, 5)), [1, 1, 1, 1, 1]),
        (np.eye(4), [0, 1, 1, 0]),
        (np.array([[1.0, -1.0]]), [1, 0]),
    ],
)
def test_degenerate_systems(form, A, x):
    assert bcs.solve(form(A), A @ x, "ep").status.is_fit


@pytest.mark.parametrize("given_density", [False, True])
@pytest.mark.parametrize("density", [0, 1])
def test_constant_signals(planted, density, given_density):
    A, y, x = planted(density=density)
    assert np.array_equal(bcs.solve(A, y, "ep", density=density if given_density else None).x, x)


@given(seeds, st.integers(1, 12), st.integers(1, 12), st.sampled_from([1e-9, 1.0, 1e9]), st.booleans())
def test_any_y_gives_probabilities(seed, m, n, size, exact):
    rng = np.random.default_rng(seed)
    A, y = rng.integers(-1, 3, (m, n)).astype(float), size * rng.standard_normal(m)
    estimates = [
        step.solution.estimate for step in steps(A, y, noise_std=0 if exact else None) if step.solution
    ]
    assert estimates
    assert all(np.all((p >= 0) & (p <= 1)) for p in estimates)


@given(seeds, st.sampled_from([1e-6, 1e6]))
def test_scale_and_order_make_no_difference(planted, seed, scale):
    A, y, x = planted(60, 48, seed=seed)
    order = np.random.default_rng(seed).permutation(60)
    assert np.array_equal(bcs.solve(A, y, "ep").x, x)
    assert np.array_equal(bcs.solve(scale * A[:, order], scale * y, "ep").x, x[order])


@given(seeds, st.sampled_from(["gaussian", "zeros and ones", "scaled rows", "sparse"]), st.booleans())
def test_the_balanced_system_agrees_with_its_matrix(seed, kind, as_given):
    sensing = bcs.Sensing(MATRICES[kind](np.random.default_rng(seed), 30, 50))
    system = Balanced(sensing, as_given)
    B = system.forward(np.eye(50))
    assert np.allclose(system.backward(np.eye(30)), B.T)
    assert np.allclose(system.column_energies, np.sum(B**2, axis=0))
    assert 0.8 < system.curvature / np.linalg.norm(B, 2) ** 2 < 1.2


def test_one_bit_has_its_exact_posterior():
    stage = Ep(Data(bcs.Sensing(np.array([[2.0]])), np.array([0.7]), 0.3, 1.5))
    stage.step()
    odds = 0.3 / 0.7 * np.exp((0.7**2 - 1.3**2) / (2 * 1.5**2))
    assert stage.p[0] == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize("kind", ["gaussian", "zeros and ones", "scaled rows", "repeated rows", "hadamard"])
def test_a_batch_solves_nearly_all_columns_by_itself(kind):
    rng = np.random.default_rng(0)
    sensing = bcs.Sensing(MATRICES[kind](rng, 120, 200))
    signals = bits(rng, (700, 200), rng.uniform(0, 1, (700, 1)))
    problems = [bcs.Problem(sensing, y, y_precision=bcs.Precision()) for y in (sensing.A @ signals.T).T]
    solutions = MessagePassing().solve_batch(problems, bcs.Context())
    right = np.all([solution.x for solution in solutions] == signals, axis=1)
    assert right.mean() > 0.98
    densities = np.array([solution.info["density"] for solution in solutions])
    assert np.abs(densities - signals.mean(axis=1))[right].max() < 0.01


def test_a_batch_learns_each_noise_level(planted):
    rng = np.random.default_rng(0)
    A, X, noise = planted(300, 220)[0], bits(rng, (300, 3)), np.array([0, 0.01, 0.04])
    result = bcs.solve(A, A @ X + noise * rng.standard_normal((220, 3)), "ep")
    assert np.array_equal(result.x, X)
    assert [column["noise_std"] for column in result.info["columns"]] == pytest.approx(noise, 0.15, 1e-9)


def test_a_hopeless_search_ends_soon_and_repeats_itself(planted):
    A, y, _ = planted(100, 20, 0.5)
    first, second = ([step.effort for step in steps(A, y)] for _ in range(2))
    assert first == second
    assert 0 < sum(first) < 0.02


def test_limits_give_the_belief_so_far(planted):
    A, y, x = planted(2000, 900, 0.5)
    few, hurried = bcs.solve(A, y, "ep", iterations=2), bcs.solve(A, y, "ep", time_limit=0)
    assert (few.info["limit"], few.info["iterations"]) == ("iterations", 2)
    assert (hurried.info["limit"], hurried.info["iterations"]) == ("time", 1)
    assert np.mean(few.x == x) > 0.7
    assert np.mean(hurried.x == x) > 0.7


@pytest.mark.parametrize("iterations", [0, -3, 2.5, "many"])
def test_refuses_bad_iterations(iterations):
    with pytest.raises(bcs.InputError, match="iterations"):
        MessagePassing(iterations)


def test_the_dense_path_needs_only_numpy():
    code = """
import sys, numpy as np, bcs, bcs_ep
A = np.random.default_rng(0).standard_normal((20, 100))
list(bcs_ep.MessagePassing().search(bcs.Problem(A, A[:, :50].sum(axis=1)), bcs.Context()))
assert not {"scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
