"""The default solver: every installed member that bids on a problem, cheapest first, then side by side."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bcs.builtin.rounds import Rounds
from bcs.builtin.selectors import Bayes
from bcs.builtin.turns import Queue, bid_of, dropping, signed
from bcs.core.contract import Algorithm, Prior, Sampler, Selector, Solver, implements
from bcs.core.errors import InputError
from bcs.core.problem import Problem
from bcs.core.solution import Bid, Context, Solution, Step
from bcs.registry import INSTALL, Entry, baseline_theory, registry


@dataclass
class Auto(Solver):
    """Tries the installed solvers that suit the problem, until the answer is verified or cannot improve."""

    name = "auto"
    revision = 2
    takes_any_channel = True
    members: list[str] = field(default_factory=list)  # all that can join, if empty

    def __post_init__(self) -> None:
        self.selector: Selector = Bayes()
        for name in self.members:
            if name not in candidates():
                raise InputError(f"'{name}' cannot join auto. Choose from: {', '.join(candidates())}")

    @cached_property
    def theory(self) -> str | None:  # type: ignore[override]
        return baseline_theory()

    def with_selector(self, selector: Selector) -> "Auto":
        chosen = replace(self)
        chosen.selector = selector
        return chosen

    def fingerprint(self) -> dict[str, int]:
        return {entry.name: entry.traits.revision for entry in self._entries()}

    def uses(self, prior: Prior) -> bool:
        ctx = Context()
        for member in self._members(1, ctx):
            with dropping(member.name, ctx):
                if member.uses(prior):
                    return True
        return False

    def search(self, problem: Problem, ctx: Context) -> Iterator[Step]:
        queue = Queue(self._members(problem.n, ctx), problem, ctx)
        yield from queue.steps()
        if ctx.dropped and not queue.has_candidate and not ctx.expired:
            raise next(iter(ctx.dropped.values()))
        if not queue.has_started:
            raise InputError(
                f"no {'chosen' if self.members else 'installed'} member of auto takes on this "
                f"{problem.m:,} x {problem.n:,} problem with the channel {problem.channel.name}. "
                f"Others come with plugins: {INSTALL}"
            )

    def second_opinion(self, problem: Problem, ctx: Context) -> Generator[Step, None, None]:
        for member, bid in self._bids(problem, ctx):
            if bid.seeks_rivals:
                yield from Queue([member], problem, ctx).steps()

    def solve_batch(self, problems: Sequence[Problem], ctx: Context) -> list[Solution]:
        for member, _ in self._bids(problems[0], ctx):
            with dropping(member.name, ctx):
                if solutions := member.solve_batch(problems, ctx)[: len(problems)]:
                    return [signed(solution, problems[0].n, member.name) for solution in solutions]
        return []

    def _entries(self) -> list[Entry]:
        return [entry for name, entry in candidates().items() if name in self.members or not self.members]

    def _members(self, n: int, ctx: Context) -> list[Solver]:
        """Every solver, and the quickest sampler."""
        solvers: list[Solver] = []
        samplers: dict[float, Solver] = {}
        for entry in self._entries():
            if entry.name not in ctx.dropped:
                with dropping(entry.name, ctx):
                    if isinstance(member := entry.build(), Sampler):
                        samplers.setdefault(float(member.effort(n)), Rounds(member, self.selector))
                    else:
                        solvers.append(member)
        return solvers + [samplers[effort] for effort in sorted(samplers)[:1]]

    def _bids(self, problem: Problem, ctx: Context) -> list[tuple[Solver, Bid]]:
        members = self._members(problem.n, ctx)
        bids = [(member, bid) for member in members if (bid := bid_of(member, problem, ctx))]
        return sorted(bids, key=lambda pair: pair[1].delay)


def candidates() -> dict[str, Entry]:
    """Solvers that state a way to join. One that can cost money never does."""
    return {
        name: entry
        for name, entry in registry().entries("solver").items()
        if implements(entry.cls, Solver.bid) or implements(entry.cls, Sampler.effort)
        if not implements(entry.cls, Algorithm.charge)
    }
