"""The default solver: every installed member that bids on a problem, cheapest first, then side by side."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bcs.builtin.selectors import Bayes
from bcs.core.errors import InputError
from bcs.core.problem import Problem
from bcs.core.qubo import Qubo
from bcs.core.sensing import Sensing
from bcs.core.solution import Bid, Context, Solution, Step
from bcs.protocols import Selector
from bcs.registry import Entry, registry
from bcs.solving.method import objection, warm_up
from bcs.solving.sampling import is_sampler, minimise

MOST_ANNEALED = 5_000  # unknowns
LONGEST_ROUND = 0.1  # nominal seconds


@dataclass
class Rounds:
    """Anneals the problem with its rows whitened, in rounds of growing length."""

    sampler: Any
    selector: Selector

    @property
    def name(self) -> str:
        return self.sampler.name

    def warm_up(self) -> None:
        getattr(self.sampler, "warm_up", lambda: None)()

    def bid(self, problem: Problem) -> Bid | None:
        if objection(self.sampler, problem) or max(problem.n, problem.m) > MOST_ANNEALED:
            return None
        return Bid(delay=4e-3 + 2 * _setup_effort(problem))

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        if ctx.start is not None and ctx.remaining < 2 * _setup_effort(problem):
            return  # whitening cannot be interrupted
        density = problem.likely_density
        whitener = problem.sensing.whitener(
            (problem.noise_std or 0) ** 2 / max(density * (1 - density), 0.01)
        )
        sensing = problem.sensing.shared(
            ("whitened", id(whitener)), lambda: Sensing(whitener @ problem.sensing.dense)
        )
        gain = np.sqrt(np.mean(np.vecdot(whitener, whitener))) if len(whitener) else 0
        white = Problem(sensing, whitener @ problem.y, density, gain * (problem.noise_std or 0))
        lam = float(self.selector.select(white))
        qubo = Qubo.of(white, lam)
        yield Step(_setup_effort(problem))

        seeds = np.random.default_rng(ctx.seed)
        sampler = replace(self.sampler, reads=4, sweeps=100)
        for count in itertools.count(1):
            seed = int(seeds.integers(2**31))
            yield Step(sampler.effort(problem.n), minimise(sampler, qubo, lam, replace(ctx, seed=seed)))
            if count % 2 == 0 and sampler.effort(problem.n) < LONGEST_ROUND:
                sampler = replace(sampler, sweeps=sampler.sweeps * 3 // 2)


def _setup_effort(problem: Problem) -> float:
    m, n = problem.m, problem.n
    return 3e-11 * m * n * (3 * m + n) + 3e-10 * m**3


@dataclass
class Turn:
    """A member's place in the queue. The one whose clock is least goes next."""

    name: str
    steps: Iterator[Step]
    clock: float
    share: float


@dataclass
class Auto:
    """Tries the installed solvers that suit the problem, and stops at the first verified answer."""

    name = "auto"
    theory = "box_l1"
    members: list[str] = field(default_factory=list)  # all that can join, if empty

    def __post_init__(self) -> None:
        self.selector: Selector = Bayes()
        for name in self.members:
            if name not in _candidates():
                raise InputError(f"'{name}' cannot join auto. Choose from: {', '.join(_candidates())}")

    def with_selector(self, selector: Selector) -> "Auto":
        chosen = replace(self)
        chosen.selector = selector
        return chosen

    def fingerprint(self) -> dict[str, Any]:
        return {entry.name: getattr(entry.cls, "revision", 0) for entry in self._entries()}

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        queue = [
            Turn(member.name, _steps(member, problem, ctx), bid.delay, bid.share)
            for member, bid in self._bids(problem)
        ]
        if not queue:
            raise InputError(
                f"no installed solver takes on this {problem.m:,} x {problem.n:,} problem. "
                "In a clone of the repository, run: pip install ./plugins/ep"
            )
        while queue:
            turn = min(queue, key=lambda turn: turn.clock)
            ctx.progress(turn.name)
            if (step := next(turn.steps, None)) is None:
                queue.remove(turn)
                continue
            turn.clock += max(step.effort, 1e-5) / turn.share
            if step.solution is not None:
                step.solution.info["member"] = turn.name
            yield step

    def solve_batch(self, problems: Sequence[Problem], ctx: Context) -> list[Solution]:
        for member, _ in self._bids(problems[0]):
            if hasattr(member, "solve_batch"):
                solutions = member.solve_batch(problems, ctx)
                for solution in solutions:
                    solution.info["member"] = member.name
                return solutions
        return []

    def _entries(self) -> list[Entry]:
        return [entry for name, entry in _candidates().items() if name in self.members or not self.members]

    def _members(self, n: int) -> list[Any]:
        """Every solver, and the quickest sampler."""
        components = [entry.cls() for entry in self._entries()]
        samplers = sorted(filter(is_sampler, components), key=lambda sampler: sampler.effort(n))
        solvers = [component for component in components if not is_sampler(component)]
        return solvers + [Rounds(sampler, self.selector) for sampler in samplers[:1]]

    def _bids(self, problem: Problem) -> list[tuple[Any, Bid]]:
        able = [member for member in self._members(problem.n) if not objection(member, problem)]
        bids = [(member, bid) for member in able if (bid := member.bid(problem))]
        return sorted(bids, key=lambda pair: pair[1].delay)


def _candidates() -> dict[str, Entry]:
    """Solvers that declare a way to join. One that can cost money never does."""
    return {
        name: entry
        for name, entry in registry().entries("solver").items()
        if (hasattr(entry.cls, "bid") or hasattr(entry.cls, "effort")) and not hasattr(entry.cls, "charge")
    }


def _steps(member: Any, problem: Problem, ctx: Context) -> Iterator[Step]:
    warm_up(member, ctx)
    if hasattr(member, "search"):
        yield from member.search(problem, ctx)
    else:
        yield Step(0, member.solve(problem, ctx))
