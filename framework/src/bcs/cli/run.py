"""`bcs run`: Hydra's own command line, with the input checked first."""

import argparse
import os
import sys

import click
import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig

from bcs.cli import config, schema
from bcs.cli.overrides import parse
from bcs.cli.single_run import run_trials
from bcs.core.errors import InputError, SolverError
from bcs.results.store import Store
from bcs.sweep.engine import Workload, charge, require_budget


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, shell_complete=config.complete_overrides)
def command(arguments: tuple[str, ...]) -> None:
    """Solve a generated problem, configured by Hydra."""
    options = _options(arguments)
    words = [parse(text) for text in options.overrides]
    flags = [argument for argument in arguments if argument not in options.overrides]
    composer = config.Composer(options.config_dir, options.config_name)
    several = options.multirun or "hydra.mode=MULTIRUN" in options.overrides
    if not several and (axes := [word.key for word in words if len(word.values) > 1]):
        raise InputError(f"{axes[0]} has several values. Add -m, or use `bcs sweep`")

    grid = composer.grid([word for word in words if "=interval(" not in word.text])
    settings = grid.config
    if settings["out"] is None:
        folders = [word.values[0] for word in words if word.key in ("hydra.run.dir", "hydra.sweep.dir")]
        words.append(parse(f"out={folders[0] if folders else 'runs/multirun' if several else 'runs/run'}"))
        settings["out"] = words[-1].values[0]
    priced: list[int] = []
    if not (options.help or options.cfg):
        store = Store(settings["out"])
        if any(charge(cell) for cell, _ in grid):
            require_budget(Workload(grid, store))
            priced = grid.keys().tolist()

    failures: list[Exception] = []

    def job(settings: DictConfig) -> None:
        try:
            run_trials(config.resolved(settings), priced, alone=not several)
        except (InputError, SolverError) as error:
            if several:
                raise
            failures.append(error)  # past Hydra, which would add a message of its own

    os.environ["HYDRA_FULL_ERROR"] = "1"  # hand errors to us, and do not print them
    sys.argv = ["bcs run", *flags, *(word.text for word in words)]
    try:
        hydra.main(None, schema.ROOT, "1.3")(job)()
    except HydraException as error:
        raise InputError(schema.brief(error)) from None
    if failures:
        raise failures[0]


def _options(arguments: tuple[str, ...]) -> argparse.Namespace:
    """The overrides, and those of Hydra's flags that matter here or take a value. Hydra checks them all."""
    parser = argparse.ArgumentParser("bcs run", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--help", "-h", "--hydra-help", action="store_true")
    parser.add_argument("--cfg", "-c", "--info", "-i", nargs="?", const="all")
    parser.add_argument("--config-dir", "-cd")
    parser.add_argument("--config-name", "-cn")
    parser.add_argument("--package", "-p", "--config-path", "-cp", "--experimental-rerun")
    return parser.parse_known_intermixed_args(arguments)[0]
