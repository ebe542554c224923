"""One trial, from a cell to a row. `run`, `run -m` and `sweep` all come through here."""

import json
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from bcs.core.errors import InputError, SolverError
from bcs.core.forecast import Forecast
from bcs.core.limits import enough_memory
from bcs.core.problem import Instance
from bcs.core.solution import Context
from bcs.results.columns import THEORY, Row
from bcs.solving.answers import Answer
from bcs.solving.cell import Cell, Spec, component, option_columns
from bcs.solving.method import Method, warm_up
from bcs.solving.result import facts, plain

EXACT = 1e-12  # a predicted MSE below this counts as recovery


@lru_cache(maxsize=1024)
def method(solver: Spec, selector: Spec | None, time_limit: float | None) -> Method:
    return Method(component(solver), lambda: component(selector), time_limit)


def draw(cell: Cell, trial: int) -> tuple[Instance, int]:
    """The trial's instance, and a seed for its solver."""
    rng = np.random.default_rng([cell.instance_seed(), trial])
    with enough_memory("the problem"):
        instance = component(cell.problem).generate(component(cell.prior), rng)
    return instance, int(rng.random() * 2**31)


def attempt(cell: Cell, trial: int, ctx: Context) -> tuple[Row, Instance, Answer]:
    """Solve one instance, and score the answer."""
    instance, ctx.seed = draw(cell, trial)
    solver, problem = method(cell.solver, cell.selector, cell.time_limit), instance.problem
    ctx.slow_warm_up = 0
    start, ctx.deadline = time.perf_counter(), solver.deadline()
    warm_up(solver.component, ctx)
    with enough_memory(f"{cell.solver.name} on a {problem.m:,} x {problem.n:,} matrix"):
        answer = solver.solve(problem, ctx)
    row = {
        "seconds": time.perf_counter() - start - ctx.untimed,
        "n": problem.n,
        "m": problem.m,
        "scale": problem.sensing.scale,
        "density": problem.density,
        "lam": answer.solution.lam,
        "status": answer.verdict.status.value,
        "residual": float(answer.fit.residual @ answer.fit.residual) ** 0.5,
        "info": json.dumps(facts(answer), default=plain),
    }
    if instance.signal is not None:
        error = answer.solution.estimate - instance.signal
        wrong = int(np.count_nonzero(answer.fit.x != instance.signal))
        row |= {"mse": float(error @ error) / problem.n, "bit_errors": wrong, "exact": not wrong}
    if not hasattr(component(cell.problem), "alpha"):
        row["alpha"] = problem.alpha
    return row, instance, answer


def predict(cell: Cell) -> Row:
    source, prior = component(cell.problem), component(cell.prior)
    forecast, start = Forecast.of(component(cell.solver), source), time.perf_counter()
    if (mse := forecast.mse(prior, source.alpha)) is not None:
        return {"mse": mse, "exact": mse < EXACT, "seconds": time.perf_counter() - start}
    return {
        "exact": bool(source.alpha > forecast.critical_alpha(prior)),
        "seconds": time.perf_counter() - start,
    }


def blank_rows(cell: Cell, trials: Sequence[int]) -> Iterator[Row]:
    """The rows of these trials, with their settings and no outcome."""
    settings: Row = option_columns(cell.prior) | option_columns(cell.problem) | option_columns(cell.solver)
    if cell.is_theory:
        settings |= {"solver": THEORY + settings.pop("theory"), "n": None}
    else:
        settings |= option_columns(cell.selector) if cell.selector else {}
        settings |= {"time_limit": cell.time_limit, "paired": cell.paired, "note": _note(cell.solver)}
    for trial, key in zip(trials, cell.keys(np.array(trials)).tolist(), strict=True):
        yield {**settings, "seed": cell.seed, "trial": trial, "key": key}


def _note(solver: Spec) -> str | None:
    return getattr(component(solver), "note", None)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError | SolverError) else f"{type(error).__name__}: {error}"


def rows(cell: Cell, trials: Sequence[int]) -> Iterator[Row]:
    """Each trial's row, on one thread. A trial that raises gets a row with its error."""
    for row in blank_rows(cell, trials):
        try:
            if cell.is_theory:
                row |= predict(cell)
            else:
                outcome, _, answer = attempt(cell, row["trial"], Context())
                if answer.solution.info.get("limit") == "interrupted":
                    raise KeyboardInterrupt
                row |= outcome
        except (Exception, SystemExit) as error:
            row["error"] = describe(error)
        yield row
