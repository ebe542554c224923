"""What each kind of component must offer.

A component is a dataclass whose fields are its options, with a class attribute `name`. It checks its options
in `__post_init__` and imports its back end inside its methods. Any component may also have:

- `revision`, a number to raise when its results change, so that stored rows are not reused;
- `fingerprint()`, a dict of whatever else decides its results, such as the digest of a file;
- fields with `metadata={"identity": False}`, which do not change results and stay out of a row's key.

A solver or sampler may also have:

- `max_n`, the most unknowns it takes, and `declines(problem)`, a reason not to take one, or None;
- `warm_up()`, which imports and compiles ahead of the clock;
- `theory`, the name of the theory drawn beside its results, and `note`, shown wherever they are;
- `charge(n)`, the paid seconds that one solve costs, with a field `budget` for a whole command.

To join `auto`, a solver has `bid(problem)`, which returns a `Bid` or None, and a sampler has `effort(n)`,
the nominal seconds of one call. A solver whose bid takes time to work out may state `earliest`, its least
delay, and is not asked until then. `solve_batch(problems, ctx)` solves many problems that share A at once.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

import numpy as np

from bcs.core.problem import Instance, Problem
from bcs.core.qubo import Qubo
from bcs.core.solution import Context, Solution, Step

if TYPE_CHECKING:
    import dimod


class Sampler(Protocol):
    name: str

    def sample(self, bqm: "dimod.BinaryQuadraticModel", ctx: Context) -> "dimod.SampleSet": ...


class DenseSampler(Protocol):
    """A sampler that skips dimod's model. It returns a state in each row, and facts for `Result.info`."""

    name: str

    def sample_dense(self, qubo: Qubo, ctx: Context) -> tuple[np.ndarray, dict[str, object]]: ...


class Solver(Protocol):
    name: str

    def solve(self, problem: Problem, ctx: Context) -> Solution: ...


class Searcher(Protocol):
    """A solver that works in short steps. The framework stops it at the first fit or at the deadline."""

    name: str

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]: ...


@runtime_checkable
class Panel(Protocol):
    """A searcher with several members, of which one can check the fit that another has found."""

    def second_opinion(self, problem: Problem, ctx: Context) -> Generator[Step, None, None]: ...


class Selector(Protocol):
    name: str

    def select(self, problem: Problem) -> float:
        """Lambda, in the units of this problem's |A x - y|^2."""


class Outcome(NamedTuple):
    """One row of a prior's table."""

    value: float  # the true bit
    default: float  # what the default model says of it
    probability: float


class Prior(Protocol):
    name: str
    density: float

    def table(self) -> Sequence[Outcome]: ...


class Theory(Protocol):
    """It may also have `mse(prior, alpha)`, which covers noise if it takes `noise_std` too, and `problems`,
    the names of the problems that it covers.
    """

    name: str

    def critical_alpha(self, prior: Prior) -> float: ...


class ProblemSource(Protocol):
    name: str

    def generate(self, prior: Prior, rng: np.random.Generator) -> Instance: ...
