"""A solver that misbehaves on purpose. The `cli` fixture installs it as a plugin."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import bcs


@dataclass
class Moody:
    """Least squares. While a file `trouble` exists, it raises."""

    name = "moody"

    def solve(self, problem, ctx):
        if Path("trouble").exists():
            raise RuntimeError("<b>five</b> is unlucky")
        return bcs.Solution(np.linalg.lstsq(problem.A, problem.y)[0].clip(0, 1))


@bcs.hookimpl
def bcs_solvers():
    return [Moody]
