"""The component that the framework sees."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import bcs
from bcs_lattice import difficulty

MOST_ENTRIES = 4_000_000  # of A


@dataclass
class Lattice(bcs.Solver):
    """Lattice reduction and enumeration, for precise or integer data with up to a few hundred unknowns."""

    name = "lattice"
    revision = 1
    max_n = 400
    earliest = 4e-3
    max_block: int = 36
    max_solutions: int = 10_000

    def __post_init__(self) -> None:
        bcs.require_range("solver.max_block", self.max_block, 2, 44)
        bcs.require_range("solver.max_solutions", self.max_solutions, 2)

    def declines(self, problem: bcs.Problem) -> str | None:
        entries = problem.m * problem.n
        return f"A has {entries:,} entries, and it takes {MOST_ENTRIES:,}" if entries > MOST_ENTRIES else None

    def warm_up(self) -> None:
        """Loads fpylll. Only a search that comes to need compiled code pays for loading numba."""
        import bcs_lattice.search  # noqa: F401

    def bid(self, problem: bcs.Problem) -> bcs.Bid | None:
        margin = difficulty.margin(problem)
        delay = self.earliest * max(problem.n / 100, 1) ** 3
        if difficulty.calls_for_matching(problem):
            return bcs.Bid(delay, 8)
        if (
            difficulty.searches_integers(problem)
            and difficulty.row_bits(problem).sum() <= difficulty.FEW_BITS
        ):
            return bcs.Bid(delay, 8)
        if margin < 0.6 or (problem.noise_std and not difficulty.is_promising(problem)):
            return None
        if margin < 1.2:
            return bcs.Bid(50 * delay, 0.5)
        if problem.noise_std and margin < 2.5:
            return bcs.Bid(2 * delay, 3)
        return bcs.Bid(delay, 24 if problem.alpha < 0.25 else 8, seeks_rivals=problem.n < difficulty.LARGE)

    def search(self, problem: bcs.Problem, ctx: bcs.Context) -> Iterator[bcs.Step]:
        from bcs_lattice.search import Search

        with ThreadPoolExecutor(ctx.threads) as pool:
            run = pool.map if ctx.threads > 1 else map
            yield from Search(problem, ctx, self.max_block, self.max_solutions, run).steps()
