"""One solve: which method runs, when it stops, and what its multipliers prove."""

import math
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import ThreadpoolController

import bcs
from bcs_mem_admm.admm import STRIDE, admm
from bcs_mem_admm.interior_point import interior_point
from bcs_mem_admm.system import Iterate, System, exact_system, penalised_system

if TYPE_CHECKING:
    from bcs_mem_admm import MemAdmm

ROUNDINGS = 8  # standard deviations of rounding that a fit may miss by
NEAREST_LAM = 1e-7  # the entropy's weight in the search for the point of the box that misses y least
TIE = 1e-5
INTERIOR_STEPS = 100
WINDOW = 3  # strides over which ADMM's rate is judged
# NumPy and SciPy each bring a BLAS, and on short calls their two pools of threads get in each other's way.
POOLS = ThreadpoolController().select(user_api="blas")
THREADED_FLOPS = 2e10


class Run:
    def __init__(self, problem: bcs.Problem, default: np.ndarray, options: "MemAdmm", ctx: bcs.Context):
        self.problem, self.default, self.options, self.ctx = problem, default, options, ctx
        self.allowance = ROUNDINGS * problem.rounding + 1e-13 * problem.sensing.row_norms
        self.counts = {"admm_iterations": 0, "interior_point_iterations": 0}
        self.info: dict[str, float | str] = {}
        self.limit: str | None = None  # what cut the iterations short

    def solve(self, lam: float) -> bcs.Solution:
        is_large = self.problem.m**2 * self.problem.n > THREADED_FLOPS
        # The limit holds for the whole process, and threads that set it in turns would restore it wrongly.
        is_main = threading.current_thread() is threading.main_thread()
        pools = POOLS.limit(limits=self.ctx.threads if is_large else 1) if is_main else nullcontext()
        with pools, np.errstate(all="ignore"):
            if not lam:
                return self._solve_exact()
            self.info["lam_admm"] = lam
            return self._solution(self._best(penalised_system(self.problem, lam, self.ctx, unit_rows=False)))

    def _solve_exact(self) -> bcs.Solution:
        """Any multipliers single out a corner of the box, the one furthest along their field.

        If y lies beyond that corner, nothing in the box fits. If the corner fits, nothing else does.
        """
        problem, system = self.problem, exact_system(self.problem, self.ctx)
        for iterate in self._iterates(system):
            x, field = iterate.x, iterate.multipliers @ system.rows
            corner, strength = (field > 0).astype(float), np.abs(field)
            fits = np.all(np.abs(problem.y - problem.A @ corner) <= self.allowance)
            if fits and strength.min() > 1e-9 * strength.max():
                return self._solution(corner)
            if iterate.multipliers @ system.target - field @ corner > 1e-9 * strength.sum():
                try:
                    x = self._best(penalised_system(problem, NEAREST_LAM, self.ctx, unit_rows=True))
                except bcs.OutOfTime:
                    self.limit = "time"
                break
        residual = (problem.y - problem.A @ x) * problem.sensing.row_weights**2
        sums = iterate.multipliers @ system.whitener, residual
        if max(map(self._excess, sums)) <= math.sqrt(problem.m + 16):
            return self._solution(x)
        is_exact = problem.noise_std == 0 or problem.is_integer
        return self._solution(x, "infeasible", complete=is_exact and any(map(problem.is_ruled_out_by, sums)))

    def _excess(self, weights: np.ndarray) -> float:
        """By how many allowances this sum of the equations asks for more than any point of the box gives."""
        beyond = weights @ self.problem.y - np.maximum(self.problem.A.T @ weights, 0).sum()
        return float(beyond) / max(float(np.linalg.norm(weights * self.allowance)), 1e-300)

    def _best(self, system: System) -> np.ndarray:
        return deque(self._iterates(system), maxlen=1)[0].x

    def _iterates(self, system: System) -> Iterator[Iterate]:
        """Each step, until one is good enough; at a limit, the best one comes again as the last."""
        best = Iterate(self.default, np.zeros(len(system.rows)), math.inf)
        with suppress(bcs.OutOfTime):
            for iterate in self._both_methods(system):
                best = min(best, iterate, key=lambda each: each.error)
                yield iterate
                if iterate.error <= self.options.tolerance:
                    return
                if self.ctx.expired or sum(self.counts.values()) >= self.options.max_iterations:
                    break
        self.limit = "time" if self.ctx.expired else "iterations"
        yield best

    def _both_methods(self, system: System) -> Iterator[Iterate]:
        # What the interior point method would cost, in strides of ADMM.
        budget = (20 + len(system.rows) / 2) / STRIDE
        errors = []
        for iterate in admm(system, self.default, self.ctx):
            self.counts["admm_iterations"] += STRIDE
            yield iterate
            errors.append(iterate.error)
            if self.options.interior_point and len(errors) >= 2 * WINDOW:
                rate = math.log(errors[-1 - WINDOW] / errors[-1]) / WINDOW
                if rate * budget < math.log(errors[-1] / self.options.tolerance) or len(errors) > 2 * budget:
                    break
        for step in islice(interior_point(system, self.default, iterate, self.ctx), INTERIOR_STEPS):
            self.counts["interior_point_iterations"] += 1
            yield step

    def _solution(self, x: np.ndarray, outcome: str = "optimal", *, complete: bool = False) -> bcs.Solution:
        outcome = "stopped" if outcome == "optimal" and self.limit else outcome
        info = {"outcome": outcome, **self.counts, **self.info} | (
            {"limit": self.limit} if self.limit else {}
        )
        return bcs.Solution(x if outcome == "stopped" else self._untied(x), complete=complete, info=info)

    def _untied(self, x: np.ndarray) -> np.ndarray:
        """Two equal columns with one active get a half each. Tip them apart, so that rounding keeps one."""
        tied = np.flatnonzero(np.abs(x - 0.5) < TIE)
        signatures = self.problem.sensing.dense[:, tied].T @ np.cos(np.arange(self.problem.m))
        x[tied[np.argsort(signatures)]] = 0.5 + 1e-12 * (-1) ** np.arange(len(tied))
        return x
