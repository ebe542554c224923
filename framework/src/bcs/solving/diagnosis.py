"""Finds why nothing fits, by trying the usual repairs of y. One is named only if it leads to a recovery."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bcs.core.box import BoxLeastSquares
from bcs.core.equations import FEW_ROWS
from bcs.core.precision import EPSILON, infer_precision
from bcs.core.problem import Problem
from bcs.core.sensing import Sensing
from bcs.core.solution import Solution, Status
from bcs.core.whitening import accurate_svd
from bcs.solving.ranking import is_beyond_luck
from bcs.verdict import Fit, judge

MOST_WORK = 1.5e9  # multiplications in one least-squares solve
FARTHEST = 1e30  # the largest gain that is looked for
STEPS = 300
MOST_WILD = 5  # rows
STANDS_OUT = 8  # times the median miss


@dataclass
class Diagnosis:
    """`levels` are the user's, and `rows` the count of the user's rows, of which a complex one makes two."""

    fit: Fit
    levels: tuple[float, float]
    rows: int
    deadline: float

    def cause(self) -> str | None:
        problem = self.fit.problem
        if problem.m < FEW_ROWS or problem.long_integers or not problem.sensing.row_norms.any():
            return None
        if np.abs(problem.y).max() > FARTHEST * problem.sensing.row_norms.max():
            return None
        has_many_rows = 2 * problem.m >= problem.n
        if not (has_many_rows or is_beyond_luck(self.fit) or self._has_a_wild_row):
            return None
        if cause := self._wild_rows(self.fit.x) or self._calibration(self.fit.x):
            return cause
        if not has_many_rows or problem.n**2 * (problem.m + 3 * problem.n) > MOST_WORK:
            return None
        for repair in self._repairs():
            if repair or time.monotonic() > self.deadline:
                return repair
        return None

    def _repairs(self) -> Iterator[str | None]:
        """The solver's x may be ruined by the fault, so each repair looks for its own."""
        problem, ones = self.fit.problem, np.ones(self.fit.problem.m)
        rows = np.ones(problem.m, bool)
        for _ in range(3):
            relaxed = self._nearest(problem.y, rows)
            yield self._wild_rows(np.rint(relaxed))
            misses = np.abs(problem.A @ relaxed - problem.y) * problem.sensing.row_weights
            rows[np.argmax(misses * rows)] = False
        yield self._calibration(np.rint(self._nearest(problem.y, ones > 0, [ones])))
        for free in ([], [ones]):
            for sign in (1, -1):
                yield self._calibration(self._in_any_unit(sign * self._given, free))
        if self.levels == (0, 1):
            y = (problem.y + problem.sensing.row_sums) / 2
            if self._is_recovered(problem.sensing, y, np.rint(self._nearest(y, ones > 0)), 0.5):
                yield "y would fit if x took the values -1 and 1. Give them as its levels (--levels -1 1)."

    @property
    def _has_a_wild_row(self) -> bool:
        squares = self.fit.residual**2
        return bool(squares.max() > squares.sum() / 2)

    @cached_property
    def _base(self) -> np.ndarray:
        """What an x at its low level gives, in the problem's units."""
        low, high = self.levels
        return low / (high - low) * self.fit.problem.sensing.row_sums

    @cached_property
    def _given(self) -> np.ndarray:
        """The user's y, over the span of the levels."""
        return self.fit.problem.y + self._base

    def _wild_rows(self, x: np.ndarray) -> str | None:
        problem = self.fit.problem
        misses = np.abs(problem.A @ x - problem.y)
        scaled = misses * problem.sensing.row_weights
        is_wild = (misses > 4 * problem.error_scale) & (misses > STANDS_OUT * np.median(misses))
        is_wild &= scaled > STANDS_OUT * np.median(scaled)
        wild = np.unique(np.flatnonzero(is_wild) % self.rows) + 1
        if not 0 < len(wild) <= min(MOST_WILD, self.rows // 4):
            return None
        rest = np.flatnonzero(~is_wild)
        fit = Fit(Problem(problem.sensing.take_rows(rest), problem.y[rest], noise_std=problem.noise_std), x)
        if not ((fit.reproduces and len(wild) * 8 <= self.rows) or self._is_sure(fit)):
            return None
        if len(wild) == 1:
            return f"Row {wild[0]} alone disagrees (counting from 1): the other rows fit without it."
        named = ", ".join(map(str, wild[:-1]))
        return (
            f"Rows {named} and {wild[-1]} alone disagree (counting from 1): the other rows fit without them."
        )

    def _calibration(self, x: np.ndarray) -> str | None:
        """The simplest of a gain, an offset or both that takes y to A x."""
        problem, y, span = self.fit.problem, self._given, self.levels[1] - self.levels[0]
        sums = problem.A @ x + self._base
        if not (x.any() and sums @ sums and y.any()):
            return None
        if problem.is_exact and self._is_recovered(problem.sensing, problem.y, x, 1):
            noise = abs(span) * np.sqrt(np.mean((y - sums) ** 2))
            return f"y would fit with noise or rounding of about {noise:.2g}. Give that as --noise-std."

        def repairs(gain: float, offset: float) -> bool:
            return bool(gain) and self._is_recovered(
                problem.sensing, (y - offset / span) / gain - self._base, x, 1 / abs(gain)
            )

        # y is regressed on A x, and not the other way round, as y has the noise.
        centred = sums - sums.mean()
        slope = (centred @ y) / (centred @ centred or np.inf)
        for gain, offset in (
            ((sums @ y) / (sums @ sums), 0),
            (1, span * np.mean(y - sums)),
            (slope, span * np.mean(y - slope * sums)),
        ):
            if repairs(gain, offset):
                return _briefest(gain, offset, repairs)
        return None

    def _is_recovered(self, sensing: Sensing, y: np.ndarray, x: np.ndarray, gain: float) -> bool:
        stated = self.fit.problem.noise_std
        dust = 8 * EPSILON * gain * float(np.abs(self._given).max())  # that taking off an offset leaves
        precision = infer_precision(y)
        precision = replace(precision, absolute=max(precision.absolute, dust))
        repaired = Problem(sensing, y, noise_std=stated * gain if stated else None, y_precision=precision)
        return self._is_sure(Fit(repaired, x))

    def _is_sure(self, fit: Fit) -> bool:
        return judge(fit, Solution(fit.x), self.deadline).status is Status.RECOVERED

    def _nearest(self, y: np.ndarray, rows: np.ndarray, free: list[np.ndarray] | None = None) -> np.ndarray:
        """Least squares in the box on some rows, with any multiples of the `free` vectors added to y."""
        A, y = _projected(self.fit.problem.sensing, y, rows, free or [], whiten=bool(free))
        return _in_box(A.T @ A, y @ A)

    def _in_any_unit(self, y: np.ndarray, free: list[np.ndarray]) -> np.ndarray:
        """The x for which A x is the largest multiple of y."""
        sensing = self.fit.problem.sensing
        A, target = _projected(
            sensing, np.array([y, -self._base]).T, np.ones(sensing.m, bool), free, whiten=True
        )
        direction = target[:, 0] / (np.linalg.norm(target[:, 0]) or 1)
        along = direction @ A
        across = A - np.outer(direction, along)
        return np.rint(_in_box(across.T @ across, target[:, 1] @ across + 0.05 * along))


def _projected(
    sensing: Sensing, y: np.ndarray, rows: np.ndarray, free: list[np.ndarray], whiten: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of A and y at unit norm, less their parts along the `free` vectors."""
    weights = sensing.row_weights[rows, None]
    system = np.column_stack([sensing.dense, y])[rows] * weights
    for vector in free:
        unit = vector[rows, None] * weights / np.linalg.norm(vector[rows, None] * weights)
        system -= unit * (unit.T @ system)
    if whiten:
        left, values, *_ = accurate_svd(system[:, : sensing.n], np.ones(len(system)))
        system = (left / np.maximum(values, 1e-3 * values.max(initial=0))).T @ system
    return system[:, : sensing.n], system[:, sensing.n :].reshape(len(system), *y.shape[1:])


def _in_box(gram: np.ndarray, pull: np.ndarray) -> np.ndarray:
    search = BoxLeastSquares(gram, pull, np.zeros((1, len(gram))))
    search.advance(STEPS)
    return search.u[0]


def _briefest(gain: float, offset: float, repairs: Callable[[float, float], bool]) -> str | None:
    """The repair in words, with no more digits than it needs."""
    for digits in (2, 3, 4, 6, 9, 12, 17):
        factor, divisor, shift = (float(f"{value:.{digits}g}") for value in (1 / gain, gain, offset))
        if repairs(1 / factor, shift):
            return _worded(f"multiplied by {_plain(factor)}" if factor != 1 else "", shift)
        if repairs(divisor, shift):
            return _worded(f"divided by {_plain(divisor)}" if divisor != 1 else "", shift)
    return None


def _worded(scaling: str, offset: float) -> str | None:
    shift = f"{_plain(abs(offset))} were {'taken from' if offset > 0 else 'added to'} each value"
    if not scaling:
        return f"y would fit if {shift}. Check for an offset, or use --calibrate." if offset else None
    if not offset:
        return f"y would fit if {scaling}. Check its unit and the instrument's gain, or use --calibrate."
    return f"y would fit if {shift}, and it were then {scaling}. Check the gain and offset, or use --calibrate."


def _plain(number: float) -> str:
    return repr(number).removesuffix(".0")
