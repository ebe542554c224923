"""ADMM: alternate between the equations and the entropy on the box."""

from collections.abc import Iterator

import numpy as np

import bcs
from bcs_mem_admm.system import Iterate, System

STRIDE = 5  # iterations between two looks at the residuals
RELAXATION = 1.7
FIRST_PENALTY = 5.0


def admm(system: System, default: np.ndarray, ctx: bcs.Context) -> Iterator[Iterate]:
    """Yields after every `STRIDE` iterations."""
    rows, target, slack, _ = system
    z, dual, penalty = np.minimum(default, 1), np.zeros(len(default)), FIRST_PENALTY
    seconds = 1e-9 * rows.size
    while True:
        for _ in (k for run in bcs.blocks(STRIDE, seconds, ctx) for k in range(run.start, run.stop)):
            previous = z
            v = z - dual / penalty
            correction = (target - rows @ v) / (1 + penalty * slack)
            x = v + correction @ rows
            field = dual + penalty * (z + RELAXATION * (x - z))
            z = bcs.entropy_prox(field, penalty, default)
            dual = field - penalty * z
        gap, move = x - z, z - previous
        yield Iterate(z, penalty * correction, max(np.abs(gap).max(), penalty * np.abs(move).max()))
        # Both residuals fall fastest when they are of one size.
        balance = (gap @ gap + 1e-300) / (move @ move + 1e-300)
        penalty = np.clip(penalty * np.clip(np.sqrt(balance), 0.1, 10), 1e-2, 1e7)
