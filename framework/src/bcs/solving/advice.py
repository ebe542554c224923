"""What to tell a user whose answer is not a recovery."""

import math

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Status
from bcs.registry import get_prior, get_theory, registry
from bcs.solving.searching import Answer

LATTICE_REACH = 250  # unknowns, beyond which more digits stop helping


def measurements_needed(n: int, density: float, theory: str = "box_l1") -> int:
    """A theory's threshold, plus about two standard deviations of the transition's width at this size."""
    known = theory in registry().entries("theory")
    alpha = get_theory(theory).critical_alpha(get_prior("bernoulli", density=density)) if known else 0.5
    return min(n, math.ceil(alpha * n + math.sqrt(2 * alpha * n)))


def hints(answer: Answer) -> list[str]:
    problem, status, limit = answer.fit.problem, answer.verdict.status, answer.solution.info.get("limit")
    if status is Status.RECOVERED:
        return []
    if status is Status.FITS:
        if count := len(answer.verdict.alternatives):
            return [f"{count} other vector{'s fit' if count > 1 else ' fits'} too; more rows would decide."]
        return [
            "Other vectors may fit too. --all searches for them, and more measurements would rule them out."
        ]

    found = []
    if _looks_like_yes_no(problem):
        found.append("y holds only 0 and 1. It must be the sum over each pool, not a yes/no result.")
    if status is Status.NO_FIT:
        density = problem.likely_density
        needed = problem.sensing.shared(
            ("needed", density), lambda: measurements_needed(problem.n, min(density, 1 - density))
        )
        if needed > problem.m:
            found.append(f"About {needed:,} measurements would make this easy; there are {problem.m:,}.")
        rounded = not (problem.sensing.precision.is_full and problem.y_precision.is_full)
        if rounded and problem.n <= LATTICE_REACH and not problem.noise_std:
            found.append("The data is rounded. More digits in A and y would need fewer measurements.")
        if limit == "time":
            found.append("The time limit ended the search; a longer one may find a fit.")
    if problem.noise_std is None:
        found.append("If y is noisy, give the noise's standard deviation (--noise-std).")
    return found


def _looks_like_yes_no(problem: Problem) -> bool:
    return problem.is_integer and bool(problem.y.any() and np.isin(problem.y, (0, 1)).all())
