"""What users made with release 0.1.0 stays the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import released_plugin

import bcs
from bcs.cli import config
from bcs.learning.model import Model
from bcs.solving import trial

STORED = Path(__file__).parent / "stored"

# The words of a run, and from its third trial in that release: the solver's seed, the ones, and y[0].
DRAWS = [
    ("", 2064267207, 20, -0.305073647),
    ("seed=3 problem.n=30 problem.noise_std=0.1", 43447649, 6, -0.554292970),
    ("problem=bernoulli01 prior=flipping", 142931047, 18, 8.000000000),
    ("problem=hadamard problem.n=64 prior=deviation", 272111741, 14, -0.500000000),
    ("problem=image problem.size=8", 1991218990, 12, 0.629241403),
    ("solver=sa_numba selector=fixed paired=false", 2140066217, 13, 0.379694663),
]


@pytest.mark.parametrize(("words", "seed", "ones", "first"), DRAWS)
def test_a_seed_draws_the_same_instance(words, seed, ones, first):
    instance, solver_seed = trial.draw(config.single(words.split()).first, 2)
    assert (solver_seed, instance.signal.sum()) == (seed, ones)
    assert instance.problem.y[0] == pytest.approx(first, abs=1e-8)


ROWS = {
    "problem": "gaussian",
    "prior": "bernoulli",
    "solver": "sa_numba",
    "note": None,
    "selector": "bayes",
    "n": 30,
    "alpha": [0.1, 0.9],
    "density": 0.5,
    "noise_std": 0.0,
    "time_limit": None,
    "paired": True,
    "m": [3, 27],
    "scale": [1.050491197386638, 1.0057612108545066],
    "seed": 0,
    "trial": 0,
    "lam": 0.0,
    "status": ["no_fit", "recovered"],
    "mse": [0.3333333333333333, 0.0],
    "exact": [False, True],
    "bit_errors": [10, 0],
    "residual": [0.03287405380509227, 0.0],
    "seconds": [0.0011006220001945621, 0.0008596440002293093],
    "error": None,
    "info": ['{"energy": 0.0010807034135806859}', '{"energy": 8.881784197001252e-16, "evidence": "chance"}'],
    "key": [-8996186050711886851, 4505498936336592366],
    "selector.temperature": 0.1,
    "solver.reads": 5,
    "solver.sweeps": 1000,
}


def test_stored_results_open_with_every_column_and_value():
    rows = bcs.load(STORED / "format1")
    for column, expected in ROWS.items():
        found = [None if pd.isna(value) else value for value in rows[column].tolist()]
        assert found == (expected if isinstance(expected, list) else [expected] * 2), column


@pytest.mark.parametrize(
    ("selector", "lambdas"),
    [
        ("rf", [0.023, 0.075, 0.0345, 0.002]),
        ("nn", [0.07190796649841238, 0.09042565535641114, 0.09808683308934876, 0.1]),
        ("table", [0.05, 0.05, 0.05, 0]),
    ],
)
def test_a_stored_selector_predicts_the_same_lambdas(call, selector, lambdas):
    shutil.copy(STORED / "selector1.npz", "model.npz")
    for (m, density), lam in zip([(3, 0.1), (4, 0.2), (5, 0.15), (7, 0.05)], lambdas, strict=True):
        A = np.ones((m, 12)) / np.sqrt(12)
        np.savez("system.npz", A=A, y=A[:, 0])
        choices = f"solver=sa_numba selector={selector} selector.model=model.npz --density {density}"
        found = json.loads(call(f"solve system.npz {choices} --json").splitlines()[0])
        assert found["lam"] == pytest.approx(lam, rel=1e-9)


def test_a_stored_selector_opens_with_every_array():
    model = Model.load(STORED / "selector1.npz")
    with np.load(STORED / "selector1.npz") as file:
        assert len(file) == 10
        for name in set(file) - {"bcs_selector_format"}:
            np.testing.assert_array_equal(getattr(model, name), file[name], strict=True)


@pytest.mark.parametrize(
    "solver", [released_plugin.Tabu, released_plugin.LeastSquares, released_plugin.Steps]
)
def test_a_released_solver_works_from_python(planted, solver):
    A, y, x = planted(30, 26)
    result = bcs.solve(A, y, solver())
    assert (result.x.tolist(), result.status, result.solver) == (x.tolist(), "recovered", solver.name)


def test_a_released_selector_works_from_python(planted):
    A, y, x = planted(30, 26)
    result = bcs.solve(A, y, released_plugin.Tabu(), released_plugin.Falling(0.1), density=0.25)
    assert result.lam == pytest.approx(0.1 * 30 * np.mean(A**2) * 26 / 30 * 0.5)
    assert np.array_equal(result.x, x)


@pytest.fixture
def installed(cli):
    cli.install("released", "released_plugin")
    return cli


@pytest.mark.parametrize("solver", ["tabu solver.reads=3", "least_squares", "steps"])
def test_released_components_work_together_in_a_run(installed, solver):
    others = "selector=falling prior=leaning problem=signs problem.n=20 theory=counting"
    installed(f"run solver={solver} {others} out=rows")
    row = bcs.load(installed.folder / "rows").iloc[0]
    assert row[["problem", "prior", "solver"]].tolist() == ["signs", "leaning", solver.split()[0]]
    assert (row.status, row.exact, row.m) == ("recovered", True, 20)


def test_a_released_solver_joins_auto_and_a_released_theory_is_asked(installed):
    installed("run solver.members=[steps] problem=signs problem.n=20 out=rows")
    assert json.loads(bcs.load(installed.folder / "rows")["info"][0])["member"] == "steps"
    assert "0.125" in installed("theory theory=counting theory.bits=8 prior=leaning prior.density=0.5")


def test_our_theories_take_a_released_prior():
    assert bcs.get_theory("box_l1").critical_alpha(released_plugin.Leaning(0.2)) == pytest.approx(0.3748696)


CHECK_EACH = """
import sys
from bcs.cli import main

for name in sys.argv[1:]:
    try:
        main(["check", name])
    except SystemExit as end:
        assert not end.code, name
"""


def test_released_components_pass_the_conformance_kit(installed):
    names = ["tabu", "least_squares", "steps", "falling", "leaning", "counting", "signs"]
    (installed.folder / "check_each.py").write_text(CHECK_EACH)
    output = installed(names, module="check_each")
    assert output.count("passed   edge sizes") == len(names)
    assert "failed" not in output
