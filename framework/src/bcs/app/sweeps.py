"""Grids: composing one from the words of `bcs sweep`, solving all of it, and solving a single trial."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bcs.cli.config import Composer, complete_overrides
from bcs.cli.overrides import parse
from bcs.cli.sweeping import Sweep
from bcs.core.problem import Instance
from bcs.core.solution import Context
from bcs.solving import trial
from bcs.solving.cell import Cell, component
from bcs.sweep.engine import require_budget
from bcs.sweep.grid import Grid

__all__ = [
    "Cell",
    "Grid",
    "Sweep",
    "Trial",
    "complete_overrides",
    "component",
    "compose",
    "require_budget",
    "solve_trial",
]


def compose(overrides: Iterable[str], full: bool = False) -> Grid:
    """The grid that `bcs sweep` would solve for these words."""
    return Composer().sweep([parse(text) for text in overrides], full)


class Trial(NamedTuple):
    instance: Instance
    x: np.ndarray
    estimate: np.ndarray
    lam: float | None


def solve_trial(cell: Cell, number: int = 0) -> Trial:
    """One trial of a sweep, with the vectors that its row does not hold."""
    _, instance, answer = trial.attempt(cell, number, Context())
    return Trial(instance, answer.fit.x, answer.solution.estimate, answer.solution.lam)
