"""Solves y = gain A x + offset, by turns for x and for a positive gain and an offset."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from bcs.core.contract import Prior
from bcs.core.decimals import are_whole
from bcs.core.errors import InputError
from bcs.core.precision import EPSILON, Precision
from bcs.core.problem import Problem
from bcs.core.sensing import Sensing
from bcs.core.solution import Context, Solution, Status
from bcs.solving.answers import Answer, Candidate
from bcs.solving.method import Method
from bcs.solving.pipeline import solve_one
from bcs.verdict import Verdict
from bcs.verdict.gain import MOST_WEIGHED, free_of_gain, has_rival_at_another_gain, nearest_at_any_gain

DENSITIES = (0.5, 0.25, 0.12, 0.35, 0.75, 0.06, 0.03, 0.9)  # each suggests a gain to start from
REFITS = 6
CLOSE, DECISIVE = 0.05, 10.0  # a share of what a constant x leaves unexplained, and nats
TRIAL_PATIENCE, TRIAL_SHARE = 0.01, 0.08  # of the effort and of the time left, for one trial of a gain
MOST_ELIMINATED, PINS = 200, 5  # unknowns, and the bits that are each tried as a 1
MOST_COPIED = 2**24  # entries of A


def solve_calibrated(
    method: Method, problems: list[Problem], levels: tuple[float, float], ctx: Context, is_complex: bool
) -> list[Answer]:
    """Each right-hand side has its own gain and offset."""
    first = problems[0]
    if is_complex or not first.is_linear:
        raise InputError("calibrate takes neither complex data nor a channel other than the Gaussian one")
    if first.m < 3:
        raise InputError("calibrate needs at least three measurements")
    if ctx.find_all or method.solver.charge(first.n):
        raise InputError(
            "calibrate solves many times over, so it can neither list all solutions nor use paid time"
        )
    method.accept(first)
    ctx.warm_up(method.solver.warm_up)
    answers = []
    for done, problem in enumerate(problems):
        seconds = method.seconds if method.time_limit is None else ctx.remaining / (len(problems) - done)
        answers.append(
            Calibration(problem, levels).solve(method, replace(ctx, deadline=time.monotonic() + seconds))
        )
    return answers


class Calibration:
    """`given` holds A and y as the user has them, whatever the levels of x."""

    def __init__(self, given: Problem, levels: tuple[float, float]) -> None:
        self.given, self.levels = given, levels
        self.variation = given.y - given.y.mean()

    def solve(self, method: Method, ctx: Context) -> Answer:
        """The answer to the corrected problem, with the gain and the offset in its report."""
        x = self._search(method, ctx)
        first = Solution(x)
        answer = solve_one(method, self._corrected(*self._fit(x)), ctx, earlier=first)
        solution = answer.solution if self._evidence(answer.fit.x) >= self._evidence(x) else first
        gain, offset = self._fit(solution.x)
        # The solver saw another gain, so its search is not complete, and its noise is not that of y.
        info = {key: value for key, value in solution.info.items() if key != "noise_std"}
        solution = replace(solution, complete=False, info=info | {"gain": gain, "offset": offset})
        answer = replace(
            Candidate.of(self._corrected(gain, offset), solution).judged(ctx), limit=answer.limit
        )
        verdict = replace(answer.verdict, is_complete=False)
        if verdict.status is Status.RECOVERED and has_rival_at_another_gain(
            answer.fit, self._base, ctx.deadline
        ):
            verdict = Verdict(Status.FITS if answer.fit.reproduces else Status.NO_FIT)
        return replace(answer, verdict=verdict, gain=gain, is_calibrated=True)

    def _search(self, method: Method, ctx: Context) -> np.ndarray:
        """The best of the trials, which end at an x that is plainly no accident."""
        best = np.zeros(self.given.n)
        for x in self._trials(method, ctx):
            best = max(best, x, key=self._evidence)
            is_close = self._unexplained(best) < CLOSE * self._unexplained(np.ones(self.given.n))
            if (is_close and self._evidence(best) > DECISIVE) or ctx.expired:
                break
        return best

    def _trials(self, method: Method, ctx: Context) -> Iterator[np.ndarray]:
        given, rng = self.given, np.random.default_rng(ctx.seed)
        if given.n <= MOST_WEIGHED:
            sign = np.sign(self.levels[1] - self.levels[0])
            yield nearest_at_any_gain(
                self._centred.dense, self._base - self._base.mean(), sign * self.variation
            )
        densities = DENSITIES if given.density is None else (given.density, *DENSITIES)
        gains = [
            np.median([self._gain_for(rng.random(given.n) < each) for _ in range(5)]) for each in densities
        ]
        # Few precise rows leave no room for a gain that is slightly off, so it is eliminated.
        if 2 * given.m <= given.n <= MOST_ELIMINATED and not given.noise_std and self.variation.any():
            A, precision = self._centred.dense, Precision(absolute=2 * self._rounding / min(gains))
            for held in np.argsort(-np.sign(np.diff(self.levels)) * (self.variation @ A))[:PINS]:
                rest, y = free_of_gain(A, self._base.mean() - self._base, self.variation, held)
                x = _attempt(method, Problem(rest, y, given.density, y_precision=precision), ctx)
                yield np.insert(x, held, 1)
        for gain in [1.0] * bool(min(gains) / 2 < 1 < 2 * max(gains)) + gains:
            before = -math.inf
            for _ in range(REFITS):
                noise_std = given.noise_std / gain if given.noise_std else None
                problem = Problem(self._centred, self.variation / gain, None, noise_std, prior=given.prior)
                yield (x := _attempt(method, problem.in_bits(*self.levels), ctx))
                if self._evidence(x) <= before:
                    break
                before, gain = self._evidence(x), self._gain_for(x)

    @cached_property
    def _base(self) -> np.ndarray:
        """What an x at its low level gives, over the span of the levels."""
        return self.levels[0] / (self.levels[1] - self.levels[0]) * self.given.sensing.row_sums

    def _sums(self, x: np.ndarray) -> np.ndarray:
        return (self.levels[1] - self.levels[0]) * (self.given.A @ x.astype(float) + self._base)

    @cached_property
    def _centred(self) -> Sensing:
        """A less the mean of its rows, to which an offset makes no difference."""
        sensing, m = self.given.sensing, self.given.m
        if m * sensing.n <= MOST_COPIED or sensing.is_dense:
            return sensing.shared("centred", lambda: Sensing(sensing.dense - sensing.dense.mean(axis=0)))
        from scipy.sparse.linalg import LinearOperator, aslinearoperator

        def centre(z: np.ndarray) -> np.ndarray:
            return z - z.mean(axis=0)

        centring = LinearOperator((m, m), centre, centre, centre, float, centre)
        return Sensing(centring @ aslinearoperator(sensing.A))

    def _gain_for(self, x: np.ndarray) -> float:
        """The one at which A x varies as much as y. Unlike a regression's, wrong bits do not lower it."""
        return float(self.variation.std() / (self._sums(x).std() or math.inf)) or 1.0

    def _fit(self, x: np.ndarray) -> tuple[float, float]:
        sums = self._sums(x)
        centred = sums - sums.mean()
        slope = float(centred @ self.variation / (centred @ centred or math.inf))
        gain = slope if slope > 0 else self._gain_for(x)
        return gain, float(np.mean(self.given.y - gain * sums))

    def _unexplained(self, x: np.ndarray) -> float:
        """The share of y's variance that x leaves."""
        return float(np.var(self.given.y - self._fit(x)[0] * self._sums(x)) / (self.variation.var() or 1))

    def _evidence(self, x: np.ndarray) -> float:
        """The nats by which x explains y, less those needed to write x down."""
        given = self.given
        density = (x.sum() + 0.5) / (given.n + 1)
        length = -x.sum() * math.log(density) - (given.n - x.sum()) * math.log1p(-density)
        if not given.prior.is_independent and given.prior.offers(Prior.log_probability):
            length = min(length, float(np.diff(given.prior.log_probability(np.array([x, 0 * x])))[0]))
        return -(given.m - 2) / 2 * math.log(self._unexplained(x) + 1e-26) - length

    @cached_property
    def _rounding(self) -> float:
        """Of y. Readings that are whole numbers may have been rounded to them."""
        given, precision = self.given, self.given.y_precision
        least = 0.5 if given.noise_std is None and are_whole(given.y) else 0
        return max(precision.absolute + (precision.relative + 64 * EPSILON) * np.abs(given.y).max(), least)

    def _corrected(self, gain: float, offset: float) -> Problem:
        given, rounding = self.given, self._rounding
        noise_std, y = given.noise_std and given.noise_std / gain, (given.y - offset) / gain
        problem = Problem(
            given.sensing, y, None, noise_std, None, Precision(absolute=rounding / gain), prior=given.prior
        )
        return problem if self.levels == (0, 1) else problem.in_bits(*self.levels)


def _attempt(method: Method, problem: Problem, ctx: Context) -> np.ndarray:
    """A brief solve. Ctrl-C ends the whole calibration."""
    deadline = time.monotonic() + TRIAL_SHARE * ctx.remaining
    own = replace(ctx, deadline=deadline, patience=TRIAL_PATIENCE, start=None)
    answer = solve_one(method, problem, own)
    ctx.leave_untimed(own.untimed - ctx.untimed)
    if answer.was_interrupted:
        ctx.deadline = -math.inf
    return answer.fit.x
