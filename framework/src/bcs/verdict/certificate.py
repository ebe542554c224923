"""A proof that x is the only point of the box [0, 1]^N that fits, for any kind of A."""

import time

import numpy as np

from bcs.verdict.fit import Fit

SIGMAS = 8
ITERATIONS = 3000


def is_certified(fit: Fit, deadline: float) -> bool:
    """Look for u such that A^T u is positive on the ones of x and negative on its zeros.

    Any other binary vector then moves u.(A x) by at least the smallest |A^T u|, which must exceed the errors.
    """
    from scipy.optimize import minimize

    problem = fit.problem
    A, transposed, signs = problem.A, problem.A.T, 2 * fit.x - 1
    weights = problem.sensing.row_weights
    errors = np.maximum(problem.error_scale, 0 if fit.holds else np.sqrt(fit.variance) / weights)
    proved = False

    def shortfall(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal proved
        u = scaled * weights
        margins = signs * (transposed @ u)
        proved |= bool(margins.min() > abs(u @ fit.residual) + SIGMAS * np.linalg.norm(u * errors))
        lacking = np.maximum(1 - margins, 0)
        return lacking @ lacking / 2, -weights * (A @ (signs * lacking))

    def stop_early(_: np.ndarray) -> None:
        if proved or time.monotonic() > deadline:
            raise StopIteration

    options = {"maxiter": ITERATIONS, "maxcor": 5, "ftol": 1e-7}
    minimize(
        shortfall, np.zeros(problem.m), jac=True, method="L-BFGS-B", callback=stop_early, options=options
    )
    return proved
