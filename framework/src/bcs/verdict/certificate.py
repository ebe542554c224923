"""Proofs, for any kind of A, that nothing else in the box [0, 1]^N comes as close to y as x does."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from bcs.core.box import BoxLeastSquares
from bcs.verdict.error_model import ErrorModel

SIGMAS = 8
ITERATIONS, FEW_ITERATIONS = 3000, 30
MOST_INVERTED, MOST_RELAXED = 2000, 600  # unknowns
ROUNDS, STEPS = 30, 10


def separations(
    forward: Callable[[np.ndarray], np.ndarray],
    backward: Callable[[np.ndarray], np.ndarray],
    signs: np.ndarray,
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Ever better combinations u of the rows, with their margins `signs * backward(u)`, which should reach 1.

    Conjugate gradients minimise the squared shortfall, which is yielded too, until it no longer falls.
    """
    margins, lacking = np.zeros_like(signs), np.ones_like(signs)
    direction = descent = forward(signs)
    u, loss, stalls = np.zeros_like(descent), float(len(signs)), 0
    while stalls < 4:
        rates, length = signs * backward(direction), 0.0
        for _ in range(2):  # Newton's method along the line
            if not (curvature := float(rates.dot(rates * np.sign(lacking)))) > 0:
                break
            length += (change := float(rates.dot(lacking)) / curvature)
            margins = margins + change * rates
            lacking = np.maximum(1 - margins, 0)
        u = u + length * direction
        before, loss = loss, float(lacking.dot(lacking))
        yield u, margins, loss
        stalls = 0 if loss < before * (1 - 1e-4) else stalls + 1
        previous, descent = descent, forward(signs * lacking)
        turn = float(descent.dot(descent - previous)) / (float(previous.dot(previous)) or 1)
        direction = descent + max(turn, 0) * direction


def is_separated(model: ErrorModel, deadline: float, briefly: bool = False) -> bool:
    """Look for u such that A^T u is positive on the ones of x and negative on its zeros.

    Any other binary vector then moves u.(A x) by at least the smallest |A^T u|, which must exceed the errors.
    A brief search, of a dense A, is in single precision. What it finds is checked in double.
    """
    fit, sensing = model.fit, model.fit.problem.sensing
    A, transposed, weights, signs = sensing.A, sensing.A.T, sensing.row_weights, 2 * fit.x - 1
    if briefly:
        steps = separations(sensing.unit_rows.dot, sensing.unit_rows.T.dot, signs.astype(np.float32))
    else:
        steps = separations(lambda v: weights * (A @ v), lambda u: transposed @ (weights * u), signs)
    for scaled, margins, _ in islice(steps, FEW_ITERATIONS if briefly else ITERATIONS):
        if (least := margins.min()) > 0:
            u = scaled * weights
            needed = abs(u @ fit.residual) + SIGMAS * np.linalg.norm(u * model.errors)
            if least > needed and (signs * (transposed @ u)).min() > needed:
                return True
            if least > 0.9:
                return False
        if time.monotonic() > deadline:
            break
    return False


def is_each_bit_pinned(model: ErrorModel, deadline: float) -> bool:
    """Whether flipping any one bit costs `chi2_gap`, however the others move between 0 and 1."""
    fit, problem, n = model.fit, model.fit.problem, model.fit.problem.n
    if n > MOST_INVERTED or problem.m * n > 2**25:
        return False
    if time.monotonic() + 5e-11 * n * n * (problem.m + 3 * n) > deadline:
        return False
    # Errors so small that the Gram matrix would round them away are taken to be larger.
    errors = np.maximum(model.errors, 1e-5 * problem.sensing.row_norms)
    flips = problem.sensing.dense * (1 - 2 * fit.x) / errors[:, None]
    gram, pull = flips.T @ flips, -(fit.residual / errors) @ flips
    needed = model.chi2_gap / 2 + np.log(n)

    loose = np.arange(n)
    if problem.m >= n:  # the other bits may even leave the box
        inverse = np.linalg.inv(gram + 1e-3 * np.eye(n))
        centre = inverse @ pull
        loose = np.flatnonzero((1 - 2 * centre) / (2 * np.diag(inverse)) < needed)
    if not loose.size or n > MOST_RELAXED:
        return not loose.size
    relaxed = BoxLeastSquares(gram, pull, np.eye(n)[loose])
    for _ in range(ROUNDS):
        relaxed.advance(STEPS)
        if (relaxed.upper_bounds() < needed).any() or time.monotonic() > deadline:
            break
        relaxed.keep(relaxed.lower_bounds() < needed)
        if not len(relaxed.u):
            return True
    return False
