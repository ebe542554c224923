"""A primal-dual interior point method with Mehrotra's predictor and corrector."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

import bcs
from bcs_mem_admm.system import Iterate, System

PRODUCT_SECONDS = 6e-11  # nominal, to multiply and add once within a product of matrices
FIRST_MARGIN = 0.01
FIRST_GAP = 0.005
STEP_FRACTIONS = (0.9, 0.999)  # of the way to the nearest bound, growing as the gap closes
REGULARISATION = 1e-13
MIN_SLACK = 1e-12  # bounds the multipliers where the equations pin unknowns to the walls of the box
SIDES = np.array([[1.0], [-1.0]])  # how the distances to 0 and to 1 change with x


def interior_point(
    system: System, default: np.ndarray, start: Iterate, ctx: bcs.Context
) -> Iterator[Iterate]:
    """Yields after every step, and ends if rounding errors leave no step to take."""
    rows, target, slack, _ = system
    slack = slack + MIN_SLACK
    log_default = np.log(default)
    x, multipliers = np.clip(start.x, FIRST_MARGIN, 1 - FIRST_MARGIN), start.multipliers
    room = np.array([x, 1 - x])  # the distances to both bounds, whose multipliers are the prices
    prices = FIRST_GAP / room + np.maximum(SIDES * (np.log(x) - log_default - multipliers @ rows), 0)
    seconds = PRODUCT_SECONDS * (len(rows) + 200) * rows.size * 2 / 3
    while True:
        x, field = room[0], multipliers @ rows
        shortfall = target - rows @ x - slack * multipliers
        distance = np.abs(x - bcs.entropy_prox(x + field, 1.0, default)).max()
        yield Iterate(np.minimum(x, 1), multipliers, max(distance, np.abs(shortfall).max()))

        gradient = np.log(x) - log_default - field
        compliance = 1 / (1 / x + (prices / room).sum(axis=0))
        factor, failed = bcs.stoppable(_factorise, rows, compliance, slack, seconds=seconds, ctx=ctx)
        if failed:
            return

        aim = np.zeros_like(room)  # for room * prices
        for is_predictor in (True, False):
            force = (SIDES * aim / room).sum(axis=0) - gradient
            d_multipliers, _ = lapack.dpotrs(factor, shortfall - rows @ (compliance * force), lower=1)
            d_room = SIDES * compliance * (force + d_multipliers @ rows)
            d_prices = (aim - prices * d_room) / room - prices
            fastest_fall = max((-d_room / room).max(), (-d_prices / prices).max())
            if is_predictor:
                step = 1 / max(fastest_fall, 1)
                gap = np.mean(room * prices)
                predicted = np.mean((room + step * d_room) * (prices + step * d_prices))
                aim = gap * (predicted / gap) ** 3 - d_room * d_prices
        if not np.isfinite(fastest_fall):
            return
        step = 1 / max(fastest_fall / np.clip(1 - np.sqrt(gap), *STEP_FRACTIONS), 1)
        room, prices = room + step * d_room, prices + step * d_prices
        multipliers = multipliers + step * d_multipliers


def _factorise(rows: np.ndarray, compliance: np.ndarray, slack: np.ndarray) -> tuple[np.ndarray, int]:
    """The Cholesky factor of the normal equations, and whether it failed."""
    normal = blas.dsyrk(1, (rows * np.sqrt(compliance)).T, trans=1, lower=1)
    np.fill_diagonal(normal, normal.diagonal() * (1 + REGULARISATION) + slack)
    return lapack.dpotrf(normal, lower=1, overwrite_a=True, clean=False)
