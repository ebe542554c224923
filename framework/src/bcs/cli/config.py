"""Composes configs with Hydra, and turns a command line into a grid."""

import dataclasses
import itertools
import json
import logging
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import click
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from bcs.cli.overrides import Word, parse
from bcs.core.errors import InputError
from bcs.registry import GROUPS, build, registry
from bcs.sweep.grid import Block, Config, Grid

FOLDER = Path(__file__).parents[1] / "conf"
ROOT = "bcs"
FILE_GROUPS = ("executor", "experiment")
WHOLE_COMMAND = ("trials", "workers", "out", "executor")
BACK_ENDS = {"numpy", "scipy", "numba", "openjij", "dimod", "dwave-hybrid", "dwave-system", "cvxpy", "fpylll"}


@dataclasses.dataclass
class TopLevel:
    seed: int = 0
    trials: int = 1
    time_limit: float | None = None
    paired: bool = True
    workers: int | None = None
    out: str | None = None
    problem: Any = None
    prior: Any = None
    solver: Any = None
    selector: Any = None
    theory: Any = None
    executor: Any = None
    figure: Any = None


KEYS = [field.name for field in dataclasses.fields(TopLevel) if field.name != "figure"] + ["experiment"]


@cache
def register_schemas() -> None:
    """Each component's dataclass is its own schema."""
    version.setbase("1.3")
    store = ConfigStore.instance()
    store.store("top_level", TopLevel)
    for group in GROUPS:
        for name, entry in registry().entries(group).items():
            try:
                store.store(
                    name, dataclasses.make_dataclass(name, [("name", str, name)], bases=(entry.cls,)), group
                )
            except (OmegaConfBaseException, TypeError) as error:
                logging.getLogger("bcs").warning(
                    "warning: the options of %s are no schema: %s", name, brief(error)
                )


def brief(error: Exception) -> str:
    return str(error).strip().split("\nConfig search path")[0].split("\n    full_key")[0]


class Composer:
    """Hydra picks the components. Their options are set afterwards, so that a grid costs one composition."""

    def __init__(self, config_dir: str | None = None, config_name: str | None = None) -> None:
        register_schemas()
        search_path = create_config_search_path(str(FOLDER))
        if config_dir:
            if not Path(config_dir).is_dir():
                raise InputError(f"there is no config folder {config_dir}")
            for path in Path(config_dir).rglob("*.yaml"):
                if (ours := FOLDER / path.relative_to(config_dir)).exists() and not ours.samefile(path):
                    raise InputError(
                        f"{path} has the name of a built-in config, which would hide it. Rename it"
                    )
            search_path.prepend(
                "command-line", f"file://{Path(config_dir).resolve()}", SearchPathQuery("schema")
            )
        self._loader, self._name = ConfigLoaderImpl(search_path), config_name or ROOT

    def grid(self, words: Sequence[Word], theories: bool = False) -> Grid:
        """With `theories`, a theory is swept like a solver: alone, or beside a solver that is named."""
        words = list({word.key: word for word in words}.values())
        for word in words:
            if len(word.values) > 1 and word.key.split(".")[0] in WHOLE_COMMAND:
                raise InputError(f"{word.key} holds for a whole command, and takes one value")
        choices = [word for word in words if not _is_setting(word)]
        settings = [word for word in words if _is_setting(word)]
        picks = itertools.product(*(range(len(word.values)) for word in choices))
        configs = [self._compose(list(zip(choices, pick, strict=True))) for pick in picks]
        for word in settings:
            if not any(_declares(config, word.key) for config in configs):
                raise _unknown_key(configs[0], word.key)

        blocks = []
        for config in configs:
            axes = {word.key: _assign(config, word) for word in settings if _declares(config, word.key)}
            axes = {key: values for key, values in axes.items() if len(values) > 1}
            raw: Any = OmegaConf.to_container(config)
            linked = "${" in json.dumps(raw, default=str)
            predicts = theories and raw["theory"]
            roles = ["theory"] * bool(predicts) + ["solver"] * (
                not predicts or any(w.key == "solver" for w in words)
            )
            raw = raw if linked and axes else resolved(raw)
            blocks += [Block(raw, axes, role, resolved if linked and axes else None) for role in roles]
        return Grid(blocks)

    def _compose(self, picks: list[tuple[Word, int]]) -> DictConfig:
        for word, pick in picks:
            name = word.values[pick]
            if (
                word.key in GROUPS + FILE_GROUPS
                and word.prefix != "~"
                and (name, word.key) != (None, "theory")
            ):
                options = self._loader.get_group_options(word.key)
                if str(name) not in options and word.key in GROUPS:
                    registry().find(word.key, str(name))
                if str(name) not in options:
                    raise InputError(f"unknown {word.key} '{name}'. Choose from: {', '.join(options)}")
        try:
            texts = [hydra_text(word, pick) for word, pick in picks]
            config = self._loader.load_configuration(self._name, texts, RunMode.RUN)
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(brief(error)) from None
        except Exception as error:  # such as a YAML file that does not parse
            raise InputError(f"cannot compose the config: {error}") from None
        needed = ("problem", "prior", "solver", "selector", "executor", "seed", "trials", "paired")
        if missing := [key for key in needed if config.get(key) is None]:
            raise InputError(
                f"the config lacks {missing[0]}. Your own must start its defaults with `- {ROOT}`"
            )
        with open_dict(config):
            del config["hydra"]
        return config


def hydra_text(word: Word, pick: int | None = None) -> str:
    """Our groups are all in the defaults list, so `+experiment=x` means `experiment=x`."""
    text = word.text(pick)
    return text.lstrip("+") if word.key in GROUPS + FILE_GROUPS else text


def _is_setting(word: Word) -> bool:
    return not (word.key in GROUPS + FILE_GROUPS or word.key.startswith("hydra") or word.prefix == "~")


def _declares(config: DictConfig, key: str) -> bool:
    group, *path = key.split(".")
    if not path:
        return group in KEYS
    node = config.get(group)
    return isinstance(node, DictConfig) and path[0] != "name" and path[0] in node.keys()  # noqa: SIM118


def _unknown_key(config: DictConfig, key: str) -> InputError:
    group, _, option = key.partition(".")
    if isinstance(node := config.get(group), DictConfig) and "name" in node:
        valid = ", ".join(str(name) for name in node if name != "name") or "none"
        return InputError(f"the {group} {node.name} has no option '{option}'. Its options: {valid}")
    return InputError(f"unknown key '{key}'. The keys are: {', '.join(KEYS)}")


def _assign(config: DictConfig, word: Word) -> list[Any]:
    """The word's values in the key's own type. The config is left holding the first."""
    typed = {}
    for value in reversed(word.values):
        try:
            OmegaConf.update(config, word.key, value, merge=False, force_add=True)
            stored = value if "${" in str(value) else OmegaConf.select(config, word.key)
        except OmegaConfBaseException as error:
            raise InputError(f"{word.key}: {brief(error)}") from None
        stored = OmegaConf.to_container(stored) if OmegaConf.is_config(stored) else stored
        typed[repr(stored)] = stored
    return list(reversed(typed.values()))


def resolved(config: Any) -> Config:
    try:
        return OmegaConf.to_container(OmegaConf.create(config), resolve=True, throw_on_missing=True)  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise InputError(brief(error)) from None


def single(overrides: Iterable[str]) -> Block:
    """The one setting that these words describe."""
    words = [parse(text) for text in overrides]
    if axes := [word.key for word in words if len(word.values) > 1]:
        raise InputError(f"{axes[0]} has several values. Use `bcs sweep` or `bcs run -m` for that")
    return Composer().grid(words).blocks[0]


def compose(overrides: Iterable[str]) -> Config:
    return single(overrides).config


def solver_arguments(overrides: Iterable[str]) -> dict[str, Any]:
    """Keyword arguments of `bcs.solve`, for the words that were given."""
    overrides = list(overrides)
    keys = {parse(text).key for text in overrides}
    if other := sorted(
        key for key in keys if key.split(".")[0] not in ("solver", "selector", "seed", "time_limit")
    ):
        raise InputError(
            f"'{other[0]}' does not apply here. The keys are: solver, selector, seed, time_limit"
        )
    config = compose(overrides)
    return {
        key: build(key, config[key].pop("name"), **config[key]) if key in GROUPS else config[key]
        for key in {key.split(".")[0] for key in keys}
    }


def versions() -> dict[str, str]:
    """Of every plugin, and of the libraries that do the numerical work."""
    plugins = {
        entry.package: entry.version for group in GROUPS for entry in registry().entries(group).values()
    }
    found = {name: dist.version for name in BACK_ENDS for dist in distributions(name=name)}
    return dict(sorted((plugins | found).items()))


def complete_overrides(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """Shell completion of groups, their choices, and the options of the chosen components."""
    names = {group: list(registry().entries(group)) for group in GROUPS}
    names |= {group: sorted(path.stem for path in (FOLDER / group).glob("*.yaml")) for group in FILE_GROUPS}
    typed = dict(
        text.split("=", 1) for text in [*(ctx.params.get(param.name or "") or ()), *ctx.args] if "=" in text
    )
    words = [f"{key}=" for key in KEYS if key not in names] + ["executor.address="]
    words += [f"{group}={name}" for group, choices in names.items() for name in choices]
    for group in GROUPS:
        for name, entry in registry().entries(group).items():
            if name in typed.get(group, name).split(","):
                words += [f"{group}.{field.name}=" for field in dataclasses.fields(entry.cls)]
    return [word for word in dict.fromkeys(words) if word.startswith(incomplete)]
