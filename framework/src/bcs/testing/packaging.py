"""Checks for every kind of component: it can be configured, and listed quickly."""

import dataclasses
import json
import os
import re
import subprocess
import sys
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from omegaconf import OmegaConf

from bcs.testing.support import Check, Skip, require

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


def config(component: Any) -> None:
    cls, name = type(component), getattr(component, "name", None)
    options = [field.name for field in dataclasses.fields(cls)]
    require(isinstance(name, str) and NAME.fullmatch(name), f"name must be like my_method, not {name!r}")
    require("name" not in options, "name must be a class attribute, without an annotation")
    require(not cls.__dataclass_params__.frozen, "a frozen dataclass rejects overrides")
    missing = OmegaConf.missing_keys(OmegaConf.structured(cls))
    require(not missing, f"every option needs a default, and {', '.join(sorted(missing))} has none")
    require(not hasattr(cls, "charge") or "budget" in options, "a solver with charge() needs a field budget")
    cls(**OmegaConf.to_container(OmegaConf.structured(component)))  # type: ignore[arg-type]


def light_imports(component: Any) -> None:
    module = type(component).__module__
    if module == "__main__" or not hasattr(sys.modules.get(module), "__file__"):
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


CHECKS: dict[str, Check] = {"config": config, "light imports": light_imports}
