"""The default solver: every installed member that bids on a problem, cheapest first, then side by side."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bcs.builtin.rounds import Rounds, searches_to_the_limit
from bcs.builtin.selectors import Bayes
from bcs.core.errors import InputError
from bcs.core.problem import Problem
from bcs.core.solution import Bid, Context, Solution, Step
from bcs.protocols import Selector
from bcs.registry import Entry, registry
from bcs.solving.method import objection, warm_up
from bcs.solving.sampling import is_sampler

LATEST_START = 0.5  # nominal seconds of delay past which an optional member is left out
MOST_RESTARTS = 2  # of the posterior's sampler


@dataclass
class Turn:
    """A member's place in the queue. The one whose clock is least goes next."""

    member: Any
    bid: Bid
    steps: Iterator[Step]
    clock: float
    has_bid: bool = True  # if not, `bid` only says when to ask for one

    @property
    def is_optional(self) -> bool:
        """Whether it is a late starter that offers little once there are probabilities."""
        only_approximates = isinstance(self.member, Rounds) or not hasattr(self.member, "search")
        return only_approximates and self.bid.delay > LATEST_START


class Queue:
    """Interleaves the members' steps."""

    def __init__(self, members: list[Any], problem: Problem, ctx: Context) -> None:
        self.problem, self.ctx = problem, ctx
        self.turns: list[Turn] = []
        for member in members:
            earliest = getattr(member, "earliest", 0)
            if bid := Bid(earliest) if earliest else _bid(member, problem):
                self.turns.append(Turn(member, bid, _steps(member, problem, ctx), bid.delay, not earliest))
        self.has_started = False
        self.keeps_everyone = searches_to_the_limit(problem, ctx) or problem.default_model is not None
        self.has_sampled = False
        self.restarts = 0
        self.resting: Turn | None = None  # the posterior's sampler, once it has ended

    def steps(self) -> Iterator[Step]:
        while self.turns:
            turn = min(self.turns, key=lambda turn: turn.clock)
            if not turn.has_bid:
                self.turns.remove(turn)
                if bid := _bid(turn.member, self.problem):
                    self.turns.append(Turn(turn.member, bid, turn.steps, bid.delay))
                continue
            self.has_started = True
            self.ctx.progress(turn.member.name)
            if (step := next(turn.steps, None)) is None:
                self.turns.remove(turn)
                self.resting = turn if turn.bid.gives_posterior else self.resting
                continue
            turn.clock += max(step.effort, 1e-5) / turn.bid.share
            if step.solution is not None:
                self._note(step.solution, turn)
            start = self.ctx.start
            yield replace(step, is_sampling=any(turn.bid.gives_posterior for turn in self.turns))
            if self.ctx.start is not start:
                self._sample_again(turn.clock)
            if self.ctx.is_winding_up:
                self.turns = [turn for turn in self.turns if turn.bid.gives_posterior]

    def _note(self, solution: Solution, turn: Turn) -> None:
        solution.info["member"] = turn.member.name
        if not solution.is_posterior:
            return
        # Samples outrank an approximation that ends after them.
        solution.is_posterior = turn.bid.gives_posterior or solution.complete or not self.has_sampled
        self.has_sampled |= turn.bid.gives_posterior
        if not self.keeps_everyone:
            self.turns = [other for other in self.turns if other is turn or not other.is_optional]

    def _sample_again(self, clock: float) -> None:
        """Let the probabilities take account of a vector that was found after them."""
        if self.resting is not None and self.restarts < MOST_RESTARTS and not self.ctx.find_all:
            steps = _steps(self.resting.member, self.problem, self.ctx)
            self.turns.append(replace(self.resting, steps=steps, clock=clock))
            self.resting, self.restarts = None, self.restarts + 1


@dataclass
class Auto:
    """Tries the installed solvers that suit the problem, until the answer is verified or cannot improve."""

    name = "auto"
    theory = "box_l1"
    revision = 1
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
        queue = Queue(self._members(problem.n), problem, ctx)
        yield from queue.steps()
        if not queue.has_started:
            raise InputError(
                f"no installed solver takes on this {problem.m:,} x {problem.n:,} problem. "
                "In a clone of the repository, run: pip install ./plugins/ep"
            )

    def second_opinion(self, problem: Problem, ctx: Context) -> Generator[Step, None, None]:
        for member, bid in self._bids(problem):
            if bid.seeks_rivals:
                yield from _steps(member, problem, ctx)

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
        bids = [(member, bid) for member in self._members(problem.n) if (bid := _bid(member, problem))]
        return sorted(bids, key=lambda pair: pair[1].delay)


def _candidates() -> dict[str, Entry]:
    """Solvers that declare a way to join. One that can cost money never does."""
    return {
        name: entry
        for name, entry in registry().entries("solver").items()
        if (hasattr(entry.cls, "bid") or hasattr(entry.cls, "effort")) and not hasattr(entry.cls, "charge")
    }


def _bid(member: Any, problem: Problem) -> Bid | None:
    return None if objection(member, problem) else member.bid(problem)


def _steps(member: Any, problem: Problem, ctx: Context) -> Iterator[Step]:
    warm_up(member, ctx)
    if hasattr(member, "search"):
        yield from member.search(problem, ctx)
    else:
        yield Step(0, member.solve(problem, ctx))
