"""One trial, from a cell to a row. `run`, `run -m` and `sweep` all come through here."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from bcs.core.contract import Channel, Prior
from bcs.core.errors import InputError, SolverError, describe
from bcs.core.limits import enough_memory
from bcs.core.priors import has_side_information
from bcs.core.problem import Instance, Problem
from bcs.core.solution import Context, Status
from bcs.results.columns import THEORY, Row
from bcs.solving.answers import Answer
from bcs.solving.cell import Cell, Spec, component, option_columns
from bcs.solving.method import Method
from bcs.solving.pipeline import solve_one
from bcs.solving.result import facts, plain, remarks
from bcs.verdict import Fit

EXACT = 1e-12  # a predicted MSE below this counts as recovery


@lru_cache(maxsize=1024)
def method(solver: Spec, selector: Spec | None, time_limit: float | None) -> Method:
    return Method(component(solver), lambda: component(selector), time_limit)


def draw(cell: Cell, trial: int) -> tuple[Instance, int]:
    """The trial's instance, and a seed for its solver."""
    rng = np.random.default_rng([cell.instance_seed(), trial])
    prior: Prior = component(cell.prior)
    with enough_memory("the problem"):
        instance = cell.source.generate(prior, rng)
    if instance.problem.prior.is_independent and not prior.is_independent:
        raise InputError(
            f"the bits of prior={prior.name} are not independent, and problem={cell.problem.name} does not "
            "follow it. A problem must draw with prior.draw, and give the prior to its bcs.Problem"
        )
    seed = int(rng.random() * 2**31)
    return _through(cell.stated_channel, instance, rng) if cell.has_channel else instance, seed


def _through(channel: Channel, instance: Instance, rng: np.random.Generator) -> Instance:
    """The instance with readings from this channel. Recorded readings stay as they are."""
    old, signal, y = instance.problem, instance.signal, instance.problem.y
    if signal is not None and not instance.is_recorded:
        y = np.asarray(channel.draw(old.A @ signal, rng), float)
    return replace(instance, problem=Problem(old.sensing, y, prior=old.prior, channel=channel))


def attempt(cell: Cell, trial: int, ctx: Context) -> tuple[Row, Instance, Answer]:
    """Solve one instance, and score the answer."""
    instance, ctx.seed = draw(cell, trial)
    solver, problem = method(cell.solver, cell.selector, cell.time_limit), instance.problem
    ctx.slow_warm_up = 0
    start, ctx.deadline = time.perf_counter(), solver.deadline()
    ctx.warm_up(solver.solver.warm_up)
    with enough_memory(f"{cell.solver.name} on a {problem.m:,} x {problem.n:,} matrix"):
        answer = solve_one(solver, problem, ctx)
    info = facts(answer) | remarks(solver.solver, problem, ctx)
    if problem.default_model is None and _expects_a_default_model(cell.prior):
        info["unused"] = "side_information"
    row = {
        "seconds": time.perf_counter() - start - ctx.untimed,
        "n": problem.n,
        "m": problem.m,
        "scale": problem.sensing.scale,
        "density": problem.density,
        "lam": answer.solution.lam,
        "status": answer.verdict.status.value,
        "residual": float(answer.fit.residual @ answer.fit.residual) ** 0.5,
        "info": json.dumps(info, default=plain),
    }
    if instance.signal is not None:
        if answer.verdict.status is Status.INFEASIBLE and Fit(problem, instance.signal).holds:
            raise SolverError(
                f"{info.get('member', cell.solver.name)} claimed that nothing fits, and the signal does"
            )
        error = answer.solution.estimate - instance.signal
        wrong = int(np.count_nonzero(answer.fit.x != instance.signal))
        row |= {"mse": float(error @ error) / problem.n, "bit_errors": wrong, "exact": not wrong}
    if cell.source.alpha is None:
        row["alpha"] = problem.alpha
    return row, instance, answer


@lru_cache(maxsize=1024)
def _expects_a_default_model(prior: Spec) -> bool:
    return has_side_information(component(prior))


def predict(cell: Cell) -> Row:
    forecast, alpha, start = (
        cell.forecast(component(cell.solver)),
        cell.source.alpha or 0,
        time.perf_counter(),
    )
    mse = forecast.mse(alpha)
    is_exact = alpha > (forecast.critical_alpha() or 0) if mse is None else mse < EXACT
    return {"mse": mse, "exact": is_exact, "seconds": time.perf_counter() - start}


def blank_rows(cell: Cell, trials: Sequence[int]) -> Iterator[Row]:
    """The rows of these trials, with their settings and no outcome."""
    settings: Row = option_columns(cell.prior) | option_columns(cell.problem) | option_columns(cell.solver)
    settings |= option_columns(cell.channel)
    if cell.has_channel and cell.source.noise_std:
        settings["noise_std"] = cell.source.noise_std
    if cell.is_theory:
        settings |= {"solver": THEORY + settings.pop("theory"), "n": None}
    else:
        settings |= option_columns(cell.selector) if cell.selector else {}
        settings |= {
            "time_limit": cell.time_limit,
            "paired": cell.paired,
            "note": component(cell.solver).note,
        }
    for trial, key in zip(trials, cell.keys(np.array(trials)).tolist(), strict=True):
        yield {**settings, "seed": cell.seed, "trial": trial, "key": key}


def rows(cell: Cell, trials: Sequence[int]) -> Iterator[Row]:
    """Each trial's row, on one thread. A trial that raises gets a row with its error."""
    for row in blank_rows(cell, trials):
        try:
            if cell.is_theory:
                row |= predict(cell)
            else:
                outcome, _, answer = attempt(cell, row["trial"], Context())
                if answer.was_interrupted:
                    raise KeyboardInterrupt
                row |= outcome
        except (Exception, SystemExit) as error:
            row["error"] = describe(error)
        yield row
