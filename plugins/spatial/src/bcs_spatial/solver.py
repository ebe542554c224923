"""The component that the framework sees."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

import bcs


@dataclass
class Spatial(bcs.Solver):
    """For pictures and volumes: total variation, a push to two levels, and sampling of the posterior."""

    name = "spatial"
    max_n = 2**24
    weight: float | None = None  # of total variation beside |A x - y|^2 / 2; by default it follows the noise
    push: float = 1.0
    iterations: int = 300  # of each of the first two stages
    sample: bool = True
    axis_weights: list[float] | None = None
    start: list[float] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        bcs.require_range("weight", self.weight or 0, 0)
        bcs.require_range("push", self.push, 0, 10)
        bcs.require_range("iterations", self.iterations, 1)
        for weight in () if self.axis_weights is None else self.axis_weights:
            bcs.require_range("each of axis_weights", weight, 0, 100)

    def uses(self, prior: bcs.Prior) -> bool:
        return isinstance(prior.law, bcs.Ising) or prior.is_independent

    def declines(self, problem: bcs.Problem) -> str | None:
        if self.axis_weights is not None and len(self.axis_weights) != len(shape_of(problem)):
            return "axis_weights needs a number for each axis of the shape"
        if self.start is not None and not (
            np.size(self.start) == problem.n and np.isfinite(self.start).all()
        ):
            return f"start needs {problem.n:,} finite values"
        return None

    def warm_up(self) -> None:
        from bcs_spatial.search import compile_kernels

        compile_kernels()

    def bid(self, problem: bcs.Problem) -> bcs.Bid | None:
        if isinstance(problem.prior.law, bcs.Ising) and not problem.fitted_prior.is_independent:
            return bcs.Bid(0, 16, gives_posterior=True)
        return None

    def search(self, problem: bcs.Problem, ctx: bcs.Context) -> Iterator[bcs.Step]:
        from bcs_spatial.search import Search

        if not problem.sensing.row_norms.any():
            yield bcs.Step(0, bcs.Solution(np.full(problem.n, problem.likely_density), is_posterior=True))
            return
        for step in Search(self, problem, shape_of(problem), ctx).steps():
            yield replace(step, is_sampling=True)


def shape_of(problem: bcs.Problem) -> tuple[int, ...]:
    """Without the prior `ising`, the one that it would assume."""
    law = problem.prior.law
    return (law if isinstance(law, bcs.Ising) else bcs.Ising()).shape_of(problem.n)
