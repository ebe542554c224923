"""Selectors that were trained on a search, by default the one that ships with bcs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from bcs.builtin.paths import file_digest, path_field
from bcs.core.contract import Selector
from bcs.core.problem import Problem
from bcs.learning.model import REFERENCE, Model

Predictor = Callable[[Model, np.ndarray], float]


@lru_cache(maxsize=8)
def _load(path: str, digest: str) -> Model:
    return Model.load(path)


@lru_cache(maxsize=4096)
def _predict(path: str, digest: str, predictor: Predictor, point: tuple[float, ...]) -> float:
    """Kept within the lambdas that the search chose, which a network can overshoot."""
    model = _load(path, digest)
    return float(np.clip(predictor(model, np.array(point)), model.table[:, 3].min(), model.table[:, 3].max()))


@dataclass
class Learned(Selector):
    predictor: ClassVar[Predictor]
    model: str | None = path_field()

    def __post_init__(self) -> None:
        if self.model is not None:
            _load(*self._source)

    @cached_property
    def _source(self) -> tuple[str, str]:
        path = str(self.model or REFERENCE)
        return path, file_digest(path)

    def fingerprint(self) -> dict[str, str]:
        return {"model": self._source[1]}

    def select(self, problem: Problem) -> float:
        point = problem.n, problem.alpha, problem.likely_density
        return problem.sensing.scale * _predict(*self._source, type(self).predictor, point)


@dataclass
class Forest(Learned):
    """The annealing paper's random forest, on size, alpha and density."""

    name = "rf"
    predictor = Model.forest


@dataclass
class Network(Learned):
    """The annealing paper's neural network, on size, alpha and density."""

    name = "nn"
    predictor = Model.network


@dataclass
class Table(Learned):
    """The searched lambda of the nearest regime."""

    name = "table"
    predictor = Model.nearest
