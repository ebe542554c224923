"""Which of a search's findings is the answer, and the answer of a search that found nothing."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs.solving import ridge
from bcs.solving.method import Method
from bcs.solving.pipeline import solve_one

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def driven(problem, *solutions, **conditions):
    steps = [bcs.Step(0, solution) for solution in solutions]
    solver = SimpleNamespace(name="listed", search=lambda problem, ctx: steps)
    return solve_one(Method(solver, None, None), problem, bcs.Context(**conditions))


def ridge_errors(A, Y, X, noise_std):
    gram = A @ A.T + 4 * noise_std**2 * np.eye(len(A))
    return np.sum((0.5 + A.T @ np.linalg.solve(gram, Y - A @ np.full_like(X, 0.5)) > 0.5) != X)


@pytest.fixture
def hopeless(planted):
    """A problem, probabilities for it, and a wrong vector that fits by luck."""
    A, y, _ = planted(100, 10, 0.5, noise_std=0.1)
    lucky = bcs.solve(A, y, "sa_numba", noise_std=0.1).x.astype(float)
    return bcs.Problem(A, y, noise_std=0.1), np.linspace(0.3, 0.7, 100), lucky


@pytest.mark.parametrize("order", [1, -1])
def test_a_posterior_beats_a_lucky_fit_which_is_kept(hopeless, order):
    problem, p, lucky = hopeless
    answer = driven(problem, *[bcs.Solution(p, is_posterior=True), bcs.Solution(lucky)][::order])
    assert np.array_equal(answer.solution.estimate, p)
    assert np.array_equal(answer.solution.alternatives, [lucky])
    assert not answer.solution.complete


def test_a_posterior_that_is_too_sure_is_held_to_single_flips():
    problem = bcs.Problem(10 * np.eye(20), np.append(4, np.zeros(19)), density=0.5, noise_std=2)
    answer = driven(problem, bcs.Solution(np.zeros(20), is_posterior=True))
    assert answer.solution.estimate[0] == pytest.approx(1 / (1 + np.exp(2.5)))


def test_listing_answers_with_a_fit(hopeless):
    problem, p, lucky = hopeless
    assert driven(problem, bcs.Solution(p, is_posterior=True), bcs.Solution(lucky), find_all=True).fit.holds


def test_a_list_that_was_cut_is_not_complete(hopeless):
    problem, p, _ = hopeless
    listing = bcs.Solution(p, list(np.eye(100)), complete=True, is_posterior=True)
    assert not driven(problem, listing).solution.complete
    assert driven(problem, listing, find_all=True).solution.complete


def test_a_very_good_vector_found_late_wins(planted):
    A, y, x = planted(100, 40, 0.5, noise_std=0.02)
    posterior = bcs.Solution(np.linspace(0.3, 0.7, 100), is_posterior=True)
    assert np.array_equal(driven(bcs.Problem(A, y), posterior, bcs.Solution(x)).fit.x, x)


@pytest.mark.parametrize("found", [[], [bcs.Solution(np.full(150, 0.07), is_posterior=True)]])
def test_whole_numbers_never_get_all_zeros(found):
    A = 2.0 * np.random.default_rng(0).integers(1000, 9000, (1, 150))
    answer = driven(bcs.Problem(A, np.array([A[0, :10].sum() + 1])), *found)
    assert abs(answer.fit.residual[0]) < 0.9 * A[0, :10].sum()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize("factorised", [True, False])
@pytest.mark.parametrize("told", [0.1, None])
def test_the_last_resort_is_as_good_as_ridge_regression(planted, monkeypatch, form, factorised, told):
    monkeypatch.setattr(ridge, "MOST_WORK", ridge.MOST_WORK * factorised)
    rng = np.random.default_rng(0)
    A, X = planted(100, 50)[0] + 0.1, (rng.random((100, 60)) < 0.3).astype(float)
    Y = A @ X + 0.1 * rng.standard_normal((50, 60))
    result = bcs.solve(form(A), Y, noise_std=told, time_limit=0)
    assert np.sum(result.x != X) <= ridge_errors(A, Y, X, 0.1) * (
        1 if told else 1.04
    )  # which knows the noise
    assert {column["limit"] for column in result.info["columns"]} == {"time"}


@dataclass
class Scripted:
    """Returns a constant, until Ctrl-C comes."""

    name = "scripted"
    value: float
    calls: int = 99

    def solve(self, problem, ctx):
        self.calls -= 1
        if self.calls < 0:
            raise KeyboardInterrupt
        return bcs.Solution(np.full(problem.n, self.value))


def test_a_solver_that_gave_up_is_rescued_and_one_that_finished_is_not(planted):
    A, y, x = planted(100, 60, 0.5)
    assert np.mean(bcs.solve(A, y, Scripted(0.4)).x == x) > 0.75
    assert not bcs.solve(A, y, Scripted(0.0)).x.any()


def test_ctrl_c_in_a_batch_keeps_the_answers_so_far(planted):
    A, y, x = planted(100, 60, 0.5)
    result = bcs.solve(A, np.column_stack([y] * 3), Scripted(1.0, calls=1))
    assert result.x[:, 0].all()
    assert np.mean(result.x[:, 1:] == x[:, None]) > 0.75
    assert [column.get("limit") for column in result.info["columns"]] == [None, "interrupted", "interrupted"]
    with pytest.raises(KeyboardInterrupt):
        bcs.solve(A, y, Scripted(1.0, calls=0))
