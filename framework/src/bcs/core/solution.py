"""What passes between the framework and a solver."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from bcs.core.errors import SolverError

MOST_SHARE = 100


class Status(StrEnum):
    RECOVERED = "recovered"
    FITS = "fits"
    NO_FIT = "no_fit"
    INFEASIBLE = "infeasible"

    @property
    def is_fit(self) -> bool:
        return self in (Status.RECOVERED, Status.FITS)


class Limit(StrEnum):
    """What cut a solve short."""

    TIME = "time"
    INTERRUPTED = "interrupted"


@dataclass
class Context:
    """The conditions of one solve."""

    seed: int = 0  # below 2**31
    deadline: float = math.inf  # on the clock of time.monotonic
    threads: int = 1
    find_all: bool = False  # list every solution, and do not stop at the first
    start: np.ndarray | None = None  # the best estimate so far, which `auto` keeps up to date
    progress: Callable[[str], None] = lambda message: None
    slow_warm_up: float = 2.0  # a longer warm-up, such as a first compilation, is not timed
    untimed: float = 0.0  # the seconds that such warm-ups took
    patience: float = 1.0  # scales the effort of a search that ends by itself; less for a column of a batch
    is_winding_up: bool = False  # the search for fits is over, and only probabilities are still awaited
    dropped: dict[str, BaseException] = field(default_factory=dict)  # the members that failed `auto`, by name

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def expired(self) -> bool:
        return self.remaining <= 0

    def warm_up(self, load: Callable[[], object]) -> None:
        """Import or compile something. If that is slow, the deadline moves by the time it took."""
        start = time.monotonic()
        load()
        if (taken := time.monotonic() - start) > self.slow_warm_up:
            self.leave_untimed(taken)

    def leave_untimed(self, seconds: float) -> None:
        """Keep these seconds off the clock."""
        self.deadline += seconds
        self.untimed += seconds


@dataclass
class Solution:
    """A solver's answer. The framework rounds `estimate`, which lies in [0, 1], and judges the result."""

    estimate: np.ndarray
    alternatives: list[np.ndarray] = field(default_factory=list)  # other binary vectors that may fit
    complete: bool = False  # an exhaustive search found no fit beyond these
    lam: float | None = None
    info: dict[str, Any] = field(default_factory=dict)  # a report in values that JSON holds
    sought_rivals: bool = False  # having found a fit, the search looked for a second one
    is_ambiguous: bool = False  # that search was cut short, or met structure that makes other fits likely
    is_posterior: bool = False  # `estimate` holds the probability that each bit is 1, given y
    is_settled: bool = False  # y is noisy, and no more search would change those probabilities

    @property
    def x(self) -> np.ndarray:
        return (self.estimate > 0.5).astype(np.float64)

    @property
    def was_out_of_time(self) -> bool:
        return self.info.get("limit") == Limit.TIME


def checked(solution: object, n: int, solver: str) -> Solution:
    """A solver's answer with its estimate as floats, if it is an answer at all."""
    if not (isinstance(solution, Solution) and isinstance(solution.info, dict)):
        raise SolverError(
            f"{solver} returned {solution!r:.60}, and not a bcs.Solution with a dict as its info"
        )
    estimate = np.asarray(solution.estimate, dtype=float)
    if estimate.shape != (n,) or not math.isfinite(estimate.dot(estimate)):
        raise SolverError(f"{solver} did not return {n} finite values")
    if any(len(x) != n for x in solution.alternatives):
        raise SolverError(f"{solver} returned an alternative that does not have {n} values")
    return solution if estimate is solution.estimate else replace(solution, estimate=estimate)


@dataclass(frozen=True)
class Step:
    """A short stretch of a search, with its candidate if it has one.

    `effort` is in nominal seconds, worked out from sizes and counts. It never comes from a clock, so that
    `auto` interleaves its members in the same order on every machine.
    """

    effort: float
    solution: Solution | None = None
    is_sampling: bool = False  # better probabilities are on their way, so a fit under noise is not the end


def checked_step(step: object, n: int, solver: str) -> Step:
    if not (isinstance(step, Step) and 0 <= step.effort < math.inf):
        raise SolverError(f"{solver} yielded {step!r:.60}, and not a bcs.Step with an effort of at least 0")
    solution = None if step.solution is None else checked(step.solution, n, solver)
    return step if solution is step.solution else replace(step, solution=solution)


@dataclass(frozen=True)
class Bid:
    """A solver's offer to join `auto` on one problem."""

    delay: float  # nominal seconds that the members already at work get before this one starts
    share: float = 1.0  # its weight from then on
    gives_posterior: bool = False  # it samples the posterior, starting from `ctx.start`, and ends by itself
    seeks_rivals: bool = False  # it can soon check another member's fit for a second one

    def __post_init__(self) -> None:
        if not (math.isfinite(self.delay) and 0 < self.share <= MOST_SHARE):
            raise SolverError(
                f"a bid needs a finite delay, and a share above 0 and at most {MOST_SHARE}: {self}"
            )
