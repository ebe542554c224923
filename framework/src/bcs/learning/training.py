"""The annealing paper's recipe: each regime's best lambda, then a forest and a network fitted to them."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score, root_mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPRegressor

from bcs.core.errors import InputError
from bcs.learning.model import LEAF, Model, features
from bcs.results.reading import TOTALS, summarise, tables
from bcs.results.store import Store

SEED = 42
REGIME = ["n", "alpha", "density"]
CANDIDATE = "selector.value"
FEWEST_REGIMES = 8
SCORES = ("set", "model", "MAE", "MSE", "RMSE", "R2")
METRICS = mean_absolute_error, mean_squared_error, root_mean_squared_error, r2_score
Score = tuple[str | float, ...]  # a line under SCORES


def best_lambdas(folder: Path, keys: np.ndarray | None = None) -> np.ndarray:
    """For each regime: n, alpha, density, and the candidate of least mean MSE; the smallest on a tie."""
    summary = summarise(folder, keys)
    if CANDIDATE not in summary or summary[CANDIDATE].nunique() < 2:
        raise InputError(
            f"{folder} is no search. Sweep a sampler with selector=fixed selector.value=1e-6:1:50"
        )
    summary = summary[summary[CANDIDATE].notna()]
    if mixed := [
        name for name in summary if name not in [*REGIME, CANDIDATE, *TOTALS] and summary[name].nunique() > 1
    ]:
        raise InputError(f"{folder} mixes several values of {mixed[0]}. Train on a folder with one")
    if summary.errors.any() or not summary.scored.all():
        raise InputError(f"some solves in {folder} failed or have no true signal. Rerun the sweep first")
    cells = summary[[*REGIME, CANDIDATE]].astype(float).assign(mse=(summary.mse / summary.scored).round(12))
    best = cells.sort_values([*REGIME, "mse", CANDIDATE]).drop_duplicates(REGIME)
    if len(cells) < len(best) * summary[CANDIDATE].nunique():
        raise InputError(
            f"the search in {folder} is unfinished: some regimes lack candidates. Rerun the sweep first"
        )
    best[CANDIDATE] /= best.n.map(_scales(folder, keys))
    return best[[*REGIME, CANDIDATE]].to_numpy()


def _scales(folder: Path, keys: np.ndarray | None) -> pd.Series:
    """The ensemble's N mean(A^2) at each size, to two digits. It is 1 for the papers'."""
    parts = (table.select(["n", "m", "scale"]).to_pandas().query("m > 0") for table in tables(folder, keys))
    sums = pd.concat(part.groupby("n").scale.agg(["sum", "count"]) for part in parts).groupby("n").sum()
    return (sums["sum"] / sums["count"]).map(lambda scale: float(f"{scale:.2g}"))


def _fit(table: np.ndarray) -> dict[str, BaseEstimator]:
    regressors = {
        "rf": RandomForestRegressor(100, random_state=SEED),
        "nn": MLPRegressor(hidden_layer_sizes=(64, 32), max_iter=500, random_state=SEED),
    }
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {name: regressor.fit(features(table), table[:, 3]) for name, regressor in regressors.items()}


@dataclass
class Training:
    """Both regressors, fitted to four fifths of the regimes."""

    table: np.ndarray

    def __post_init__(self) -> None:
        if len(self.table) < FEWEST_REGIMES:
            raise InputError(
                f"training needs {FEWEST_REGIMES} regimes (n, alpha, density), not {len(self.table)}"
            )
        self.seen, self.held_out = train_test_split(self.table, test_size=0.2, random_state=SEED)
        self.regressors = _fit(self.seen)

    def residuals(self) -> dict[str, np.ndarray]:
        return {
            name: self.held_out[:, 3] - each.predict(features(self.held_out))
            for name, each in self.regressors.items()
        }

    def scores(self, test: np.ndarray | None = None) -> list[Score]:
        """On the held-out regimes, which choose the model, and on a test set that has no part in that choice.

        With no `test` from another search, a quarter of the training regimes are set aside for a second fit.
        """
        name, regressors = "independent search", self.regressors
        if test is None:
            rest, test = train_test_split(self.seen, test_size=0.25, random_state=SEED)
            name, regressors = "independent split", _fit(rest)
        return _scores("held-out", self.regressors, self.held_out) + _scores(name, regressors, test)

    def model(self, folder: Path) -> Model:
        trees = [estimator.tree_ for estimator in self.regressors["rf"].estimators_]  # nodes come depth first
        split = np.concatenate([np.maximum(tree.feature, LEAF) for tree in trees]).astype(np.int8)
        value = [np.where(tree.feature < 0, tree.value[:, 0, 0], tree.threshold) for tree in trees]
        right = [np.maximum(tree.children_right - np.arange(tree.node_count), 0) for tree in trees]
        network = self.regressors["nn"]
        first, second, third = map(np.vstack, zip(network.coefs_, network.intercepts_, strict=True))
        runs = [
            {key: run.get(key) for key in ("arguments", "versions")}
            for run in Store(folder).manifest()["runs"]
        ]
        return Model(
            self.table,
            np.cumsum([0] + [tree.node_count for tree in trees[:-1]]),
            split,
            np.concatenate(value),
            np.concatenate(right).astype(np.int32),
            first,
            second,
            third,
            np.array(json.dumps(runs)),
        )


def _scores(name: str, regressors: dict[str, BaseEstimator], table: np.ndarray) -> list[Score]:
    lines: list[Score] = []
    for model, regressor in regressors.items():
        pair = table[:, 3], regressor.predict(features(table))
        lines.append((name, model, *(round(float(metric(*pair)), 3) for metric in METRICS)))
    return lines
