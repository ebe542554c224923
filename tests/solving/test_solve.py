"""`bcs.solve`, on the inputs that similar tools get wrong."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import dimod
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import bcs

SOLVERS = ["auto", "sa_numba", "sa_openjij", "dwave_hybrid", "cvxpy_bp", "mem_admm", "ep", "lattice"]
each_solver = pytest.mark.parametrize("solver", SOLVERS)


@each_solver
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_scale_changes_nothing(planted, solver, scale):
    A, y, x = planted(30, 24)
    result = bcs.solve(scale * A, scale * y, solver)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


@pytest.mark.parametrize("solver", ["auto", "cvxpy_bp"])
@given(seed=st.integers(0, 999))
def test_permuting_columns_permutes_x_and_rows_may_be_reordered_and_rescaled(planted, solver, seed):
    A, y, x = planted(40, 34, seed=seed)
    rng = np.random.default_rng(seed)
    rows, columns, gains = rng.permutation(34), rng.permutation(40), 10 ** rng.uniform(-6, 6, 34)
    result = bcs.solve(gains[:, None] * A[rows][:, columns], gains * y[rows], solver)
    assert (result.x.tolist(), result.status) == (x[columns].tolist(), "recovered")


@each_solver
@pytest.mark.parametrize(
    ("A", "y", "statuses"),
    [
        (np.zeros((3, 20)), [0, 0, 0], {"fits"}),
        (np.zeros((3, 20)), [0, 1, 0], {"no_fit", "infeasible"}),
        (np.zeros((0, 20)), [], {"fits"}),
        ([[2.5]], [2.5], {"recovered"}),
        ([[2, 4, 6]], [5], {"no_fit", "infeasible"}),
        ([[2e-6, 4e-6, 6e-6]], [5e-6], {"no_fit", "infeasible"}),
    ],
)
def test_degenerate_systems_get_a_true_status(solver, A, y, statuses):
    assert bcs.solve(A, y, solver, time_limit=0.3).status in statuses


@each_solver
@pytest.mark.parametrize(("m", "density"), [(20, 0), (20, 1), (40, 0.5)])
def test_all_zeros_all_ones_and_tall_systems(planted, solver, m, density):
    A, y, x = planted(24, m, density)
    result = bcs.solve(A, y, solver)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


@each_solver
def test_dependent_rows(planted, solver):
    A, _, x = planted(30, 24)
    A = np.vstack([A, A[:3], A[0] + A[1]])
    result = bcs.solve(A, A @ x, solver)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


@each_solver
@pytest.mark.parametrize("twin", [0, 1])
def test_a_zero_or_repeated_column_only_fits(planted, solver, twin):
    A, _, x = planted(30, 26)
    A[:, 1], x[:2] = twin * A[:, 0], (1, 0)
    result = bcs.solve(A, A @ x, solver)
    assert result.status == "fits"
    assert np.allclose(A @ result.alternatives[0], A @ x)


@pytest.mark.parametrize("form", [np.uint8, bool, np.float32, sparse.csc_matrix, aslinearoperator])
def test_every_form_of_a_matrix_gives_the_same_answer(form):
    rng = np.random.default_rng(0)
    A, x = rng.integers(2, size=(420, 600)).astype(float), rng.random(600) < 0.9
    result = bcs.solve(A.astype(form) if form in (np.uint8, bool, np.float32) else form(A), A @ x)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


@pytest.mark.parametrize("shape", [(40,), (40, 1), (1, 40)])
def test_one_y_in_any_shape(planted, shape):
    A, y, x = planted()
    assert np.array_equal(bcs.solve(A, y.reshape(shape)).x, x)


@pytest.mark.parametrize("solver", ["auto", "sa_numba"])
def test_a_batch_has_a_status_for_each_column(planted, solver):
    A = planted(40, 32)[0]
    X = np.random.default_rng(1).random((40, 10)) < 0.3
    Y = A @ X
    Y[:, 4] += 5
    result = bcs.solve(A, Y, solver, time_limit=2)
    assert [status == "recovered" for status in result.status] == [k != 4 for k in range(10)]
    assert np.array_equal(np.delete(result.x, 4, 1), np.delete(X, 4, 1))


@pytest.mark.parametrize("levels", [(-1, 1), (0, 255), (1, 0), (10.5, 11)])
@pytest.mark.parametrize("decimals", [4, 20])
def test_any_two_levels(planted, levels, decimals):
    A, _, bits = planted(60, 45)
    x = np.where(bits, levels[1], levels[0])
    result = bcs.solve(A.round(decimals), (A @ x).round(decimals), levels=levels)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
def test_a_complex_row_counts_twice(planted, form):
    B, _, x = planted(300, 220)
    A = B[:110] + 1j * B[110:]
    result = bcs.solve(form(A), A @ x, "ep")
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")


def test_rows_of_a_fourier_matrix_with_y_from_an_fft(planted):
    x = planted(64)[2]
    result = bcs.solve(
        np.exp(-2j * np.pi * np.outer(np.arange(8, 33), np.arange(64)) / 64), np.fft.fft(x)[8:33]
    )
    assert np.array_equal(result.x, x)


def test_pandas_labels_align_the_rows_and_name_the_answer(planted):
    A, y, x = planted()
    frame = pd.DataFrame(A, [f"pool{k}" for k in range(40)], [f"sample{k}" for k in range(60)])
    result = bcs.solve(frame, pd.Series(y, frame.index)[::-1])
    assert result.x.to_dict() == dict(zip(frame.columns, x, strict=True))


def test_unknown_noise_is_estimated(planted):
    A, y, x = planted(200, 160, noise_std=0.02)
    result = bcs.solve(A, y)
    assert (result.x.tolist(), result.status) == (x.tolist(), "recovered")
    assert result.info["noise_std"] == pytest.approx(0.02, rel=0.2)
    assert bcs.solve(A, y, noise_std=0, time_limit=0.2).status in ("no_fit", "infeasible")


def test_yes_no_results_get_a_hint():
    rng = np.random.default_rng(0)
    A, x = rng.random((20, 40)) < 0.3, np.arange(40) < 6
    result = bcs.solve(A, A @ x, time_limit=0.5)
    assert result.status in ("no_fit", "infeasible")
    assert "sum" in result.info["hints"][0]


@dataclass
class Careless:
    """Exact, but with its variables in text order, as spins, and with false energies."""

    name = "careless"

    def sample(self, bqm, ctx):
        order = sorted(bqm.variables, key=str)
        states = dimod.keep_variables(dimod.ExactSolver().sample(bqm), order).record.sample
        return dimod.SampleSet.from_samples(
            (2 * states - 1, order), "SPIN", np.arange(len(states)), sort_labels=False
        )


def test_a_samplers_order_and_energies_are_not_trusted(planted):
    A, y, x = planted(12, 10, 0.5)
    assert np.array_equal(bcs.solve(A, y, Careless()).x, x)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"y": [1, 2]}, r"3 rows.*shape is \(2,\)"),
        ({"y": [1, np.inf, 2]}, "infinity at row 2"),
        ({"A": [[1, 1], [1, 1], [1, np.nan]]}, "NaN at row 3, column 2"),
        ({"A": sparse.csr_array([[1, 1], [1, 1], [0, np.nan]])}, "NaN at row 3, column 2"),
        ({"A": [[1, 1], [1], [1, 1]]}, "rectangular"),
        ({"A": [1, 2, 3]}, "must be a matrix"),
        ({"A": np.broadcast_to(1.0, (10**5, 10**5))}, "limit.*sparse matrix"),
        ({"A": np.ones((3, 30_000)), "solver": "sa_numba"}, "at most 20,000.*ep"),
        ({"solver": "magic"}, "unknown solver 'magic'. Choose from: auto"),
        ({"selector": "magic"}, "Choose from: bayes"),
        ({"solver": "sa_numba", "raeds": 2}, "no option 'raeds'.*reads"),
        ({"solver": "sa_numba", "reads": "many"}, "type int"),
        ({"solver": "dimod", "sampler": "dwave.system.LeapHybridSampler"}, "budget"),
        ({"members": ["dwave_hybrid"]}, "cannot join auto"),
        ({"density": 1.5}, "between 0 and 1"),
        ({"noise_std": -1}, "at least 0"),
        ({"noise_std": np.ones(3)}, "single finite number"),
        ({"density": "a"}, "single finite number"),
        ({"noise_std": 1e200}, "between"),
        ({"A": np.full((3, 2), 1e-300)}, "Change their unit"),
        ({"A": np.full((3, 2), 1e200)}, "Change their unit"),
        ({"progress": True}, "function"),
        ({"time_limit": -1}, "at least 0"),
        ({"levels": (1, 1)}, "two different"),
        ({"default_model": [0.5]}, "each of A's 2 columns"),
    ],
)
def test_bad_input_is_named(change, words):
    with pytest.raises(bcs.InputError, match=words):
        bcs.solve(**{"A": np.ones((3, 2)), "y": [1, 1, 1], **change})


@pytest.mark.parametrize("solver", ["auto", "sa_numba"])
@pytest.mark.parametrize(("m", "status"), [(0, "fits"), (3, "no_fit")])
def test_an_operator_with_no_rows_or_no_fit(planted, solver, m, status):
    A, y, _ = planted(3, m)
    assert bcs.solve(aslinearoperator(A), y + 0.1, solver).status == status


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("solver", ["ep", "gibbs"])
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_scale_and_thread_change_nothing(planted, solver, scale):
    A, y, x = planted(40, 20, noise_std=0.2)
    with ThreadPoolExecutor(1) as pool:
        scaled = pool.submit(bcs.solve, scale * A, scale * y, solver, noise_std=0.2 * scale).result()
    assert np.abs(scaled.estimate - bcs.solve(A, y, solver, noise_std=0.2).estimate).mean() < 0.04
    assert np.mean((scaled.estimate - x) ** 2) < 0.8 * np.var(x)
