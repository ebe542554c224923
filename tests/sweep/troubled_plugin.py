"""A solver that does what the file `trouble` says, at one setting."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import bcs
from bcs.sweep import engine

engine.SAVE_SECONDS = 0  # so that tests need not wait for the first shard
TROUBLE = Path("trouble")


@dataclass
class Troubled:
    name = "troubled"

    def solve(self, problem, ctx):
        if problem.m == 8 and problem.n == 10:
            if (trouble := TROUBLE.read_text()) == "raise":
                raise RuntimeError("eight is unlucky")
            if trouble == "crash":
                os._exit(1)
            while TROUBLE.read_text() == "wait":
                Path(f"waiting-{os.getpid()}").touch()
                time.sleep(0.02)
        return bcs.Solution(np.linalg.lstsq(problem.A, problem.y)[0].clip(0, 1))


@bcs.hookimpl
def bcs_solvers():
    return [Troubled]
