"""Finds by experiment how many measurements a solver needs."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from bcs.core.solution import Context
from bcs.solving import trial
from bcs.solving.cell import Cell


@dataclass
class Need:
    enough: int | None = None  # the fewest measurements with which every trial succeeded
    too_few: int = 0  # the most with which one failed


def measure_need(cell_at: Callable[[int], Cell], n: int, trials: int, seconds: float) -> Need:
    """Bisect on the number of measurements, to 2% or until `seconds` have passed."""
    need, end = Need(), time.monotonic() + seconds
    while (top := need.enough or n + 1) - need.too_few > max(top // 50, 1):
        m = (need.too_few + top + 1) // 2
        for number in range(trials):
            if time.monotonic() > end:
                return need
            ctx = Context()
            exact = trial.attempt(cell_at(m), number, ctx)[0]["exact"]
            end += ctx.untimed
            if not exact:
                need.too_few = m
                break
        else:
            need.enough = m
    return need
