"""Checks for every kind of component: it can be configured, and listed quickly."""

import inspect
import json
import numbers
import os
import re
import subprocess
import sys
from functools import cache
from importlib.metadata import entry_points
from types import UnionType
from typing import ClassVar, get_args, get_origin, get_type_hints

from omegaconf import OmegaConf

from bcs.core import components
from bcs.core.contract import Algorithm, Component, implements
from bcs.registry import KINDS
from bcs.testing.support import Check, Fault, Skip, require

# Hydra reads the excluded words as values.
NAME = re.compile(r"(?!(?:null|true|false|inf|nan)$)[a-z][a-z0-9]*(?:_[a-z0-9]+)*")
LIGHT_MODULES = 20  # of other libraries than numpy
LIGHT_SECONDS = 0.5
IMPORT_PROBE = """
import importlib, json, sys, time
import numpy, pluggy
before, start = set(sys.modules), time.process_time()
for module in sys.argv[1:]:
    importlib.import_module(module)
loaded = [name for name in set(sys.modules) - before if getattr(sys.modules[name], "__file__", None)]
print("\\n" + json.dumps([time.process_time() - start, [name.partition(".")[0] for name in loaded]]))
"""


def config(component: Component) -> None:
    written, options = components.original(component), components.options(component)
    cls, name = type(written), component.name
    require(isinstance(name, str) and NAME.fullmatch(name), f"name must be like my_method, not {name!r}")
    require("name" not in options, "name must be a class attribute, without an annotation")
    require(not cls.__dataclass_params__.frozen, "a frozen dataclass rejects overrides")
    missing = OmegaConf.missing_keys(OmegaConf.structured(cls))
    require(not missing, f"every option needs a default, and {', '.join(sorted(missing))} has none")
    require(
        not implements(cls, Algorithm.charge) or "budget" in options,
        "a solver with charge() needs a field budget",
    )
    cls(**OmegaConf.to_container(OmegaConf.structured(written)))  # type: ignore[arg-type]


def typed_traits(component: Component) -> None:
    """Each trait has the contract's type, and each method takes the contract's arguments."""
    contract = next(kind.contract for kind in KINDS.values() if isinstance(component, kind.contract))
    for name, hint in get_type_hints(contract).items():
        if get_origin(hint) is not ClassVar:
            value = getattr(component, name)
            require(
                _has_type(value, hint),
                f"{name} must be of type {inspect.formatannotation(hint)}, not {value!r}",
            )
    for name, method in inspect.getmembers(contract, inspect.isfunction):
        arguments = list(inspect.signature(method).parameters)[1:]
        try:
            inspect.signature(getattr(component, name)).bind(*arguments)
        except TypeError:
            raise Fault(f"{name} must be a method that takes ({', '.join(arguments)})") from None


def _has_type(value: object, hint: object) -> bool:
    if isinstance(hint, UnionType):
        return any(_has_type(value, each) for each in get_args(hint))
    kind = get_origin(hint) or hint
    return isinstance(value, {float: numbers.Real, tuple: tuple | list}.get(kind, kind))  # type: ignore[arg-type]


def light_imports(component: Component) -> None:
    module = type(components.original(component)).__module__
    if module == "__main__" or "__file__" not in dir(sys.modules.get(module)):
        raise Skip("it is not in a module of its own")
    package = module.partition(".")[0]
    points = [point.module for point in entry_points(group="bcs") if point.module.split(".")[0] == package]
    seconds, loaded = _cost_of_importing(*sorted({module, *points}))
    foreign = [name for name in loaded if name not in {package, "bcs", "numpy", *sys.stdlib_module_names}]
    advice = "import back ends inside methods"
    require(len(foreign) <= LIGHT_MODULES, f"importing it loads {', '.join(sorted(set(foreign)))}; {advice}")
    require(seconds <= LIGHT_SECONDS, f"importing it takes {seconds:.1f} s; {advice}")


@cache
def _cost_of_importing(*modules: str) -> tuple[float, list[str]]:
    """The processor time in a fresh interpreter, and the package of each module that was loaded."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", IMPORT_PROBE, *modules]
    probe = subprocess.run(command, env=environment, capture_output=True, text=True)
    require(probe.returncode == 0, f"a fresh process cannot import it: {probe.stderr.strip()[-200:]}")
    return json.loads(probe.stdout.splitlines()[-1])


CHECKS: dict[str, Check] = {"config": config, "traits": typed_traits, "light imports": light_imports}
