"""Finds the installed components, and builds one from its name and options."""

import dataclasses
import logging
import numbers
from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from bcs.core.errors import InputError
from bcs.hooks import Command, Hooks

# kind: (hook, config group, the methods of which it needs one)
KINDS = {
    "sampler": ("bcs_samplers", "solver", ("sample", "sample_dense")),
    "solver": ("bcs_solvers", "solver", ("solve", "search")),
    "selector": ("bcs_selectors", "selector", ("select",)),
    "prior": ("bcs_priors", "prior", ("table",)),
    "theory": ("bcs_theories", "theory", ("critical_alpha",)),
    "problem": ("bcs_problems", "problem", ("generate",)),
}
GROUPS = ("problem", "prior", "solver", "selector", "theory")
# The folder under plugins/ of each of our own components, to tell users how to get one.
OUR_PLUGINS = {
    **{("solver", name): name for name in ("sa_numba", "sa_openjij", "dwave_hybrid", "cvxpy_bp")},
    **{("solver", name): name for name in ("mem_admm", "ep", "lattice")},
    ("solver", "gibbs"): "sa_numba",
    **{("theory", name): "replica" for name in ("box_l1", "mem", "amp", "nonnegative_l1", "l1")},
}


@dataclasses.dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    cls: type
    package: str
    version: str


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
                self._claims[KINDS[entry.kind][1], entry.name].append(entry)
        self.faults += [_clash(claims) for claims in self._claims.values() if len(claims) > 1]

    def entries(self, group: str) -> dict[str, Entry]:
        """The usable components of a config group, by name."""
        claims = sorted(self._claims.items())
        return {name: found[0] for (where, name), found in claims if where == group and len(found) == 1}

    def find(self, group: str, name: str) -> Entry:
        claims = self._claims.get((group, name), [])
        if len(claims) == 1:
            return claims[0]
        if claims:
            raise InputError(_clash(claims))
        choices = ", ".join(self.entries(group)) or "none is installed"
        if plugin := OUR_PLUGINS.get((group, name)):
            raise InputError(
                f"the {group} {name} is not installed. In a clone of the repository, run: "
                f"pip install ./plugins/{plugin} (installed: {choices})"
            )
        raise InputError(f"unknown {group} '{name}'. Choose from: {choices}")


def _offered(point: EntryPoint, package: str, version: str) -> tuple[list[Entry], list[Command]]:
    manager = pluggy.PluginManager("bcs")
    manager.add_hookspecs(Hooks)
    manager.register(point.load())
    manager.check_pending()
    entries = []
    for kind, (hook, _, methods) in KINDS.items():
        for cls in (cls for classes in getattr(manager.hook, hook)() for cls in classes):
            if not (dataclasses.is_dataclass(cls) and any(hasattr(cls, method) for method in methods)):
                raise TypeError(f"{cls.__name__} must be a dataclass with a method {' or '.join(methods)}")
            entries.append(Entry(kind, cls.name, cls, package, version))  # type: ignore[union-attr,arg-type]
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


def build(group: str, name: str, /, **options: Any) -> Any:
    """The component `name` of a config group, with its options checked."""
    cls = registry().find(group, name).cls
    fields = {field.name: field for field in dataclasses.fields(cls)}
    for option, value in options.items():
        if option not in fields:
            valid = ", ".join(fields) or "none"
            raise InputError(f"the {group} {name} has no option '{option}'. Its options: {valid}")
        wanted = {int: numbers.Integral, float: numbers.Real, str: str}.get(fields[option].type)  # type: ignore[arg-type]
        if wanted and not isinstance(value, wanted):
            kind = fields[option].type.__name__  # type: ignore[union-attr]
            raise InputError(f"{group}.{option} must be of type {kind}, not {value!r}")
    return cls(**options)


def get_prior(name: str, **options: Any) -> Any:
    return build("prior", name, **options)


def get_theory(name: str, **options: Any) -> Any:
    return build("theory", name, **options)
