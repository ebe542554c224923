"""The solver: which forms of message passing to try on a matrix, and when a belief is an answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import bcs
from bcs_ep.amp import Amp
from bcs_ep.batch import solve_columns
from bcs_ep.box import Box
from bcs_ep.ep import Ep
from bcs_ep.iteration import Data, Iteration
from bcs_ep.systems import Balanced, Whitened
from bcs_ep.vamp import MatrixFreeVamp, WhitenedVamp

SMALL = 200  # unknowns, up to which a variance for each bit is cheap and matters most
LARGE = 500  # unknowns, past which it gains nothing on a Gaussian matrix
LONGEST_STEP = 0.2  # nominal seconds
LONG_BOX, SHORT_BOX = 20_000, 50  # gradient steps: to convergence, and to settle a few tied bits
MOST_ENTRIES = 2**23  # of a matrix that is copied in dense form


@dataclass
class MessagePassing:
    """Bayesian message passing, which learns the density and the noise and gives each bit a probability."""

    name = "ep"
    theory = "amp"
    revision = 1
    max_n = 2**24
    iterations: int | None = None

    def __post_init__(self) -> None:
        if self.iterations is not None:
            if not isinstance(self.iterations, int | np.integer):
                raise bcs.InputError(f"iterations must be a whole number, not {self.iterations!r}")
            bcs.require_range("iterations", self.iterations, 1)

    def bid(self, problem: bcs.Problem) -> bcs.Bid:
        return bcs.Bid(delay=0)

    def search(self, problem: bcs.Problem, ctx: bcs.Context) -> Iterator[bcs.Step]:
        if not problem.sensing.row_norms.any():
            density = 0.5 if problem.density is None else problem.density
            yield bcs.Step(0, bcs.Solution(np.full(problem.n, float(density)), info={"density": density}))
            return
        data = Data(problem.sensing, problem.y, problem.density, problem.noise_std)
        for stage, provisional in _stages(data, ctx.seed):
            yield from _run(stage, provisional, self.iterations or stage.limit, ctx)

    def solve_batch(self, problems: Sequence[bcs.Problem], ctx: bcs.Context) -> list[bcs.Solution]:
        """Problems that differ only in y. It leaves them to `search` if A is too large to factorise."""
        first = problems[0]
        if not (first.sensing.row_norms.any() and _can_factorise(first.sensing)):
            return []
        y = np.array([problem.y for problem in problems]).T
        return solve_columns(Data(first.sensing, y, first.density, first.noise_std), self.iterations, ctx)


def _can_factorise(sensing: bcs.Sensing) -> bool:
    return Whitened.cost(sensing) < LONGEST_STEP and sensing.m * sensing.n <= MOST_ENTRIES


def _stages(data: Data, seed: int) -> Iterator[tuple[Iteration, bool]]:
    """From the cheapest form that suits A to the strongest, each with whether it is only provisional."""
    sensing, balanced = data.sensing, Balanced.of(data.sensing)
    small, factorise = sensing.n <= SMALL, _can_factorise(sensing)
    stored = sensing.is_dense or sensing.is_sparse
    structured = sensing.is_sparse or balanced.has_mean
    # On a large matrix of independent entries, every form has the fixed point of AMP.
    typical = sensing.generic and sensing.n > LARGE
    with_ep = factorise and not typical

    stage: Iteration
    if stored:
        yield (stage := Amp(data, uneven=not (factorise or typical))), with_ep
        if typical and stage.converged:
            return
    elif not (small and factorise):
        yield (stage := MatrixFreeVamp(data)), with_ep
    if structured and not small:
        yield (box := Box(data, balanced, LONG_BOX, None, seed)), with_ep
        if not with_ep and data.noise_std != 0:
            yield Box(data, Balanced(sensing, as_given=True), LONG_BOX // 10, box.p, seed), False

    if factorise:
        # Where one variance suits all bits, VAMP is the better calibrated, and EP only tries for more.
        alike = not (small or structured) and Whitened.of(sensing).has_even_columns
        if alike or typical:
            yield (stage := WhitenedVamp(data)), False
        if with_ep:
            yield (stage := Ep(data)), alike
    elif stored:
        yield (stage := MatrixFreeVamp(data)), False
    if not sensing.generic:
        yield Box(data, balanced, LONG_BOX if structured and small else SHORT_BOX, stage.p, seed), True


def _run(stage: Iteration, provisional: bool, limit: int, ctx: bcs.Context) -> Iterator[bcs.Step]:
    """Iterate to convergence, and answer. A provisional stage answers only if certain or out of time."""
    if stage.setup_cost:
        yield bcs.Step(stage.setup_cost)
    next_setup = min(Whitened.cost(stage.data.sensing), LONGEST_STEP)
    average, streak = stage.p, 0
    for count in range(1, limit + 1):
        stage.step()
        streak = streak + 1 if stage.converged else 0
        settled = streak >= stage.patience
        ending = settled or stage.diverged or count == limit
        if not provisional:
            # A belief that keeps moving is best summed up by its recent average.
            average = average + (stage.p - average) * (3 / (count + 2))

        solution = None
        if settled and (stage.certain or not provisional):
            solution = _answer(stage, stage.p, count)
        elif count == limit and not provisional:
            solution = _answer(stage, average.clip(0, 1), count, limit="iterations")
        elif ctx.remaining < 1e-3 + (next_setup if ending else stage.cost):
            solution = _answer(stage, stage.p, count, limit="time")
            solution.is_posterior &= count >= 3 and not stage.diverged
        yield bcs.Step(stage.cost, solution)
        if ending:
            return


def _answer(stage: Iteration, p: np.ndarray, count: int, **facts: str) -> bcs.Solution:
    noise_std = stage.data.noise_level(p, stage.noise_variance)
    solution = stage.solution(p, count, float(stage.density), float(noise_std))
    solution.info.update(facts)
    return solution
