"""A sweep's trial is `bcs.solve` on its instance. Shortcuts rest on what A shows, not on a promise."""

import numpy as np
import pytest
from scipy import fft

import bcs
from bcs.cli import config
from bcs.solving import trial
from bcs.solving.inputs import as_problems
from bcs.verdict import Fit, judge
from bcs_ep.systems import Balanced

SETTINGS = [
    "problem.n=60 problem.alpha=0.7",
    "problem.n=60 problem.alpha=0.7 problem.noise_std=0.05",
    "problem=bernoulli01 problem.n=40 problem.alpha=0.7",
    "problem=hadamard problem.n=64 problem.alpha=0.7",
]
CASES = [(solver, words) for solver in ("auto", "ep", "mem_admm", "sa_numba") for words in SETTINGS]
CASES += [("ep", f"problem.n={n} problem.alpha={alpha}") for n in (60, 600) for alpha in (0.2, 0.5)]


@pytest.mark.parametrize(("solver", "words"), CASES)
def test_a_trial_gives_what_solve_gives(solver, words):
    cell = config.single([f"solver={solver}", "prior.density=0.3", *words.split()]).first
    for number in range(2):
        _, instance, answer = trial.attempt(cell, number, ctx := bcs.Context())
        problem = instance.problem
        known = {"density": problem.density, "noise_std": problem.noise_std}
        result = bcs.solve(problem.A, problem.y, solver, seed=ctx.seed, threads=1, **known)
        assert result.status == answer.verdict.status
        assert result.estimate == pytest.approx(answer.solution.estimate, abs=1e-9)


def with_a_twin(A, rng):
    A[:, 7] = A[:, 400]
    return A


INDEPENDENT = {
    "gaussian": lambda A, rng: 1e3 * A,
    "signs": lambda A, rng: np.sign(A),
    "uniform": lambda A, rng: rng.uniform(-1, 1, A.shape),
}
STRUCTURED = {
    "a mean": lambda A, rng: A + 0.3,
    "uneven rows": lambda A, rng: A * rng.uniform(1, 2, (len(A), 1)),
    "uneven columns": lambda A, rng: A * rng.uniform(0.2, 2, A.shape[1]),
    "correlated rows": lambda A, rng: A + 0.4 * np.roll(A, 1, axis=0),
    "correlated columns": lambda A, rng: A + 0.6 * np.roll(A, 1, axis=1),
    "orthogonal rows": lambda A, rng: fft.dct(np.eye(A.shape[1]), norm="ortho")[1 : len(A) + 1],
    "mostly zeros": lambda A, rng: np.sign(A) * (rng.random(A.shape) < 0.1),
    "two equal columns": with_a_twin,
}


@pytest.mark.parametrize("kind", INDEPENDENT | STRUCTURED)
def test_message_passing_tells_independent_entries_from_structure(kind):
    for rng in map(np.random.default_rng, range(5)):
        sensing = bcs.Sensing((INDEPENDENT | STRUCTURED)[kind](rng.standard_normal((250, 600)), rng))
        assert Balanced(sensing).has_independent_entries == (kind in INDEPENDENT)


@pytest.mark.parametrize("like", [0, 1], ids=["weak", "near twins"])
def test_a_few_odd_columns_among_independent_ones_are_recovered(like):
    rng = np.random.default_rng(15)
    A, x = rng.standard_normal((380, 600)), (rng.random(600) < 0.3) * 1.0
    A[:, :3], x[:6] = 0.01 * A[:, :3] + like * A[:, 3:6], [1, 0, 1, 0, 1, 0]
    assert np.array_equal(bcs.solve(A, A @ x, "ep").x, x)


@pytest.mark.parametrize("seed", range(5))
def test_ample_rows_prove_a_fit_unique_only_if_it_is(seed):
    rng = np.random.default_rng(seed)
    A, x = rng.standard_normal((80, 100)), (np.arange(100) % 2 == 0) * 1.0

    def verdict():
        return judge(Fit(as_problems(A, A @ x)[0], x), bcs.Solution(x))

    assert verdict().evidence == "certificate"
    A[:, 0] = A[:, 1] + A[:, 3]
    assert verdict().status == "fits"
