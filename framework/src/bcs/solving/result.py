"""What `bcs.solve` returns."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from bcs.core.contract import Solver
from bcs.core.errors import describe
from bcs.core.problem import Problem
from bcs.core.solution import Context
from bcs.solving.answers import Answer


@dataclass
class Result:
    """For K right-hand sides, `x` and `estimate` have K columns, and the verdict's fields K items."""

    x: Any  # in the user's levels; a pandas object if A was one
    estimate: Any  # in [0, 1]; from `auto` and `ep`, the probability of the second level
    status: Any
    residual: Any  # |A x - y|
    lam: Any
    solver: str
    seconds: float
    alternatives: list[Any]
    info: dict[str, Any]

    def as_dict(self) -> dict[str, Any]:
        """The same fields, in types that JSON holds."""
        return {field.name: plain(getattr(self, field.name)) for field in fields(self)}


def plain(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if value is None or isinstance(value, str):
        return value and str(value)
    array = np.asarray(value)
    return (
        array.tolist() if array.ndim or array.dtype.kind in "biuf" or isinstance(value, int) else str(value)
    )


def facts(answer: Answer, span: float = 1.0) -> dict[str, Any]:
    """The solver's own report, with the verdict's."""
    info = dict(answer.solution.info)
    if "noise_std" in info:
        info["noise_std"] *= abs(span)
    if answer.limit:
        info["limit"] = answer.limit.value
    if answer.verdict.evidence:
        info["evidence"] = answer.verdict.evidence
    if answer.verdict.is_complete:
        info["complete"] = True
    if answer.fit.may_fall_short:
        info["remainder"] = answer.fit.remainder(span)
    if answer.verdict.status.is_fit and not answer.fit.holds:
        info["noise_std"] = abs(span) * float(np.sqrt(np.mean(answer.fit.residual**2)))
    return info


def remarks(solver: Solver, problem: Problem, ctx: Context) -> dict[str, object]:
    """What had no part in the answer: members that failed, and a prior that the solver does not use."""
    found: dict[str, object] = {}
    if ctx.dropped:
        found["dropped"] = {name: describe(error) for name, error in ctx.dropped.items()}
    if not (problem.is_density_only or solver.uses(problem.prior)):
        found["unused"] = "prior" if problem.default_model is None else "default_model"
    return found
