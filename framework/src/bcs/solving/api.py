"""`bcs.solve`."""

import numbers
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bcs.core.cores import all_threads, blas_threads
from bcs.core.errors import InputError, require_range
from bcs.core.limits import enough_memory
from bcs.core.solution import Context
from bcs.registry import build
from bcs.solving.advice import hints
from bcs.solving.answers import Answer
from bcs.solving.inputs import as_problems
from bcs.solving.method import Method
from bcs.solving.result import Result, facts


def solve(
    A: Any,
    y: Any,
    solver: Any = "auto",
    selector: Any = None,
    density: float | None = None,
    noise_std: float | None = None,
    levels: Sequence[float] = (0, 1),
    default_model: Any = None,
    time_limit: float | None = None,
    seed: int = 0,
    *,
    exact: bool = False,
    find_all: bool = False,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
    **solver_options: Any,
) -> Result:
    """Find x, whose entries take the two `levels`, with A x = y.

    `A` is an array, a DataFrame, a SciPy sparse matrix or a LinearOperator, and `y` has a column for each
    problem. `solver` is a name, a component or a dimod sampler; `selector` is a name, a component or a fixed
    lambda. `density`, the share of the second level, and `noise_std` are estimated when left out.
    `exact` says that the digits of A and y are free of rounding and noise, as those of money are.
    """
    start = time.perf_counter()
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    require_range("seed", int(seed), 0)
    require_range("threads", 1 if threads is None else threads, 1)
    if not (progress is None or callable(progress)):
        raise InputError(f"progress must be a function that takes a message, not {progress!r}")
    chosen = as_selector(selector)
    method = Method(_as_solver(solver, solver_options), lambda: chosen, time_limit)
    ctx = Context(int(seed) % 2**31, method.deadline(), threads or all_threads(), find_all)
    ctx.progress = progress or ctx.progress
    size = " x ".join(f"{side:,}" for side in getattr(A, "shape", ()))
    with blas_threads(threads), enough_memory(f"this {size} problem"):
        problems = as_problems(A, y, density, noise_std, levels, default_model, exact)
        answers = method.solve_all(problems, ctx)
        low, high = map(float, levels)
        advice = _advice(answers, (low, high), rows=np.shape(A)[0] if size else len(A))

    values, span = np.asarray(levels), high - low
    single = len(answers) == 1

    def each(items: list[Any]) -> Any:
        return items[0] if single else items

    def labelled(columns: np.ndarray) -> Any:
        if not hasattr(A, "columns"):
            return columns[0] if single else columns.T
        import pandas as pd

        if single:
            return pd.Series(columns[0], A.columns)
        return pd.DataFrame(columns.T, A.columns, getattr(y, "columns", None))

    reports = [facts(answer, span) for answer in answers]
    info = reports[0] if single else {"columns": reports}
    if advice:
        info["hints"] = advice
    if note := getattr(method.component, "note", None):
        info["note"] = note
    return Result(
        x=labelled(values[np.array([answer.fit.x for answer in answers], dtype=int)]),
        estimate=labelled(np.array([answer.solution.estimate for answer in answers])),
        status=each([answer.verdict.status for answer in answers]),
        residual=each([answer.fit.distance(span) for answer in answers]),
        lam=each([answer.solution.lam for answer in answers]),
        solver=method.component.name,
        seconds=time.perf_counter() - start,
        alternatives=each(
            [[values[x.astype(int)] for x in answer.verdict.alternatives] for answer in answers]
        ),
        info=info,
    )


def _advice(answers: list[Answer], levels: tuple[float, float], rows: int) -> list[str]:
    """The hints for one answer, or those for the first column of a batch to get each status."""
    if len(answers) == 1:
        return hints(answers[0], levels, rows)
    firsts = {answer.verdict.status: at for at, answer in reversed(list(enumerate(answers)))}
    return [
        f"Right-hand side {at + 1}: {hint}"
        for at in sorted(firsts.values())
        for hint in hints(answers[at], levels, rows)
    ]


def as_selector(selector: Any) -> Any:
    if isinstance(selector, numbers.Real):
        return build("selector", "fixed", value=float(selector))
    return selector if hasattr(selector, "select") else build("selector", selector or "bayes")


def _as_solver(solver: Any, options: dict[str, Any]) -> Any:
    if isinstance(solver, str):
        return build("solver", solver, **options)
    if hasattr(solver, "sample") and hasattr(solver, "parameters"):
        return build("solver", "dimod", sampler=solver, options=options)
    if options or not any(
        hasattr(solver, method) for method in ("solve", "search", "sample", "sample_dense")
    ):
        raise InputError("solver must be a name with its options, a finished component, or a dimod sampler")
    return solver
