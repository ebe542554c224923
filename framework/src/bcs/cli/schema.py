"""What Hydra is told: the keys of the config, each component's options, and where config files are."""

import dataclasses
import logging
import sys
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf.errors import OmegaConfBaseException

from bcs.cli.experiment import Experiment
from bcs.registry import GROUPS, registry

ROOT = "bcs"
CHOICES = (*GROUPS, "executor", "experiment")
KEYS = ("seed", "trials", "time_limit", "paired", "workers", "out", *CHOICES)


@dataclasses.dataclass
class TopLevel:
    seed: int = 0
    trials: int = 1
    time_limit: float | None = None
    paired: bool = True
    workers: int | None = None
    out: str | None = None
    executor: Any = None
    grid: Experiment | None = None
    figure: Any = None  # for the application that draws an experiment


@cache
def folders() -> list[Path]:
    """The framework's config folder, and the folder `conf` of each plugin's package that has one."""
    registry()  # imports the plugins
    modules = filter(None, (sys.modules.get(point.module) for point in entry_points(group="bcs")))
    files = [
        Path(__file__).parent,
        *(Path(module.__file__ or "") for module in modules if module.__package__),
    ]
    return [file.with_name("conf") for file in files if file.with_name("conf").is_dir()]


def options(group: str) -> list[str]:
    """The installed choices of a config group."""
    files = (path.stem for folder in folders() for path in folder.glob(f"{group}/*.yaml"))
    return sorted({*registry().entries(group), *files})


class InstalledFolders(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in folders():
            search_path.append(folder.parent.name, f"file://{folder}")


@cache
def register() -> None:
    """Each component's dataclass is its own schema."""
    Plugins.instance().register(InstalledFolders)
    store = ConfigStore.instance()
    groups = [(group, Any, None) for group in GROUPS]
    store.store("top_level", dataclasses.make_dataclass("Config", groups, bases=(TopLevel,)))
    for group in GROUPS:
        for name, entry in registry().entries(group).items():
            try:
                named = dataclasses.make_dataclass(name, [("name", str, name)], bases=(entry.cls,))
                store.store(name, named, group)
            except (OmegaConfBaseException, TypeError) as error:
                logging.getLogger("bcs").warning(
                    f"warning: the options of {name} are no schema: {brief(error)}"
                )


def brief(error: Exception) -> str:
    return str(error).split("Config search path")[0].split("\n    full_key")[0].strip()
