import itertools

import numpy as np
import pytest

import bcs
from bcs.learning.model import REFERENCE, Model, features
from bcs.learning.training import Training, best_lambdas
from bcs.results.store import Store


def search(folder, mse, scale=1.0):
    """A made-up search, in which `mse(density, lam)` decides."""
    grid = itertools.product([20, 40], [0.2, 0.5, 0.8], [0.1, 0.3, 0.5, 0.7], [0.1, 0.3, 0.5, 0.7], range(2))
    rows = [
        {"key": key, "solver": "sa_numba", "n": n, "m": 5, "alpha": alpha, "density": density, "scale": scale}
        | {"selector.value": lam * scale, "mse": mse(density, lam), "exact": False}
        for key, (n, alpha, density, lam, _) in enumerate(grid)
    ]
    store = Store(folder)
    store.record({})
    store.append(rows)
    return folder


def test_the_best_lambda_is_the_smallest_on_a_tie_and_in_the_papers_scale(tmp_path):
    table = best_lambdas(search(tmp_path, lambda density, lam: float(lam < density), scale=50))
    assert len(table) == 24
    assert table[:, 3] == pytest.approx(table[:, 2])


def test_the_stored_model_predicts_what_scikit_learn_does(tmp_path):
    training = Training(best_lambdas(search(tmp_path, lambda density, lam: abs(lam - density))))
    training.model(tmp_path).save(tmp_path / "model.npz")
    model = Model.load(tmp_path / "model.npz")
    points = np.vstack([features(training.table), np.random.default_rng(0).random((20, 3)) * [60, 1, 1]])
    for name, predict in ("rf", model.forest), ("nn", model.network):
        assert list(map(predict, points)) == pytest.approx(training.regressors[name].predict(points))


def test_train_makes_a_selector_whose_rows_are_its_own(call, tmp_path):
    for shift in (0, 0.2):
        search(tmp_path / f"s{shift}", lambda density, lam, shift=shift: abs(lam - density - shift))
        assert "independent split" in call(f"train s{shift} -o mine.npz")
        call("run solver=sa_numba selector=table selector.model=mine.npz prior.density=0.3 out=r")
    rows = bcs.load("r")
    assert sorted(rows.lam / rows.scale) == pytest.approx([0.3, 0.5])
    assert "not a selector" in call("run solver=sa_numba selector=rf selector.model=r/manifest.json", 2)
    assert "no search" in call("train r", 2)


def test_the_shipped_model_comes_from_the_full_search():
    model = Model.load(REFERENCE)
    assert model.table.shape == (5000, 4)
    assert "--full" in str(model.provenance)
    assert np.isclose(model.table[:, 3, None], np.linspace(1e-6, 1, 50)).any(axis=1).all()
