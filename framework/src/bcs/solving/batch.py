"""Problems that share A: all at once if the solver can, then one by one where that fell short."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bcs.core.problem import Problem
from bcs.core.solution import Context, Limit, checked
from bcs.solving.answers import GRACE, Answer, Candidate
from bcs.solving.fallback import is_a_guess, rescued
from bcs.solving.method import Method, require_budget
from bcs.solving.pipeline import solve_one
from bcs.solving.readings import wants_exact_match
from bcs.solving.ridge import ridge_solutions

CHUNK = 512  # columns that are solved together
FULL_PATIENCE, LEAST_PATIENCE = 4, 0.05  # columns that share the effort of this many single problems
SHORTEST_TURN = 0.02  # seconds for one column


class Batch:
    """A time limit that was given holds for all problems together, and the default one for each."""

    def __init__(self, method: Method, problems: Sequence[Problem]) -> None:
        self.method, self.problems = method, problems
        self.answers: dict[int, Answer] = {}
        self.left = dict.fromkeys(range(len(problems)))  # an ordered set

    def solve(self, ctx: Context) -> list[Answer]:
        """Ctrl-C ends the work like the time limit."""
        solver, problems, answers = self.method.solver, self.problems, self.answers
        self.method.accept(problems[0])
        require_budget(solver, len(problems) * solver.charge(problems[0].n))
        ctx.warm_up(solver.warm_up)
        try:
            if len(problems) > 1 and not ctx.find_all:
                self._together(ctx)
            limit = self._in_turn(ctx)
        except KeyboardInterrupt:
            if not answers:
                raise
            limit = Limit.INTERRUPTED
        deadline = min(ctx.deadline, time.monotonic()) + GRACE
        if missing := [k for k in self.left if k not in answers]:
            for k, ridge in zip(
                missing, ridge_solutions([problems[k].linearised for k in missing]), strict=True
            ):
                answers[k] = rescued(problems[k], None, ridge).judged_by(deadline)
        return [
            replace(answers[k], limit=limit) if k in self.left else answers[k] for k in range(len(problems))
        ]

    def _together(self, ctx: Context) -> None:
        solver, problems = self.method.solver, self.problems
        for first in range(0, len(problems), CHUNK):
            own = self._context(ctx, len(problems) - first, share=1)
            if own.expired or not (solutions := solver.solve_batch(problems[first : first + CHUNK], own)):
                return
            for k, solution in enumerate(solutions, first):
                candidate = Candidate.of(problems[k], checked(solution, problems[k].n, solver.name))
                answer = candidate.judged_by(own.deadline + GRACE)
                if not (own.expired and is_a_guess(answer, was_stopped=True)):
                    self.answers[k] = answer
                is_done = answer.is_conclusive and not wants_exact_match(answer)
                if is_done or solution.complete or answer.is_settled:
                    self.left.pop(k)

    def _in_turn(self, ctx: Context) -> Limit:
        """It names the limit that any columns still left have met."""
        problems, answers, left = self.problems, self.answers, self.left
        ctx = replace(ctx, patience=min(max(FULL_PATIENCE / max(len(left), 1), LEAST_PATIENCE), 1))
        for k in list(left):
            own = self._context(ctx, len(problems) - len(answers) - (k not in answers), share=1 / len(left))
            if own.expired and len(problems) > 1:
                break
            answers[k] = solve_one(
                self.method, problems[k], own, answers[k].solution if k in answers else None
            )
            ctx.leave_untimed(own.untimed - ctx.untimed)
            left.pop(k)
            if answers[k].limit is Limit.INTERRUPTED:
                return Limit.INTERRUPTED
        return Limit.TIME

    def _context(self, ctx: Context, unanswered: int, share: float) -> Context:
        """For a share of the time that is left, less what it takes to finish off the unanswered."""
        if self.method.time_limit is None:
            return replace(ctx, deadline=self.method.deadline())
        remaining = ctx.remaining - unanswered * (8e-5 + 4 * self.problems[0].sensing.product_cost)
        return replace(ctx, deadline=time.monotonic() + min(max(share * remaining, SHORTEST_TURN), remaining))
