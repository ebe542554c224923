"""Components that misbehave on purpose. The `cli` fixture installs them as a plugin."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import bcs


@dataclass
class Moody:
    """Least squares. While a file `trouble` exists, it raises, crashes or dawdles."""

    name = "moody"
    mood: str = "raise"

    def solve(self, problem, ctx):
        if Path("trouble").exists():
            if self.mood == "slow":
                Path(f"pid-{os.getpid()}").touch()
                time.sleep(0.05)
            elif problem.m == 5 and self.mood == "raise":
                raise RuntimeError("<b>five</b> is unlucky")
            elif problem.m == 5:
                os._exit(1)
        return bcs.Solution(np.linalg.lstsq(problem.A, problem.y)[0].clip(0, 1))


@bcs.hookimpl
def bcs_solvers():
    return [Moody]
