"""The solver: which forms of message passing to try on a matrix, and when a belief is an answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

import bcs
from bcs_ep.amp import Amp
from bcs_ep.batch import solve_columns
from bcs_ep.box import Box
from bcs_ep.ep import Ep
from bcs_ep.generalised import Gamp, GeneralisedVamp
from bcs_ep.iteration import FEWEST_STEPS, TINY, UNSURE, Data, Iteration
from bcs_ep.systems import Balanced, Whitened
from bcs_ep.vamp import MatrixFreeVamp, WhitenedVamp

SMALL = 200  # unknowns, up to which a variance for each bit is cheap and matters most
LARGE = 500  # unknowns, past which it gains nothing on a Gaussian matrix
LONGEST_STEP = 0.2  # nominal seconds
QUICK_SETUP = 0.01  # nominal seconds of a factorisation; a step of EP takes about as long
SLACK = 0.1  # seconds by which a factorisation may pass the deadline
LONGEST_SETUP = 2.0  # nominal seconds of a factorisation that is the last resort
LONG_BOX, SHORT_BOX = 20_000, 50  # gradient steps: to convergence, and to settle a few tied bits
MOST_ENTRIES = 2**23  # of a matrix that is copied in dense form


class Role(Enum):
    """What a stage's belief is worth if it does not name one vector."""

    TRIAL = auto()  # nothing, unless time runs out
    ANSWER = auto()  # the answer, until a later stage or another solver has a better one
    TRUSTED = auto()  # as good as any, since A is large and like a random matrix


@dataclass
class MessagePassing(bcs.Solver):
    """Bayesian message passing, which learns the density and the noise and gives each bit a probability."""

    name = "ep"
    theory = "amp"
    revision = 2
    max_n = 2**24
    takes_any_channel = True
    iterations: int | None = None

    def __post_init__(self) -> None:
        if self.iterations is not None:
            if not isinstance(self.iterations, int | np.integer):
                raise bcs.InputError(f"iterations must be a whole number, not {self.iterations!r}")
            bcs.require_range("iterations", self.iterations, 1)

    def uses(self, prior: bcs.Prior) -> bool:
        return prior.offers(bcs.Prior.posterior)

    def bid(self, problem: bcs.Problem) -> bcs.Bid:
        return bcs.Bid(delay=0)

    def search(self, problem: bcs.Problem, ctx: bcs.Context) -> Iterator[bcs.Step]:
        if not problem.sensing.row_norms.any():
            blind = np.full(problem.n, 0.5 if problem.density is None else float(problem.density))
            if self.uses(problem.prior) and not problem.is_density_only:
                blind = problem.fitted_prior.posterior(blind, TINY)
            yield bcs.Step(0, bcs.Solution(blind, info={"density": float(blind.mean())}, is_posterior=True))
            return
        has_answered, data = False, Data.of(problem.linearised, problem.linearised.y)
        for stage, role in (
            _stages(data, ctx) if problem.is_linear else _generalised_stages(data, problem, ctx)
        ):
            yield from _run(stage, role, self.iterations or stage.limit, ctx, has_answered)
            has_answered |= role is not Role.TRIAL and stage.gives_probabilities

    def solve_batch(self, problems: Sequence[bcs.Problem], ctx: bcs.Context) -> list[bcs.Solution]:
        """Problems that differ only in y. It leaves any other model, or a very large A, to `search`."""
        first = problems[0]
        is_plain = first.is_linear and first.prior.is_density_only
        if not (is_plain and first.sensing.row_norms.any() and _can_factorise(first.sensing)):
            return []
        data = Data.of(first, np.array([problem.y for problem in problems]).T)
        return solve_columns(data, self.iterations, _are_bits_alike(data.sensing), ctx)


def _can_factorise(sensing: bcs.Sensing, effort: float = LONGEST_STEP) -> bool:
    return Whitened.cost(sensing) < effort and sensing.m * sensing.n <= MOST_ENTRIES


def _are_bits_alike(sensing: bcs.Sensing) -> bool:
    """Whether one variance suits all bits: there are many, and each is mixed with all the others."""
    if sensing.n <= (LARGE if Balanced.of(sensing).has_mean else SMALL) or sensing.is_sparse:
        return False
    return Whitened.of(sensing).is_like_random


def _stages(data: Data, ctx: bcs.Context) -> Iterator[tuple[Iteration, Role]]:
    """From the cheapest form that suits A to the strongest."""
    sensing, balanced, seed = data.sensing, Balanced.of(data.sensing), ctx.seed
    small = sensing.n <= SMALL
    with_ep = factorise = _can_factorise(sensing)
    structured = sensing.is_sparse or balanced.has_mean
    first_role, typical = Role.TRIAL if with_ep else Role.ANSWER, False
    long_box = LONG_BOX // 40 if data.noise_std else LONG_BOX

    stage: Iteration
    if sensing.is_stored:
        yield (stage := Amp(data, uneven=not factorise)), first_role
        # On a large matrix of independent entries, every form has the fixed point of AMP.
        if (typical := sensing.n > LARGE and balanced.has_independent_entries) and stage.converged:
            yield stage, Role.TRUSTED
            if stage.variance > UNSURE:  # a few unsure bits may have weak or alike columns, which others mend
                return
        if not (factorise or stage.converged or sensing.is_sparse):
            has_time = ctx.remaining > 5 * Whitened.cost(sensing)
            factorise = has_time and _can_factorise(sensing, LONGEST_SETUP)
    elif not (small and factorise):
        yield (stage := MatrixFreeVamp(data)), first_role
    if structured and not small:
        yield (box := Box(data, balanced, long_box, None, seed)), Role.ANSWER
        if not with_ep and data.noise_std != 0:
            yield Box(data, Balanced(sensing, as_given=True), long_box // 10, box.p, seed), Role.ANSWER

    if factorise and ctx.remaining > 2 * Whitened.cost(sensing) - SLACK:
        # Where one variance suits all bits, VAMP is the better calibrated, and EP only tries for more.
        alike = typical or _are_bits_alike(sensing)
        if alike or not with_ep:
            yield (stage := WhitenedVamp(data)), Role.TRUSTED if alike else Role.ANSWER
        is_futile = alike and stage.variance > UNSURE and Whitened.cost(sensing) > QUICK_SETUP
        if with_ep and not is_futile:
            yield (stage := Ep(data)), Role.TRIAL if alike else Role.ANSWER
    elif sensing.is_stored:  # a few steps of least squares give rougher probabilities than AMP's fixed point
        role = Role.TRIAL if stage.converged and not with_ep else Role.ANSWER
        yield (stage := MatrixFreeVamp(data)), role
    elif small and factorise:
        return
    if structured and small:
        yield Box(data, balanced, long_box, stage.p, seed), Role.ANSWER
    elif stage.variance < UNSURE or not balanced.has_independent_entries:  # some bits may be tied
        yield Box(data, balanced, SHORT_BOX, stage.p, seed), Role.TRIAL


def _generalised_stages(
    data: Data, problem: bcs.Problem, ctx: bcs.Context
) -> Iterator[tuple[Iteration, Role]]:
    """The same through any other channel."""
    sensing = data.sensing
    can_factorise = Whitened.cost(sensing) < 2 * LONGEST_SETUP and sensing.m * sensing.n <= 4 * MOST_ENTRIES
    if not can_factorise or (sensing.n > SMALL and Balanced.of(sensing).has_independent_entries):
        yield (stage := Gamp(data, problem)), Role.ANSWER
        if stage.converged or not can_factorise:
            return
    with suppress(bcs.OutOfTime):
        yield GeneralisedVamp(data, problem, ctx), Role.ANSWER


def _run(
    stage: Iteration, role: Role, limit: int, ctx: bcs.Context, has_answered: bool
) -> Iterator[bcs.Step]:
    """Iterate to convergence, and answer. A belief that is cut short yields to an earlier stage's answer."""
    if stage.setup_cost:
        yield bcs.Step(stage.setup_cost)
    next_setup = min(Whitened.cost(stage.data.sensing), LONGEST_STEP)
    average, streak, answers = stage.p, 0, role is not Role.TRIAL
    limit = max(limit, stage.steps_taken + 1)  # a stage that runs again goes on from where it was
    for count in range(stage.steps_taken + 1, limit + 1):
        stage.step()
        stage.steps_taken = count
        streak = streak + 1 if stage.converged else 0
        settled = streak >= stage.patience
        ending = settled or stage.diverged or count == limit
        if answers:
            # A belief that keeps moving is best summed up by its recent average.
            average = average + (stage.p - average) * (3 / (count + 2))

        solution = None
        if settled and (stage.certain or answers):
            solution = replace(
                _answer(stage, stage.p, count, answers or not has_answered),
                is_settled=role is Role.TRUSTED and bool(stage.is_final),
            )
        elif count == limit and answers:
            solution = _answer(stage, average.clip(0, 1), count, True, "iterations")
        elif ctx.remaining < 1e-3 + (next_setup if ending else stage.cost + stage.prior_cost):
            is_posterior = count >= FEWEST_STEPS and not (stage.diverged or has_answered)
            solution = _answer(stage, stage.p, count, is_posterior, "time")
        yield bcs.Step(stage.cost + stage.prior_cost, solution)
        if ending:
            return


def _answer(
    stage: Iteration, p: np.ndarray, count: int, is_posterior: bool, limit: str | None = None
) -> bcs.Solution:
    noise_std = stage.data.noise_level(p, stage.noise_variance)
    return stage.solution(p, count, float(stage.density), float(noise_std), is_posterior, limit)
