"""`bcs.solve`."""

import numbers
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bcs.core.components import adopt, is_a, options, with_options
from bcs.core.contract import Sampler, Selector, Solver
from bcs.core.cores import all_threads, blas_threads
from bcs.core.errors import InputError, require_range
from bcs.core.limits import enough_memory
from bcs.core.solution import Context
from bcs.registry import KINDS, build, registry
from bcs.solving.advice import hints, unused_hint
from bcs.solving.answers import Answer
from bcs.solving.batch import Batch
from bcs.solving.calibration import solve_calibrated
from bcs.solving.inputs import as_levels, as_problems
from bcs.solving.integers import Given, is_pandas
from bcs.solving.method import Method
from bcs.solving.result import Result, facts, remarks


def solve(
    A: Given,
    y: Given,
    solver: object = "auto",
    selector: object = None,
    density: float | None = None,
    noise_std: float | None = None,
    levels: Sequence[float] = (0, 1),
    default_model: Given | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    *,
    shape: Sequence[int] | None = None,
    prior: object = None,
    channel: object = None,
    calibrate: bool = False,
    exact: bool = False,
    find_all: bool = False,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
    **solver_options: object,
) -> Result:
    """Find x, whose entries take the two `levels`, with A x = y.

    `A` is an array, a DataFrame, a SciPy sparse matrix or a LinearOperator, and `y` has a column for each
    problem. `solver` is a name, a component or a dimod sampler; `selector` is a name, a component or a fixed
    lambda. `prior`, the law of x, and `channel`, by which A x became y, are names or components. `density`,
    the share of the second level, `default_model` and `noise_std` are short for the usual ones.
    `shape` says that x is a line, a picture or a volume, whose neighbours tend to agree.
    `calibrate` says that y = gain A x + offset, with a positive gain and an offset that are not known.
    `exact` says that the digits of A and y are free of rounding and noise, as those of money are.
    """
    start = time.perf_counter()
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    require_range("seed", int(seed), 0)
    require_range("threads", 1 if threads is None else threads, 1)
    if not (progress is None or callable(progress)):
        raise InputError(f"progress must be a function that takes a message, not {progress!r}")
    chosen, law, link = as_selector(selector), _as_prior(prior, shape), _as_model("channel", channel)
    method = Method(_as_solver(solver, solver_options), lambda: chosen, time_limit)
    ctx = Context(int(seed) % 2**31, method.deadline(), threads or all_threads(), find_all)
    ctx.progress = progress or ctx.progress
    size = "" if isinstance(A, Sequence) else " x ".join(f"{side:,}" for side in np.shape(A))
    with blas_threads(threads), enough_memory(f"this {size} problem"):
        problems = as_problems(
            A, y, density, noise_std, (0, 1) if calibrate else levels, default_model, exact, law, link
        )
        rows = len(A) if isinstance(A, Sequence) else np.shape(A)[0]
        if find_all and not problems[0].is_linear:
            raise InputError("all solutions can be listed only for the Gaussian channel")
        low, high = as_levels(levels)
        if calibrate:
            answers = solve_calibrated(method, problems, (low, high), ctx, is_complex=problems[0].m != rows)
        else:
            answers = Batch(method, problems).solve(ctx)
        advice = _advice(answers, (low, high), rows)

    values, span = np.asarray(levels), high - low
    single = len(answers) == 1

    def each(items: list[Any]) -> Any:
        return items[0] if single else items

    def labelled(columns: np.ndarray) -> Any:
        if not is_pandas(A):
            return columns[0] if single else columns.T
        import pandas as pd

        if single:
            return pd.Series(columns[0], A.columns)
        return pd.DataFrame(columns.T, A.columns, y.columns if is_pandas(y) else None)

    reports = [facts(answer, span * answer.gain) for answer in answers]
    info = reports[0] if single else {"columns": reports}
    info |= remarks(method.solver, problems[0], ctx)
    if advice := advice + unused_hint(method.solver.name, info):
        info["hints"] = advice
    if note := method.solver.note:
        info["note"] = note
    return Result(
        x=labelled(values[np.array([answer.fit.x for answer in answers], dtype=int)]),
        estimate=labelled(np.array([answer.solution.estimate for answer in answers])),
        status=each([answer.verdict.status for answer in answers]),
        residual=each([answer.fit.distance(span * answer.gain) for answer in answers]),
        lam=each([answer.solution.lam for answer in answers]),
        solver=method.solver.name,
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


def as_selector(selector: object) -> Selector:
    if isinstance(selector, numbers.Real):
        return build("selector", "fixed", value=float(selector))
    return (
        adopt(selector, Selector) if is_a(selector, Selector) else build("selector", str(selector or "bayes"))
    )


def _as_prior(given: object, shape: Sequence[int] | None) -> Any:
    """A shape goes to a prior that takes one, and without any prior it calls for `ising`."""
    prior = _as_model("prior", "ising" if given is None and shape is not None else given)
    if shape is None or "shape" not in options(prior):
        return prior
    shaped = with_options(prior, shape=shape)
    if prior.shape is not None and not np.array_equal(prior.shape, shaped.shape):
        raise InputError(f"shape is given twice: as {shape}, and in {prior!r}")
    return shaped


def _as_model(group: str, given: object) -> Any:
    """A prior or a channel. A name alone does not state the density, if that can be learned."""
    if isinstance(given, str):
        return build(group, given, **unstated(group, given))
    contract = KINDS[group].contract
    if isinstance(given, type) or not (given is None or isinstance(given, contract) or is_a(given, contract)):
        raise InputError(
            f"{group} must be a name, or an object such as bcs.get_{group} returns, not {given!r:.60}"
        )
    return given


def unstated(group: str, name: str) -> dict[str, None]:
    density = options(registry().find(group, name).cls).get("density")
    return {"density": None} if density and density.type == float | None else {}


def _as_solver(solver: object, settings: dict[str, object]) -> object:
    if isinstance(solver, str):
        return build("solver", solver, **settings)
    if is_a(solver, Sampler) and hasattr(solver, "parameters"):  # as dimod's samplers have
        return build("solver", "dimod", sampler=solver, options=settings)
    if settings or not (is_a(solver, Solver) or is_a(solver, Sampler)):
        raise InputError("solver must be a name with its options, a finished component, or a dimod sampler")
    return solver
