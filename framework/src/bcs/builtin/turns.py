"""Lets the members of `auto` take turns, and drops any that fails."""

import logging
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from bcs.builtin.rounds import Rounds, searches_to_the_limit
from bcs.core.contract import Solver, implements
from bcs.core.errors import InputError, OutOfTime, SolverError, describe
from bcs.core.problem import Problem
from bcs.core.solution import Bid, Context, Solution, Step, checked, checked_step
from bcs.solving.method import objection

LATEST_START = 0.5  # nominal seconds of delay past which an optional member is left out
MOST_RESTARTS = 2  # of the posterior's sampler
# Nominal seconds: the least that a step counts for, what a shorter one counts for until its member has a
# candidate, and by how much a member without one may outlast all the others.
SHORTEST_STEP, IDLE_STEP, LONGEST_SILENCE = 1e-5, 0.02, 2.0


@contextmanager
def dropping(name: str, ctx: Context) -> Iterator[None]:
    """Report whatever the member raises, and leave it out for the rest of the call."""
    try:
        yield
    except OutOfTime:
        pass
    except (Exception, SystemExit) as error:
        is_clear = isinstance(error, InputError | SolverError | MemoryError)
        ctx.dropped[name] = error if is_clear else SolverError(f"{name} raised {describe(error)}")
        logging.getLogger("bcs").warning("warning: auto goes on without %s: %s", name, describe(error))


def bid_of(member: Solver, problem: Problem, ctx: Context) -> Bid | None:
    with dropping(member.name, ctx):
        bid = None if objection(member, problem) else member.bid(problem)
        if bid is None or isinstance(bid, Bid):
            return bid
        raise SolverError(f"{member.name} bid {bid!r:.60}, which is not a bcs.Bid")
    return None


def signed(solution: Solution, n: int, name: str) -> Solution:
    """A member's solution with its name, if it makes sense."""
    solution = checked(solution, n, name)
    if abs(solution.estimate - 0.5).max() > 0.501:
        raise SolverError(f"{name} returned an estimate outside [0, 1]")
    return replace(solution, info={**solution.info, "member": name})


def _search(member: Solver, problem: Problem, ctx: Context) -> Generator[Step, None, None]:
    ctx.warm_up(member.warm_up)
    for step in member.search(problem, ctx):
        yield checked_step(step, problem.n, member.name)


@dataclass(eq=False)
class Turn:
    """A member's place in the queue. The one whose clock is least goes next."""

    member: Solver
    steps: Iterator[Step]
    clock: float
    bid: Bid | None = None  # until it is asked for
    spent: float = 0.0
    has_candidate: bool = False

    @property
    def gives_posterior(self) -> bool:
        return self.bid is not None and self.bid.gives_posterior

    @property
    def is_optional(self) -> bool:
        """Whether it is a late starter that offers little once there are probabilities."""
        only_approximates = isinstance(self.member, Rounds) or not implements(self.member, Solver.search)
        return only_approximates and (self.bid.delay if self.bid else self.clock) > LATEST_START


class Queue:
    def __init__(self, members: list[Solver], problem: Problem, ctx: Context) -> None:
        self.problem, self.ctx = problem, ctx
        self.searches = ExitStack()
        self.turns = [Turn(member, self._steps_of(member), member.earliest or -1e9) for member in members]
        self.keeps_everyone = searches_to_the_limit(problem, ctx) or problem.default_model is not None
        self.has_started = self.has_candidate = self.has_sampled = self.has_used_prior = False
        self.spent, self.restarts = 0.0, 0
        self.resting: Turn | None = None  # the posterior's sampler, once it has ended

    def steps(self) -> Iterator[Step]:
        """Searches are closed here, as the garbage collector may do it in a thread where one deadlocks."""
        with self.searches:
            yield from self._take_turns()

    def _take_turns(self) -> Iterator[Step]:
        while self.turns:
            turn = min(self.turns, key=lambda turn: turn.clock)
            if turn.bid is None:
                turn.bid = bid_of(turn.member, self.problem, self.ctx)
                if turn.bid is None:
                    self.turns.remove(turn)
                else:
                    turn.clock = max(turn.bid.delay, -SHORTEST_STEP)
                continue
            self.has_started = True
            self.ctx.progress(turn.member.name)
            if (step := self._advance(turn, turn.bid)) is None:
                self.turns.remove(turn)
                continue
            start = self.ctx.start
            yield replace(step, is_sampling=any(turn.gives_posterior for turn in self.turns))
            if self.ctx.start is not start:
                self._sample_again(turn.clock)
            if self.ctx.is_winding_up:
                self.turns = [turn for turn in self.turns if turn.gives_posterior]

    def _steps_of(self, member: Solver) -> Iterator[Step]:
        return self.searches.enter_context(closing(_search(member, self.problem, self.ctx)))

    def _advance(self, turn: Turn, bid: Bid) -> Step | None:
        """The member's next step, or None if it has ended or failed."""
        name = turn.member.name
        with dropping(name, self.ctx):
            step = next(turn.steps, None)
            is_overdue = self.has_candidate and turn.spent > LONGEST_SILENCE + self.spent - turn.spent
            if not (turn.has_candidate or self.ctx.expired) and (
                step is None or (is_overdue and not step.solution)
            ):
                raise SolverError(f"{name} gave no candidate")
            if step is None:
                self.resting = turn if bid.gives_posterior else self.resting
                return None
            turn.has_candidate |= step.solution is not None
            is_idle = step.effort < SHORTEST_STEP and not turn.has_candidate
            effort = IDLE_STEP if is_idle else max(step.effort, SHORTEST_STEP)
            turn.clock += effort / bid.share
            turn.spent, self.spent = turn.spent + effort, self.spent + effort
            return (
                step if step.solution is None else replace(step, solution=self._ranked(step.solution, turn))
            )
        return None

    def _ranked(self, solution: Solution, turn: Turn) -> Solution:
        """Its probabilities count unless better ones came before: from samples, or with the whole prior."""
        solution, self.has_candidate = signed(solution, self.problem.n, turn.member.name), True
        if not solution.is_posterior:
            return solution
        uses_prior = self.problem.is_density_only or turn.member.uses(self.problem.prior)
        counts = (turn.gives_posterior or solution.complete or not self.has_sampled) and (
            uses_prior or not self.has_used_prior
        )
        self.has_sampled |= turn.gives_posterior and uses_prior
        self.has_used_prior |= uses_prior
        if not self.keeps_everyone:
            self.turns = [other for other in self.turns if other is turn or not other.is_optional]
        return solution if counts else replace(solution, is_posterior=False)

    def _sample_again(self, clock: float) -> None:
        """Let the probabilities take account of a vector that was found after them."""
        if self.resting is not None and self.restarts < MOST_RESTARTS and not self.ctx.find_all:
            self.turns.append(replace(self.resting, steps=self._steps_of(self.resting.member), clock=clock))
            self.resting, self.restarts = None, self.restarts + 1
