"""Finds the installed components, and builds one from its name and options."""

import dataclasses
import logging
import numbers
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

import pluggy

from bcs.core import components
from bcs.core.contract import Channel, Component, Prior, Sampler, Selector, Solver, Source, Theory
from bcs.core.errors import InputError
from bcs.hooks import Command, Hooks


class Kind(NamedTuple):
    contract: type[Component]
    hook: str
    group: str  # of the config

    @property
    def methods(self) -> str:
        return " or ".join(method.__name__ for method in self.contract.essential)


KINDS = {
    "problem": Kind(Source, "bcs_problems", "problem"),
    "channel": Kind(Channel, "bcs_channels", "channel"),
    "prior": Kind(Prior, "bcs_priors", "prior"),
    "sampler": Kind(Sampler, "bcs_samplers", "solver"),
    "solver": Kind(Solver, "bcs_solvers", "solver"),
    "selector": Kind(Selector, "bcs_selectors", "selector"),
    "theory": Kind(Theory, "bcs_theories", "theory"),
}
GROUPS = ("problem", "prior", "channel", "solver", "selector", "theory")
INSTALL = "in a clone of the repository, `pip install .` installs all those in its folder plugins/"


@dataclasses.dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    cls: type
    package: str
    version: str

    @cached_property
    def traits(self) -> Any:
        """Those that its class states, with the contract's defaults for the rest."""
        return components.adopt(self.cls, KINDS[self.kind].contract)

    def build(self, **options: object) -> Any:
        """The component, with its options checked."""
        group, fields = KINDS[self.kind].group, components.options(self.cls)
        for option, value in options.items():
            if option not in fields:
                valid = ", ".join(fields) or "none"
                raise InputError(f"the {group} {self.name} has no option '{option}'. Its options: {valid}")
            for kind, wanted in (int, numbers.Integral), (float, numbers.Real), (str, str):
                if fields[option].type is kind and not isinstance(value, wanted):
                    raise InputError(f"{group}.{option} must be of type {kind.__name__}, not {value!r}")
        return components.adopt(self.cls(**options), KINDS[self.kind].contract)


class Registry:
    """`faults` describes each plugin that is broken and each name that is claimed twice."""

    def __init__(self, points: list[EntryPoint]) -> None:
        self.faults: list[str] = []
        self.commands: list[Command] = []
        self._claims: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for point in points:
            package, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
            try:
                entries, commands = _offered(point, package, version)
            except (Exception, SystemExit) as error:
                self.faults.append(f"the plugin {package} is broken: {type(error).__name__}: {error}")
                continue
            self.commands += commands
            for entry in entries:
                self._claims[KINDS[entry.kind].group, entry.name].append(entry)
        self._usable = {group: self._unclashing(group) for group in GROUPS}
        self.faults += [_clash(claims) for claims in self._claims.values() if len(claims) > 1]

    def entries(self, group: str) -> dict[str, Entry]:
        """The usable components of a config group, by name."""
        return self._usable.get(group, {})

    def _unclashing(self, group: str) -> dict[str, Entry]:
        claims = sorted(self._claims.items())
        return {name: found[0] for (where, name), found in claims if where == group and len(found) == 1}

    def find(self, group: str, name: str) -> Entry:
        claims = self._claims.get((group, name), [])
        if len(claims) == 1:
            return claims[0]
        if claims:
            raise InputError(_clash(claims))
        choices = ", ".join(self.entries(group)) or "none is installed"
        raise InputError(
            f"unknown {group} '{name}'. Choose from: {choices}. Others come with plugins: {INSTALL}"
        )


def _offered(point: EntryPoint, package: str, version: str) -> tuple[list[Entry], list[Command]]:
    manager = pluggy.PluginManager("bcs")
    manager.add_hookspecs(Hooks)
    manager.register(point.load())
    manager.check_pending()
    entries = []
    for name, kind in KINDS.items():
        for cls in (cls for classes in vars(manager.hook)[kind.hook]() for cls in classes):
            entries.append(Entry(name, cls.name, cls, package, version))
            if not (dataclasses.is_dataclass(cls) and components.is_a(cls, kind.contract)):
                raise TypeError(f"{cls.__name__} must be a dataclass with a method {kind.methods}")
    return entries, [Command(*command) for offered in manager.hook.bcs_commands() for command in offered]


def _clash(claims: list[Entry]) -> str:
    packages = " and ".join(entry.package for entry in claims)
    return f"the name '{claims[0].name}' is claimed by both {packages}; uninstall one of them"


@cache
def registry() -> Registry:
    found = Registry(list(entry_points(group="bcs")))
    for fault in found.faults:
        logging.getLogger("bcs").warning("warning: %s", fault)
    return found


def build(group: str, name: str, /, **options: object) -> Any:
    return registry().find(group, name).build(**options)


def build_node(group: str, node: Mapping[str, Any]) -> Any:
    """From a config's node, which holds the name beside the options."""
    return build(group, node["name"], **{key: value for key, value in node.items() if key != "name"})


def baseline_theory() -> str | None:
    return next(
        (name for name, entry in registry().entries("theory").items() if entry.traits.is_baseline), None
    )


def get_prior(name: str, **options: object) -> Prior:
    return build("prior", name, **options)


def get_channel(name: str, **options: object) -> Channel:
    return build("channel", name, **options)


def get_theory(name: str, **options: object) -> Theory:
    return build("theory", name, **options)
