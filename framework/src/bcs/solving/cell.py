"""One setting of an experiment, identified by its content."""

import dataclasses
import hashlib
import json
import os
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bcs.core.errors import SolverError
from bcs.registry import build

REVISION = 2  # of everything in the framework that decides a row
STRIDE = np.int64(0x1E3779B97F4A7C15)  # odd, so that a cell's trials never share a key


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Spec(NamedTuple):
    """A component in a form that is cheap to hash and to send to a worker."""

    group: str
    name: str
    options: str  # JSON
    identity: str  # JSON of all that decides its results

    @classmethod
    def of(cls, group: str, node: dict[str, Any]) -> "Spec":
        options = dict(node)
        made = build(group, options.pop("name"), **options)
        for field in dataclasses.fields(made):
            if field.metadata.get("path") and options.get(field.name):
                options[field.name] = os.path.abspath(options[field.name])
        return cls(group, made.name, json.dumps(options), _identity(made))


def _identity(made: Any) -> str:
    fields = [field.name for field in dataclasses.fields(made) if field.metadata.get("identity", True)]
    content = {name: getattr(made, name) for name in fields}
    hidden: list[Any] = [
        getattr(made, "revision", 0),
        made.fingerprint() if hasattr(made, "fingerprint") else {},
    ]
    if hidden != [0, {}]:
        content["fingerprint"] = f"{digest(json.dumps(hidden, sort_keys=True)) % 2**48:012x}"
    return json.dumps({**content, "name": made.name}, sort_keys=True, default=str)


@lru_cache(maxsize=1024)
def component(spec: Spec) -> Any:
    made = build(spec.group, spec.name, **json.loads(spec.options))
    if _identity(made) != spec.identity:
        raise SolverError(
            f"the {spec.group} {spec.name} has another version or other files here than at the start"
        )
    return made


@lru_cache(maxsize=4096)
def option_columns(spec: Spec) -> dict[str, Any]:
    """The component's name and options, as they appear in a row."""
    options = json.loads(spec.identity)
    columns = {spec.group: options.pop("name")}
    for name, value in options.items():
        shared = name in {"problem": ("n", "alpha", "noise_std", "density"), "prior": ("density",)}.get(
            spec.group, ()
        )
        if value not in (None, [], {}):
            columns[name if shared else f"{spec.group}.{name}"] = (
                json.dumps(value) if isinstance(value, list | dict) else value
            )
    return columns


class Cell(NamedTuple):
    """`solver` is a theory's Spec for a prediction. `selector` is None for a solver that has no lambda."""

    problem: Spec
    prior: Spec
    solver: Spec
    selector: Spec | None
    seed: int
    time_limit: float | None
    paired: bool  # whether all selectors and lambdas get the same instances

    @property
    def is_theory(self) -> bool:
        return self.solver.group == "theory"

    def instance_seed(self) -> int:
        """It leaves out the solver, so that comparisons are paired."""
        fresh = self.selector.identity if self.selector and not self.paired else ""
        return digest(f"{self.problem.identity}{self.prior.identity}{self.seed}{fresh}") % 2**64

    def keys(self, trials: np.ndarray) -> np.ndarray:
        method = f"{self.solver.group}{self.solver.identity}{self.selector and self.selector.identity}"
        limit = None if self.time_limit is None else float(self.time_limit)
        return trials * STRIDE + digest(f"{REVISION} {self.instance_seed()} {method} {limit}")
