"""What to tell a user whose answer is not a recovery."""

import math
import time
from collections.abc import Mapping
from decimal import Decimal

import numpy as np

from bcs.core.equations import FEW_ROWS
from bcs.core.problem import Problem
from bcs.core.solution import Limit, Status
from bcs.registry import baseline_theory, get_prior, get_theory
from bcs.solving.answers import Answer
from bcs.solving.diagnosis import Diagnosis
from bcs.verdict import Fit

DIGITS_REACH = 250  # unknowns, beyond which more digits stop helping
DIAGNOSIS_SECONDS = 0.2


def measurements_needed(n: int, density: float, theory: str | None = None) -> int:
    """A theory's threshold, plus about two standard deviations of the transition's width at this size."""
    theory = theory or baseline_theory()
    alpha = get_theory(theory).critical_alpha(get_prior("bernoulli", density=density)) if theory else 0.5
    return min(n, math.ceil(alpha * n + math.sqrt(2 * alpha * n)))


def hints(answer: Answer, levels: tuple[float, float] = (0, 1), rows: int | None = None) -> list[str]:
    """`rows` counts the user's rows, if some are complex."""
    fit, status = answer.fit, answer.verdict.status
    if status is Status.RECOVERED:
        return []
    if not fit.problem.is_linear:
        return [_through_channel(answer)]
    if answer.is_calibrated:
        return [_calibrated(answer)]
    found = [_shortfall(fit, levels[1] - levels[0])] if fit.may_fall_short else []
    if status is Status.FITS:
        return [_other_fits(answer)]
    if count := len(answer.verdict.alternatives):
        return [
            f"x takes each bit's likeliest value, and does not itself reproduce y. At least {count:,} "
            f"{'vectors do' if count > 1 else 'vector does'}; more rows or less noise would decide."
        ]
    if _looks_like_yes_no(fit.problem):
        return [
            "y looks like yes/no results. It must be the sum over each pool, such as a count of positives."
        ]
    if not answer.was_interrupted:
        diagnosis = Diagnosis(fit, levels, rows or fit.problem.m, time.monotonic() + DIAGNOSIS_SECONDS)
        if cause := diagnosis.cause() or _out_of_range(fit.problem):
            return [*found, cause]
    return found if fit.holds else found + _remedies(answer)


def unused_hint(solver: str, info: Mapping[str, object]) -> list[str]:
    words = {
        "default_model": f"{solver} does not state that it uses a default model",
        "prior": f"{solver} does not state that it uses such a prior",
        "side_information": "The problem does not make the prior's default model",
    }
    return [f"{words[str(info['unused'])]}, so that may have had no effect."] if "unused" in info else []


def _through_channel(answer: Answer) -> str:
    channel = answer.fit.problem.channel.name
    if answer.verdict.status is Status.FITS:
        return f"x could well give y through the channel {channel}. That no other vector could is not shown."
    return (
        f"x takes each bit's likeliest value, and would itself hardly give y through the channel {channel}. "
        "Either more measurements are needed, or the channel or its options do not suit the data."
    )


def _calibrated(answer: Answer) -> str:
    if answer.verdict.status is Status.FITS:
        return "Other vectors may fit too, at this gain or another. More measurements would rule them out."
    return (
        "No x was found that gives y at a positive gain. If y falls as A x rises, change its sign. "
        "Otherwise look for wild readings or more noise than was stated, or take more measurements."
    )


def _other_fits(answer: Answer) -> str:
    count, is_complete = len(answer.verdict.alternatives), answer.verdict.is_complete
    if count:
        vectors = f"{count:,} other vector{'s fit' if count > 1 else ' fits'} too"
        return f"{'' if is_complete else 'At least '}{vectors}; more rows would decide."
    if answer.fit.misses == 0 and is_complete and not answer.fit.problem.is_exact:
        return "x is the only exact match. Others may fit if the digits are rounded; if not, use --exact."
    if answer.fit.problem.noise_std:
        return "The noise leaves room for other vectors. More measurements or less noise would rule them out."
    return "Other vectors may fit too. --all searches for them, and more measurements would rule them out."


def _shortfall(fit: Fit, span: float) -> str:
    missed = [(row + 1, _spelled(left)) for row, left in enumerate(fit.remainder(span)) if left]
    amounts = (
        missed[0][1] if fit.problem.m == 1 else ", ".join(f"{left} in row {row}" for row, left in missed)
    )
    told = f"x leaves a remainder (y - A x) of {amounts}."
    if not fit.holds:
        return told
    return (
        f"{told} Rounding could explain that, and so could a real shortfall. If the digits are exact, "
        "say so (--exact); if they are rounded readings, give their error (--noise-std)."
    )


def _spelled(number: float) -> str:
    return f"{number:.15g}" if isinstance(number, float) else f"{Decimal(number):.40g}"


def _looks_like_yes_no(problem: Problem) -> bool:
    entries = problem.sensing.entries
    is_binary = problem.m >= 3 and problem.y.any() and np.isin(problem.y, (0, 1)).all()
    return bool(
        is_binary and entries is not None and entries.min(initial=0) >= 0 and problem.sensing.is_integer
    )


def _out_of_range(problem: Problem) -> str | None:
    """For a y whose size is far from that of any A x."""
    sensing = problem.sensing
    size = float(np.linalg.norm(problem.y * sensing.row_weights))
    usual = math.sqrt(problem.m + float(np.sum((sensing.row_sums * sensing.row_weights) ** 2))) / 2
    if not size or problem.noise_std or problem.m < FEW_ROWS:
        return None
    if size > 30 * usual:
        return f"y is about {_roughly(size / usual)} times as large as a typical A x. Check its unit."
    if 1e-12 * usual < size < 0.1 * math.sqrt(problem.m / problem.n):
        return f"y is about {_roughly(usual / size)} times smaller than a typical A x. Check its unit."
    return None


def _roughly(factor: float) -> str:
    return f"{float(f'{factor:.1g}'):,.15g}"


def _remedies(answer: Answer) -> list[str]:
    problem, found = answer.fit.problem, []
    if answer.verdict.status is Status.NO_FIT and not answer.solution.complete:
        density = round(min(problem.likely_density, 1 - problem.likely_density), 3)
        needed = problem.sensing.shared(("needed", density), lambda: measurements_needed(problem.n, density))
        if needed > problem.m:
            kind = "" if problem.is_exact else " free of noise"
            found.append(f"About {needed:,} measurements{kind} would make this easy; you have {problem.m:,}.")
        is_precise = problem.is_exact or (problem.sensing.precision.is_full and problem.y_precision.is_full)
        if not is_precise and problem.n <= DIGITS_REACH and not problem.noise_std and needed > problem.m:
            found.append("The data is rounded. More digits in A and y would need fewer measurements.")
        if answer.limit is Limit.TIME:
            found.append("The time limit ended the search; a longer one may find a fit.")
    if problem.noise_std is None:
        found.append("If y is noisy, give the noise's standard deviation (--noise-std).")
    return found
