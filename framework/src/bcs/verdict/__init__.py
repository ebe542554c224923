"""Decides, from A, y and x alone, whether x fits and whether anything else could."""

from bcs.verdict.fit import Fit
from bcs.verdict.judge import Verdict, judge

__all__ = ["Fit", "Verdict", "judge"]
