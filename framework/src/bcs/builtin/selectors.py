"""Rules for lambda that need no training."""

import math
from dataclasses import dataclass

from bcs.core.errors import InputError, require_range
from bcs.core.problem import Problem


@dataclass
class Fixed:
    """The given lambda, as it is."""

    name = "fixed"
    value: float = 0.05

    def __post_init__(self) -> None:
        if not math.isfinite(self.value):
            raise InputError(f"selector.value must be a finite number, not {self.value}")

    def select(self, problem: Problem) -> float:
        return self.value


@dataclass
class Bayes:
    """The prior's log odds at the temperature where annealing freezes; negative for dense signals."""

    name = "bayes"
    temperature: float = 0.1  # as a share of a column's mean squared norm

    def __post_init__(self) -> None:
        require_range("selector.temperature", self.temperature, 0)

    def select(self, problem: Problem) -> float:
        column = (problem.sensing.scale or 1) * max(problem.m, 1) / problem.n
        density = min(max(problem.likely_density, 0.25 / problem.n), 1 - 0.25 / problem.n)
        # Noise is a temperature of its own: the likelihood is exp(-|A x - y|^2 / (2 sigma^2)).
        temperature = max(self.temperature * column, 2 * (problem.noise_std or 0) ** 2)
        return temperature * math.log((1 - density) / density)
