"""A solver or a sampler with its selector and time limit, and which problems it is given."""

import math
import time
from collections.abc import Callable

from bcs.core.channels import GaussianNoise
from bcs.core.components import adopt, is_a
from bcs.core.contract import Algorithm, Channel, Sampler, Selector, Solver, implements
from bcs.core.errors import InputError, require_range
from bcs.core.problem import Problem
from bcs.registry import registry
from bcs.solving.sampling import SamplerSolver

DEFAULT_TIME_LIMIT = 30.0  # of a search; other solvers end by themselves


class Method:
    """`selector` is called only if the component has a lambda."""

    def __init__(self, component: object, selector: Callable[[], Selector], time_limit: float | None) -> None:
        if time_limit is not None:
            require_range("time_limit", time_limit, 0)
        self.solver: Solver
        if is_a(component, Sampler):
            self.solver = SamplerSolver(adopt(component, Sampler), selector())
        else:
            self.solver = adopt(component, Solver)
            self.solver = (
                self.solver.with_selector(selector()) if takes_selector(self.solver) else self.solver
            )
        self.is_search = implements(self.solver, Solver.search)
        self.time_limit = time_limit

    @property
    def seconds(self) -> float:
        """The time that one solve may take."""
        default = DEFAULT_TIME_LIMIT if self.is_search else math.inf
        return default if self.time_limit is None else self.time_limit

    def deadline(self) -> float:
        return time.monotonic() + self.seconds

    def accept(self, problem: Problem) -> None:
        if reason := objection(self.solver, problem):
            raise refusal(self.solver, reason, problem.n, problem.channel)


def takes_selector(algorithm: Algorithm) -> bool:
    return isinstance(algorithm, Sampler) or implements(algorithm, Solver.with_selector)


def size_objection(algorithm: Algorithm, n: int) -> str | None:
    if n > algorithm.max_n:
        return f"it takes at most {algorithm.max_n:,} unknowns, and this problem has {n:,}"
    return None


def channel_objection(algorithm: Algorithm, channel: Channel) -> str | None:
    if isinstance(channel, GaussianNoise) or (isinstance(algorithm, Solver) and algorithm.takes_any_channel):
        return None
    return f"it needs y = A x with Gaussian noise or none, and the channel is {channel.name}"


def objection(algorithm: Algorithm, problem: Problem) -> str | None:
    of_channel = channel_objection(algorithm, problem.channel)
    return size_objection(algorithm, problem.n) or of_channel or algorithm.declines(problem)


def refusal(algorithm: Algorithm, reason: str, n: int, channel: Channel) -> InputError:
    able = [
        name
        for name, entry in registry().entries("solver").items()
        if name != algorithm.name and implements(entry.cls, Solver.bid)
        if not (size_objection(entry.traits, n) or channel_objection(entry.traits, channel))
    ]
    advice = f"Try solver={' or '.join(able)}" if able else "No installed solver takes it"
    return InputError(f"{algorithm.name} cannot solve this: {reason}. {advice}")


def require_budget(algorithm: Algorithm, seconds: float) -> None:
    """Refuse a command whose solves would cost more paid time, in all, than the solver's budget."""
    if seconds > algorithm.budget:
        raise InputError(
            f"this would cost {seconds:,.0f} s of paid {algorithm.name} time, and the budget is "
            f"{algorithm.budget:g} s. Nothing was submitted. "
            f"To allow it, pass solver.budget={math.ceil(seconds)}"
        )
