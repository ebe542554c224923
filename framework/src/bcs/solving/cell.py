"""One setting of an experiment, identified by its content."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bcs.core.channels import stated_channel
from bcs.core.components import is_default, options
from bcs.core.contract import Channel, Component, Source, Theory
from bcs.core.errors import SolverError
from bcs.core.forecast import Forecast
from bcs.registry import build_node
from bcs.results.columns import Row, option_column

REVISION = 3  # of everything in the framework that decides a row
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
    def of(cls, group: str, node: Mapping[str, Any]) -> "Spec":
        made, given = build_node(group, node), dict(node)
        for name, field in options(made).items():
            if field.metadata.get("path") and given.get(name):
                given[name] = os.path.abspath(given[name])
        return cls(group, made.name, json.dumps(given), _identity(made))


def _settings(made: Component) -> dict[str, object]:
    """The options that decide its results, and a digest of whatever else does."""
    names = [name for name, field in options(made).items() if field.metadata.get("identity", True)]
    settings = {name: getattr(made, name) for name in names}
    if (hidden := [made.revision, made.fingerprint()]) != [0, {}]:
        settings["fingerprint"] = f"{digest(json.dumps(hidden, sort_keys=True)) % 2**48:012x}"
    return settings


def _identity(made: Component) -> str:
    """An option at its default is left out, so that adding one changes no key and no instance."""
    stated = {
        name: value
        for name, value in _settings(made).items()
        if name in ("fingerprint", *made.pinned) or not is_default(made, name)
    }
    return json.dumps({**stated, "name": made.name}, sort_keys=True, default=str)


@lru_cache(maxsize=1024)
def component(spec: Spec) -> Any:
    made = build_node(spec.group, json.loads(spec.options))
    if _identity(made) != spec.identity:
        raise SolverError(
            f"the {spec.group} {spec.name} has another version or other files here than at the start"
        )
    return made


@lru_cache(maxsize=4096)
def option_columns(spec: Spec) -> Row:
    """The component's name and options, as they appear in a row."""
    columns: Row = {spec.group: spec.name}
    for name, value in json.loads(
        json.dumps(_settings(component(spec)), sort_keys=True, default=str)
    ).items():
        column = option_column(spec.group, name)
        # An option without a column is taken to be at its default.
        if value not in (None, [], {}) or ("." in column and not is_default(component(spec), name)):
            columns[column] = json.dumps(value) if isinstance(value, list | dict | None) else value
    return columns


@lru_cache(maxsize=1024)
def _channel(spec: Spec, noise_std: float | None) -> Channel:
    return stated_channel(component(spec), noise_std or None)


PLAIN = Spec("channel", "gaussian", '{"name": "gaussian"}', '{"name": "gaussian"}')  # y is the problem's own


class Cell(NamedTuple):
    """`solver` is a theory's Spec for a prediction. `selector` is None for a solver that has no lambda."""

    problem: Spec
    prior: Spec
    solver: Spec
    selector: Spec | None
    seed: int
    time_limit: float | None
    paired: bool  # whether all selectors and lambdas get the same instances
    channel: Spec = PLAIN

    @property
    def source(self) -> Source:
        return component(self.problem)

    @property
    def stated_channel(self) -> Channel:
        """With the problem's `noise_std`, which is short for the channel's."""
        return _channel(self.channel, self.source.noise_std)

    @property
    def has_channel(self) -> bool:
        return self.channel.identity != PLAIN.identity

    @property
    def is_theory(self) -> bool:
        return self.solver.group == "theory"

    def forecast(self, theory: Theory) -> Forecast:
        return Forecast(theory, self.problem.name, component(self.prior), self.stated_channel)

    def instance_seed(self) -> int:
        """It leaves out the solver and the channel, so that comparisons are paired."""
        fresh = self.selector.identity if self.selector and not self.paired else ""
        return digest(f"{self.problem.identity}{self.prior.identity}{self.seed}{fresh}") % 2**64

    def keys(self, trials: np.ndarray) -> np.ndarray:
        method = f"{self.solver.group}{self.solver.identity}{self.selector and self.selector.identity}"
        method += self.channel.identity if self.has_channel else ""
        limit = None if self.time_limit is None else float(self.time_limit)
        return trials * STRIDE + digest(f"{REVISION} {self.instance_seed()} {method} {limit}")
