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

SMALL = 400  # unknowns, up to which per-bit variances are cheap and matter most
LONGEST_STEP = 0.3  # nominal seconds
LONG_BOX, SHORT_BOX = 20_000, 50  # gradient steps: to convergence, and to settle a few tied bits
MOST_ENTRIES = 2**23  # of a matrix that is copied in dense form


@dataclass
class MessagePassing:
    """Bayesian message passing, which learns the density and the noise and gives each bit a probability."""

    name = "ep"
    theory = "amp"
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
        yield from _Search(data, self.iterations, ctx).steps()

    def solve_batch(self, problems: Sequence[bcs.Problem], ctx: bcs.Context) -> list[bcs.Solution]:
        """Problems that differ only in y. It leaves them to `search` if A is too large to factorise."""
        first = problems[0]
        if not (first.sensing.row_norms.any() and _can_factorise(first.sensing)):
            return []
        y = np.array([problem.y for problem in problems]).T
        return solve_columns(Data(first.sensing, y, first.density, first.noise_std), self.iterations, ctx)


def _can_factorise(sensing: bcs.Sensing) -> bool:
    return Whitened.cost(sensing) < LONGEST_STEP and sensing.m * sensing.n <= MOST_ENTRIES


@dataclass
class _Search:
    data: Data
    iterations: int | None
    ctx: bcs.Context

    def steps(self) -> Iterator[bcs.Step]:
        """From the cheapest form that suits A to the strongest."""
        data, sensing, seed = self.data, self.data.sensing, self.ctx.seed
        small, factorise = sensing.n <= SMALL, _can_factorise(sensing)
        structured = sensing.is_sparse or Balanced.of(sensing).has_mean
        # On a large matrix of independent entries, every form has the fixed point of AMP.
        typical = sensing.generic and not small
        stored = sensing.is_dense or sensing.is_sparse

        stage: Iteration
        if stored:
            yield from self._run(stage := Amp(data, uneven=not (factorise or typical)))
            if typical and stage.converged:
                return
        elif not (small and factorise):
            yield from self._run(stage := MatrixFreeVamp(data), insist=not factorise)
        if structured and not small:
            yield from self._run(Box(data, None, seed, LONG_BOX, as_is=not factorise))
        if factorise:
            yield bcs.Step(Whitened.cost(sensing))
            if not small:
                yield from self._run(stage := WhitenedVamp(data), insist=typical)
            if not typical:
                yield from self._run(stage := Ep(data), insist=True)
        elif stored:
            yield from self._run(stage := MatrixFreeVamp(data), insist=True)

        if not sensing.generic:
            length = LONG_BOX if structured and small else SHORT_BOX
            yield from self._run(Box(data, stage.p, seed, length, as_is=False))

    def _run(self, stage: Iteration, insist: bool = False) -> Iterator[bcs.Step]:
        """Iterate to convergence, and answer. With `insist`, answer even if it never comes."""
        limit = self.iterations or stage.limit
        average, streak = stage.p, 0
        for count in range(1, limit + 1):
            stage.step()
            if stage.diverged:
                yield bcs.Step(stage.cost)
                return
            streak = streak + 1 if stage.converged else 0
            if streak >= stage.patience:
                yield _offer(stage, stage.p, count)
                return
            if insist:
                # A belief that keeps moving is best summed up by its recent average.
                average = average + (stage.p - average) * (3 / (count + 2))
            if self.ctx.remaining < stage.cost + 1e-3:
                yield _offer(stage, stage.p, count, "time")
            elif count == limit and (insist or isinstance(stage, Box)):
                yield _offer(stage, average.clip(0, 1) if insist else stage.p, count, "iterations")
            else:
                yield bcs.Step(stage.cost)


def _offer(stage: Iteration, p: np.ndarray, count: int, limit: str | None = None) -> bcs.Step:
    if not (stage.presentable or limit == "time"):
        return bcs.Step(stage.cost)
    noise_std = stage.data.noise_level(p, stage.noise_variance)
    solution = stage.solution(p, count, float(stage.density), float(noise_std))
    if limit:
        solution.info["limit"] = limit
    return bcs.Step(stage.cost, solution)
