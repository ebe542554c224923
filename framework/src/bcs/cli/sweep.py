"""`bcs sweep`."""

import contextlib
import signal
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from bcs.cli import config
from bcs.cli.overrides import Word, parse
from bcs.cli.terminal import duration, progress_bar
from bcs.core.cores import all_threads
from bcs.core.errors import SolverError, require_range
from bcs.results.columns import Row
from bcs.results.store import Store
from bcs.sweep import engine, workers
from bcs.sweep.grid import Grid

SHOWN_ERRORS = 10


@click.command()
@click.argument("overrides", nargs=-1, shell_complete=config.complete_overrides)
@click.option("--dry-run", is_flag=True, help="Print the number of solves and a time estimate, and stop.")
@click.option("--config-dir", help="A folder with more configs, such as experiment/mine.yaml.")
@click.option("--no-plot", is_flag=True, help="Do not draw the results.")
def command(overrides: tuple[str, ...], dry_run: bool, config_dir: str | None, no_plot: bool) -> None:
    """Solve a grid of problems, and draw it.

    Any key with several values, as a,b,c or low:high:count, is an axis. A rerun solves only what is missing.

    \b
    bcs sweep problem.alpha=0.1:1:10 prior.density=0.1:0.9:9 solver=ep,cvxpy_bp trials=5 out=runs/a
    """
    words = [parse(text) for text in overrides]
    grid = grid_of(config.Composer(config_dir), words)
    axes = sorted({key.split(".")[-1] for block in grid.blocks for key in block.axes})
    store = Store(grid.blocks[0].config["out"] or Path("runs", "-".join(["sweep", *axes])))
    if dry_run:
        print_estimate(grid, store)
        return
    path = store.folder / "plot.png"
    if not no_plot:
        store.check_output(path, grid.record)
    errors = complete(grid, store)
    if not no_plot and errors < grid.solves:
        from bcs.plots import canvas, draw
        from bcs.plots.panels import Panels
        from bcs.results.reading import summarise

        canvas.save(draw.figure(Panels(summarise(store.folder, grid.keys()))), path)
        click.echo(f"plot: {path}")
    require_no_errors(errors)


def grid_of(composer: config.Composer, words: Sequence[Word], full: bool = False) -> Grid:
    """The grid of these words, on top of the sweeps of the experiment that they name, if it has any."""
    named = [word for word in words if word.key == "experiment"]
    figure = named and len(named[-1].values) == 1 and composer.grid(named).blocks[0].config["figure"]
    if not figure:
        return composer.grid(words, theories=True)
    blocks = []
    for sweep in figure["sweeps"]:
        own = [
            parse(text)
            for text in f"{figure['shared']} {sweep['quick']} {sweep.get('full', '') * full}".split()
        ]
        # Another solver replaces the experiment's along with its options. Baselines stay as they are.
        given = [
            word
            for word in words
            if not (sweep.get("baseline") and word.key.split(".")[0] in ("solver", "selector"))
        ]
        named_here = {word.key: word.values for word in own}
        replaced = {
            word.key
            for word in given
            if word.key in config.GROUPS and word.values != named_here.get(word.key)
        }
        if "solver" not in named_here:  # a sweep of a theory alone
            given = [word for word in given if word.key.split(".")[0] != "solver"]
        own = [word for word in own if word.key.split(".")[0] not in replaced]
        blocks += composer.grid([*own, *given], theories=True).blocks
    return Grid(blocks)


def worker_count(grid: Grid) -> int:
    count = grid.blocks[0].config["workers"]
    require_range("workers", 1 if count is None else count, 1, 4096)
    return count or all_threads()


def print_estimate(grid: Grid, store: Store) -> None:
    load, count = engine.Workload.of(grid, store), worker_count(grid)
    click.echo(f"{grid.solves:,} solves, of which {grid.solves - load.solves:,} are stored in {store.folder}")
    if load.solves:
        seconds = engine.seconds_per_solve(grid) * load.solves / (1 if load.payer else count)
        click.echo(f"about {duration(seconds)} on {count} worker{'s' * (count > 1)}")
    if load.payer:
        click.echo(f"{load.paid_seconds:,.0f} s of paid solver time")


def complete(grid: Grid, store: Store) -> int:
    """Solve and store what is missing. Returns the number of errors."""
    start, settings, count = time.perf_counter(), grid.blocks[0].config, worker_count(grid)
    if store.shards():
        store.set_damaged_aside()
    load = engine.Workload.of(grid, store)
    load.require_budget()
    store.record(
        {"command": "sweep", "arguments": sys.argv[1:], "grid": grid.record, "versions": config.versions()}
    )
    errors: Counter[str] = Counter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with progress_bar(load.solves) as advance:

        def on_rows(rows: list[Row]) -> None:
            advance(len(rows))
            for row in (row for row in rows if "error" in row):
                errors[row["error"]] += 1
                if errors[row["error"]] == 1 and len(errors) <= SHOWN_ERRORS:
                    place = " ".join(f"{name}={row.get(name)}" for name in ("n", "alpha", "density", "trial"))
                    click.echo(f"error: {row['solver']} at {place}: {row['error']}", file=sys.stderr)

        if free := load.solves - load.paid_solves:
            work = (
                each for each in engine.missing(grid, store) if not (load.payer and engine.charge(each[0]))
            )
            executor = settings["executor"]
            pool = (
                workers.Dask(count, executor["address"])
                if executor["name"] == "dask"
                else workers.Processes(count)
            )
            with contextlib.closing(pool):
                engine.execute(work, free, pool, store, on_rows)
        if load.payer:
            work = (each for each in engine.missing(grid, store) if engine.charge(each[0]))
            engine.execute(work, load.paid_solves, workers.InProcess(), store, on_rows, save_seconds=0)

    took = duration(time.perf_counter() - start)
    click.echo(
        f"{load.solves:,} solved in {took}, {grid.solves - load.solves:,} reused. rows: {store.folder}"
    )
    return errors.total()


def require_no_errors(errors: int) -> None:
    if errors:
        raise SolverError(f"{errors:,} solves failed. Their errors are stored, and a rerun tries them again")
