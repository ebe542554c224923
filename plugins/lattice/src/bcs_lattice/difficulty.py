"""What a problem's precision and size promise, told without touching a lattice."""

import math

import numpy as np

import bcs

MEAN_WEIGHT = 0.125  # the mean of the signs 2 x - 1 counts this little, which centres a search on any density
INTEGER_ERROR = 2.0**-8  # the error granted to whole numbers, so that a residual of 1 is far too long
AMPLE = 2.4  # margin
FEW_BITS = 64  # in all rows together; so many vectors then fit that one is easily found
LARGE = 160  # unknowns, from which the compiled LLL feeds in the bits
LONGEST = 200  # bits of a whole number
HERMITE = 1.0135  # what each dimension costs the last Gram-Schmidt vector, after reduction


def searches_integers(problem: bcs.Problem) -> bool:
    """Whether the search is in whole numbers. Of the very longest, it sees only the leading digits."""
    if problem.long_integers:
        return max(np.abs(each).max() for each in problem.long_integers) < 2**LONGEST
    return problem.integer_form is not None


def error_levels(problem: bcs.Problem) -> np.ndarray:
    """For each row, the standard deviation of A x - y at a solution."""
    if searches_integers(problem):
        return np.full(problem.m, INTEGER_ERROR)
    # Floating-point rounding is stated as a bound, about three times what is typical.
    fixed_point = problem.sensing.precision.absolute or problem.y_precision.absolute
    errors = np.hypot(problem.rounding / (1 if fixed_point else 3), problem.noise_std or 0)
    return np.where(errors > 0, errors, 1)


def tolerance(problem: bcs.Problem, errors: np.ndarray) -> float:
    """A length, in units of `errors`, that is past the residual of everything the verdict calls a fit."""
    if searches_integers(problem):
        return 0.0
    return float((problem.error_scale / errors).max(initial=0)) * problem.tolerance


def spread(problem: bcs.Problem, *, cautious: bool = True) -> float:
    """A guess at the mean square of a solution's signs about their mean."""
    samples = problem.n if problem.density is not None else max(problem.m, 1)
    bias = max(abs(2 * problem.likely_density - 1) - cautious * samples**-0.5, 0)
    return 1 - (1 - MEAN_WEIGHT**2) * bias**2


def row_bits(problem: bcs.Problem) -> np.ndarray:
    """How much each measurement says about x."""
    if problem.integer_form is None:
        errors = 1 if searches_integers(problem) else 2 * error_levels(problem)
        return np.log2(np.hypot(1, problem.sensing.row_norms / errors))
    return np.log2(np.hypot(1, np.linalg.norm(problem.integer_form[0], axis=1)))


def margin(problem: bcs.Problem) -> float:
    """The last Gram-Schmidt length to expect, over a solution's spread. From about 1.5, a search succeeds."""
    free = max(problem.n - problem.m, 1) if searches_integers(problem) else problem.n
    return 2 ** min(1 + row_bits(problem).sum() / free, 100) / HERMITE**free / math.sqrt(spread(problem))


def ample_gain(n: int, directions: int) -> float:
    """The gain at which a search has a comfortable margin. To end as soon, a large one needs more."""
    wanted = AMPLE * 2 ** max(n / 100 - 1.2, 0)
    return 2 ** min(1 + n / max(directions, 1) * math.log2(wanted / 2 * HERMITE**n), 100)


def is_promising(problem: bcs.Problem) -> bool:
    """Whether a long search has a real chance, if the data is as precise as it is said or seen to be."""
    if searches_integers(problem):
        return True  # the cuts make whole numbers far easier than their margin says
    needed = 1 + problem.n / 500  # windows leave a large basis less well reduced
    if problem.noise_std:
        return margin(problem) >= needed and problem.m < most_rows(problem.n)
    luck = math.sqrt(spread(problem) / spread(problem, cautious=False))
    return margin(problem) * luck >= needed or row_bits(problem).sum() <= FEW_BITS


def most_rows(n: int) -> int:
    """Of a taller system, the lattice holds only a sample."""
    return 2 * n + 32


def calls_for_matching(problem: bcs.Problem) -> bool:
    """Whether the rows are too few for reduction, yet one is precise enough to pick out a sparse signal."""
    return not problem.long_integers and margin(problem) < 1.1 and row_bits(problem).max(initial=0) > 32
