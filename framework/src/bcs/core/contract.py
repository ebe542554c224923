"""What each kind of component offers.

A component is a dataclass whose fields are its options. It writes one of the methods in `essential`. All else
here is a trait with a default, which it may override. Deriving from these classes lets mypy check that, and
`bcs check` checks a component whether it derives from them or not.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from bcs.core.denoisers import bernoulli_posterior, posterior_by_quadrature
from bcs.core.errors import InputError
from bcs.core.solution import Bid, Context, Solution, Step

if TYPE_CHECKING:
    import dimod
    from scipy.sparse import sparray

    from bcs.core.problem import Instance, Problem
    from bcs.core.qubo import Qubo


def implements(component: object, method: Callable[..., object]) -> bool:
    """Whether a component, or its class, has its own version of a method of the contract."""
    found = getattr(component, method.__name__, method)
    return callable(found) and getattr(found, "__func__", found) is not method


class Component:
    essential: ClassVar[tuple[Callable[..., object], ...]]
    name: str
    revision: int = 0  # raise it when results or a default change, so that stored rows are not reused
    pinned: ClassVar[tuple[str, ...]] = ()  # options that are part of a row's identity even at their defaults

    def fingerprint(self) -> Mapping[str, object]:
        """Whatever decides its results besides its options, such as the digest of a file."""
        return {}


class Outcome(NamedTuple):
    """One row of a prior's table."""

    value: float  # the true bit
    default: float  # what the default model says of it
    probability: float


class Prior(Component):
    """The law of x. Independent bits need only a `table`. Any other law writes `draw`, and those of the three
    methods after it that it can: their defaults hold for independent bits alone.
    """

    density: float | None = None  # the share of ones, or None if it is to be learned
    default_model: np.ndarray | None = None  # a guess at each bit, from 0 to 1

    def table(self) -> Sequence[Outcome]:
        """The joint law of one bit and its default value."""
        raise InputError(f"the prior {self.name} has no table")

    def draw(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """A signal of n bits."""
        if not self.is_independent or self.density is None:
            raise InputError(f"the prior {self.name} cannot draw a signal: it needs draw(), or a density")
        return (rng.random(n) < self.density).astype(float)

    def log_probability(self, x: np.ndarray) -> np.ndarray:
        """Of each signal along the last axis of x, up to a constant."""
        return x @ np.broadcast_to(self.log_odds(x.shape[-1]), x.shape[-1])

    def posterior(self, r: np.ndarray, precision: np.ndarray | float) -> np.ndarray:
        """The probability that each bit is 1, after seeing r = x + Gaussian noise of this precision."""
        return bernoulli_posterior(r, precision, self.chances(len(r)))

    def qubo_terms(self, n: int) -> np.ndarray | sparray:
        """A Q with -log P(x) = x^T Q x plus a constant. A vector stands for a diagonal Q."""
        return np.zeros(n) - self.log_odds(n)

    def fitted(self, problem: Problem) -> Prior:
        """This prior with its unknown parameters estimated from y. Solvers use `problem.fitted_prior`."""
        return self

    def chances(self, n: int) -> np.ndarray | float:
        """The probability of a 1, for all bits or for each, kept away from 0 and 1."""
        margin = 0.1 / (n + 1)
        return 0.5 if self.density is None else min(max(self.density, margin), 1 - margin)

    def log_odds(self, n: int) -> np.ndarray | float:
        chances = self.chances(n)
        return np.log(chances) - np.log1p(-chances)

    @property
    def law(self) -> Prior:
        """The prior without any default model."""
        return self

    @cached_property
    def is_independent(self) -> bool:
        methods = Prior.draw, Prior.log_probability, Prior.posterior, Prior.qubo_terms
        return not any(implements(self, method) for method in methods)

    @cached_property
    def is_density_only(self) -> bool:
        """Whether it says no more of x than a density does."""
        return self.is_independent and self.default_model is None

    def offers(self, method: Callable[..., object]) -> bool:
        """Whether a method, such as `Prior.posterior`, holds for this prior."""
        return self.is_independent or implements(self, method)

    essential = table, draw


class Channel(Component):
    """How each entry of A x, a sum, becomes a reading. Rows lie along the last axis, and arrays broadcast."""

    def draw(self, sums: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A reading for each sum."""
        raise InputError(f"the channel {self.name} needs a method draw")

    def log_likelihood(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """The log of each reading's probability, or of its density, given its sum."""
        raise InputError(f"the channel {self.name} needs a method log_likelihood")

    def posterior(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of each sum after its reading, if it was Gaussian with these before."""
        return posterior_by_quadrature(lambda sums: self.log_likelihood(y, sums), mean, variance)

    def declines(self, y: np.ndarray) -> str | None:
        """Why these cannot be its readings."""
        return None

    essential = (log_likelihood,)


class Source(Component):
    """A source of instances. The framework passes their A x through any channel but the Gaussian one."""

    n: int | None = None  # these three, where it can tell before it generates
    alpha: float | None = None
    noise_std: float | None = None

    def generate(self, prior: Prior, rng: np.random.Generator) -> Instance:
        """It draws the signal with `prior.draw`, and gives the prior to the `Problem`."""
        raise NotImplementedError

    def declines(self, channel: Channel) -> str | None:
        """Why its options make no sense with this channel."""
        return None

    essential = (generate,)


class Selector(Component):
    def select(self, problem: Problem) -> float:
        """Lambda, in the units of this problem's |A x - y|^2."""
        raise NotImplementedError

    essential = (select,)


class Algorithm(Component):
    """What solvers and samplers share."""

    max_n: float = math.inf  # the most unknowns that it takes
    theory: str | None = None  # the name of the theory drawn beside its results
    note: str | None = None  # shown wherever its results are
    budget: float = 0.0  # the paid seconds that a whole command may cost; an option, if it charges

    def declines(self, problem: Problem) -> str | None:
        """Why it cannot take this problem."""
        return None

    def warm_up(self) -> None:
        """Import and compile, ahead of the clock."""

    def charge(self, n: int) -> float:
        """The paid seconds of one solve."""
        return 0.0


class Solver(Algorithm):
    """It sees the whole problem."""

    takes_any_channel: bool = False  # if not, it is given only y = A x with Gaussian noise or none
    earliest: float = 0.0  # the least delay that it bids; `auto` does not ask for its bid before then

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        raise NotImplementedError

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        """The same work in short steps, which the framework stops at an answer or at the deadline."""
        yield Step(0, self.solve(problem, ctx))

    def solve_batch(self, problems: Sequence[Problem], ctx: Context) -> list[Solution]:
        """Solutions for the first of some problems that share A. The rest are solved one by one."""
        return []

    def uses(self, prior: Prior) -> bool:
        """Whether it uses what this prior says beyond a density. If not, the user is told."""
        return False

    def bid(self, problem: Problem) -> Bid | None:
        """Its offer to join `auto` on this problem."""
        return None

    def second_opinion(self, problem: Problem, ctx: Context) -> Generator[Step, None, None]:
        """A search for a second fit by other means than those that found the first."""
        yield from ()

    def with_selector(self, selector: Selector) -> Solver:
        """A copy that takes its lambda from this selector, if it has any use for one."""
        return self

    essential = solve, search


class Sampler(Algorithm):
    """It minimises a QUBO, and never sees A or y."""

    max_n: float = 20_000  # a dense QUBO of this size takes 3.2 GB

    def sample(self, bqm: dimod.BinaryQuadraticModel, ctx: Context) -> dimod.SampleSet:
        raise NotImplementedError

    def sample_dense(self, qubo: Qubo, ctx: Context) -> tuple[np.ndarray, dict[str, object]]:
        """The same without dimod's model: a state in each row, and facts for `Result.info`."""
        samples = self.sample(qubo.to_bqm(), ctx)
        return qubo.states(samples), dict(samples.info)

    def effort(self, n: int) -> float:
        """The nominal seconds of one call. With it, and options `reads` and `sweeps`, it may join `auto`."""
        return math.inf

    essential = sample, sample_dense


class Theory(Component):
    """Predictions for large n and independent bits."""

    problems: tuple[str, ...] | None = None  # the names of those that it covers, if not all
    is_baseline: bool = False  # it is the theory that is used where none is named

    def critical_alpha(self, prior: Prior) -> float:
        """The M / N above which exact data are recovered."""
        raise NotImplementedError

    def mse(self, prior: Prior, alpha: float) -> float | None:
        """The error on exact data."""
        return None

    def noisy_mse(self, prior: Prior, channel: Channel, alpha: float) -> float | None:
        """The error under noise, or through any other channel."""
        return None

    essential = (critical_alpha,)
