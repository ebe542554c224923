"""Composes configs with Hydra, and turns a command line into a grid."""

import dataclasses
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, cast

import click
import hydra
from hydra.errors import MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bcs.cli import schema
from bcs.cli.experiment import Experiment, Part
from bcs.cli.overrides import Word, parse
from bcs.cli.schema import CHOICES, KEYS, ROOT, brief
from bcs.core.errors import InputError
from bcs.registry import GROUPS, build_node, registry
from bcs.solving.api import unstated
from bcs.sweep.grid import Block, Config, Grid

WHOLE_COMMAND = ("trials", "workers", "out", "executor")


class Composer:
    """Hydra picks the components. Their options are set afterwards, so that a grid costs one composition."""

    def __init__(self, config_dir: str | None = None, config_name: str | None = None) -> None:
        schema.register()
        self._folder, self._name = Path(config_dir or schema.folders()[0]), config_name or ROOT
        if not self._folder.is_dir():
            raise InputError(f"there is no config folder {config_dir}")
        for path, folder in itertools.product(self._folder.rglob("*.yaml"), schema.folders()):
            if (ours := folder / path.relative_to(self._folder)).exists() and not ours.samefile(path):
                raise InputError(f"{path} has the name of the installed config {ours}. Rename it")

    def sweep(self, words: Sequence[Word], full: bool = False) -> Grid:
        """The grid of these words, on top of the grid of the experiment that they name, if it has one."""
        named = [word for word in words if word.key == "experiment"][-1:]
        grids = [config.grid for config in self._configs(named)] if named else []
        if not any(grids):
            return self.grid(words, theories=True)
        if len(grids) > 1:
            raise InputError("an experiment that is a grid must be the only one of its command")
        raw = cast(Config, OmegaConf.to_container(grids[0]))  # unresolved, so that links follow their axes
        experiment = Experiment(raw["settings"], raw["full"], [Part(**part) for part in raw["parts"]])
        parts = experiment.words(words, full)
        return Grid([block for part in parts for block in self.grid(part, theories=True).blocks])

    def grid(self, words: Sequence[Word], theories: bool = False) -> Grid:
        """With `theories`, a theory is swept like a solver: alone, or beside a solver that is named."""
        last = {word.key: word for word in words}
        for word in last.values():
            if len(word.values) > 1 and word.group in WHOLE_COMMAND:
                raise InputError(f"{word.key} holds for a whole command, and takes one value")
        settings = [word for word in last.values() if _is_setting(word)]
        configs = self._configs([word for word in last.values() if not _is_setting(word)])
        for word in settings:
            if not any(_declares(config, word.key) for config in configs):
                raise _unknown_key(configs[0], word.key)

        blocks = []
        for config in configs:
            axes = {word.key: _assign(config, word) for word in settings if _declares(config, word.key)}
            axes = {key: values for key, values in axes.items() if len(values) > 1}
            raw = cast(Config, OmegaConf.to_container(config))
            if raw.pop("grid", None) and not theories:
                raise InputError("this experiment is a grid. Use `bcs sweep experiment=NAME`")
            roles = ["theory"] if theories and raw["theory"] else []
            roles += ["solver"] if not roles or "solver" in last else []
            if axes and "${" in json.dumps(raw, default=str):
                blocks += [Block(raw, axes, role, resolved) for role in roles]
            else:
                blocks += [Block(resolved(raw), axes, role) for role in roles]
        return Grid(blocks)

    def _configs(self, words: Sequence[Word]) -> list[DictConfig]:
        """One for each combination of the chosen components."""
        texts = [
            [f"{key}='{name}'" for name in names] if key in CHOICES else [text] for key, names, text in words
        ]
        with hydra.initialize_config_dir(str(self._folder.resolve()), version_base="1.3"):
            return [self._compose(overrides) for overrides in itertools.product(*texts)]

    def _compose(self, overrides: Sequence[str]) -> DictConfig:
        try:
            config = hydra.compose(self._name, list(overrides))
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).partition("/")
            if group in GROUPS:
                registry().find(group, name)  # raises, and knows of names that are claimed twice
            unknown = f"unknown {group} '{name}'. Choose from: {', '.join(error.options or ['none'])}"
            raise InputError(unknown if name else brief(error)) from None
        except Exception as error:  # Hydra's own, and others such as YAML that does not parse
            is_headless = "Key 'experiment' not in" in str(error)
            hint = ". An experiment file must start with the line `# @package _global_`" * is_headless
            raise InputError(f"cannot compose the config: {brief(error)}{hint}") from None
        for key in (*GROUPS, "executor", "seed", "trials", "paired"):
            if key != "theory" and config.get(key) is None:
                raise InputError(f"the config lacks {key}. Your own must start its defaults with `- {ROOT}`")
        return config


def _is_setting(word: Word) -> bool:
    return not (word.key in CHOICES or word.key.startswith(("hydra", "~")))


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


def resolved(config: Config | DictConfig) -> Config:
    try:
        return cast(
            Config, OmegaConf.to_container(OmegaConf.create(config), resolve=True, throw_on_missing=True)
        )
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


def solver_arguments(overrides: Sequence[str]) -> dict[str, Any]:
    """Keyword arguments of `bcs.solve`, for the words that were given."""
    words, keys = (
        list(map(parse, overrides)),
        ("solver", "selector", "prior", "channel", "seed", "time_limit"),
    )
    if other := [word.key for word in words if word.group not in keys]:
        raise InputError(f"'{other[0]}' does not apply here. The keys are: {', '.join(keys)}")
    config, groups = compose(overrides), {word.group for word in words}
    if "prior.density" not in (word.key for word in words):
        config["prior"] |= unstated("prior", config["prior"]["name"])
    return {key: build_node(key, config[key]) if key in GROUPS else config[key] for key in groups}


@cache
def versions() -> dict[str, str]:
    """Of each package that offers a component, and of the libraries that it requires."""
    names = {entry.package for group in GROUPS for entry in registry().entries(group).values()}
    required = [line for name in names for dist in distributions(name=name) for line in dist.requires or ()]
    names |= {re.split(r"[^\w.-]", line)[0] for line in required if "extra ==" not in line}
    return {name: dist.version for name in sorted(names) for dist in distributions(name=name)}


def complete_overrides(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """Shell completion of groups, their choices, and the options of the chosen components."""
    given = [*(ctx.params.get(param.name or "") or ()), *ctx.args]
    typed = dict(text.split("=", 1) for text in given if "=" in text)
    words = [f"{key}=" for key in KEYS if key not in CHOICES] + ["executor.address="]
    for group in CHOICES:
        words += [f"{group}={name}" for name in schema.options(group)]
        for name, entry in registry().entries(group).items():
            if name in typed.get(group, name).split(","):
                words += [f"{group}.{field.name}=" for field in dataclasses.fields(entry.cls)]
    return [word for word in dict.fromkeys(words) if word.startswith(incomplete)]
