"""Whether another vector could give y at another gain and offset, which the verdict otherwise keeps."""

import math

import numpy as np

from bcs.core.precision import Precision
from bcs.core.problem import Problem
from bcs.core.solution import Solution, Status
from bcs.core.vectors import all_vectors
from bcs.verdict.error_model import NEGLIGIBLE_IN_NOISE, ErrorModel
from bcs.verdict.fit import Fit
from bcs.verdict.judge import MOST_DENSIFIED, judge

MOST_WEIGHED = 16  # unknowns


def has_rival_at_another_gain(fit: Fit, base: np.ndarray, deadline: float) -> bool:
    """True unless that is ruled out. The gain multiplies A x + `base`."""
    problem, model = fit.problem, ErrorModel.of(fit)
    if model is None or problem.m < 4 or problem.m * problem.n > MOST_DENSIFIED or not fit.x.any():
        return True
    A, base, y = (each - each.mean(axis=0) for each in (problem.sensing.dense, base, problem.y + base))
    error = float(np.sqrt(np.mean(model.errors**2)))
    if problem.n <= MOST_WEIGHED:
        vectors = all_vectors(problem.n)
        rivals = vectors[np.any(vectors != fit.x, axis=1)]
        return _is_any_likely(
            np.asarray(np.linalg.qr(np.column_stack([A, base, y]), mode="r")), rivals, model, error
        )
    # One bit alone could stand in for x, if its column is in proportion to A x.
    if _is_any_likely(np.column_stack([A, base, y]), None, model, error):
        return True

    if not (sums := A @ fit.x + base).any():
        return True
    held = int(np.argmax(fit.x * np.vecdot(A.T, A.T)))
    rest, target = free_of_gain(A, y - base, sums, held)
    free = Problem(
        rest, target, None, error if model.is_noisy else None, None, Precision(absolute=3**0.5 * error)
    )
    # Its columns nearly cancel along x, which must not count as a sign of hidden structure.
    solution = Solution(np.delete(fit.x, held), sought_rivals=True)
    return judge(Fit(free, solution.x), solution, deadline).status is not Status.RECOVERED


def free_of_gain(A: np.ndarray, y: np.ndarray, sums: np.ndarray, held: int) -> tuple[np.ndarray, np.ndarray]:
    """Centred equations without the direction of the `sums`, with one bit held at 1 to fix the scale."""
    A, y = (each - np.multiply.outer(sums, sums @ each / (sums @ sums)) for each in (A, y))
    return np.delete(A, held, axis=1)[2:], (y - A[:, held])[2:]


def _is_any_likely(system: np.ndarray, rivals: np.ndarray | None, model: ErrorModel, error: float) -> bool:
    """Each rival, or else each single bit, at its own best gain. `system` is A beside the base and y."""
    A, base, y = system[:, :-2], system[:, -2], system[:, -1]
    sums = (A.T[(model.fit.x == 0) | (model.fit.x.sum() > 1)] if rivals is None else rivals @ A.T) + base
    gains = np.maximum(sums @ y, 0) / np.maximum(np.vecdot(sums, sums), 1e-300)
    left = (y - gains[:, None] * sums) / error
    extra = np.vecdot(left, left) - max(model.misfit, 0 if model.is_noisy else model.fit.problem.tolerance**2)
    return bool(np.logaddexp.reduce(-extra / 2, initial=-np.inf) > math.log(NEGLIGIBLE_IN_NOISE))
