"""Rules for lambda that need no training."""

import math
from dataclasses import dataclass

from bcs.core.contract import Selector
from bcs.core.errors import InputError, require_range
from bcs.core.problem import Problem
from bcs.core.qubo import FREEZING, rarity, temperature


@dataclass
class Fixed(Selector):
    """The given lambda, as it is."""

    name = "fixed"
    pinned = ("value",)
    value: float = 0.05

    def __post_init__(self) -> None:
        if not math.isfinite(self.value):
            raise InputError(f"selector.value must be a finite number, not {self.value}")

    def select(self, problem: Problem) -> float:
        return self.value


@dataclass
class Bayes(Selector):
    """The prior's log odds at the temperature where annealing freezes; negative for dense signals."""

    name = "bayes"
    pinned = ("temperature",)
    temperature: float = FREEZING  # as a share of a column's mean squared norm

    def __post_init__(self) -> None:
        require_range("selector.temperature", self.temperature, 0)

    def select(self, problem: Problem) -> float:
        return temperature(problem, self.temperature) * rarity(problem)
