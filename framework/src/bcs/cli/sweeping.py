"""A sweep as a command runs it, with its estimate, progress and errors on the terminal."""

import contextlib
import json
import re
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bcs.cli import config
from bcs.cli.terminal import duration, progress_bar
from bcs.core.cores import all_threads
from bcs.core.errors import SolverError, require_range
from bcs.results.columns import Row
from bcs.results.reading import summarise
from bcs.results.store import Store
from bcs.solving.advice import unused_hint
from bcs.sweep import engine, workers
from bcs.sweep.grid import Block, Grid

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ERRORS = 10
REMARK = re.compile('"dropped"|"unused"')  # spares most rows the parsing of their report


class Sweep:
    """A grid, and the folder that holds its rows."""

    def __init__(self, grid: Grid, folder: Path) -> None:
        self.grid, self.folder, self._store = grid, folder, Store(folder)
        self.errors: Counter[str] = Counter()
        self._warned: set[str] = set()
        self._workers = all_threads() if grid.config["workers"] is None else grid.config["workers"]
        require_range("workers", self._workers, 1, 4096)

    def workload(self) -> engine.Workload:
        return engine.Workload(self.grid, self._store)

    def check_output(self, path: Path) -> None:
        """Refuse a path that is one of the inputs, or one of the stored files."""
        self._store.check_output(path, self.grid.record)

    def print_estimate(self) -> None:
        load, total, count = self.workload(), self.grid.solves, self._workers
        click.echo(f"{total:,} solves, of which {total - load.solves:,} are stored in {self.folder}")
        if load.solves:
            seconds = engine.seconds_per_solve(self.grid) * load.solves / (1 if load.payers else count)
            click.echo(f"about {duration(seconds)} on {count} worker{'s' * (count > 1)}")
        if load.payers:
            click.echo(f"{load.paid_seconds:,.0f} s of paid solver time")

    def complete(self) -> None:
        """Solve and store what is missing. Solves that fail are counted in `errors`."""
        start, grid, store = time.perf_counter(), self.grid, self._store
        if store.shards():
            store.set_damaged_aside()
        load = self.workload()
        engine.require_budget(load)
        store.record(
            {
                "command": "sweep",
                "arguments": sys.argv[1:],
                "grid": grid.record,
                "versions": config.versions(),
            }
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        with progress_bar(load.solves) as advance:

            def on_rows(rows: list[Row]) -> None:
                advance(len(rows))
                for row in rows:
                    if "error" in row:
                        self._report(row)
                    elif REMARK.search(row.get("info", "")):
                        self._warn(row["solver"], json.loads(row["info"]))

            if free := load.solves - load.paid_solves:
                work = (
                    each
                    for each in engine.missing(grid, store)
                    if not (load.payers and engine.charge(each[0]))
                )
                with contextlib.closing(self._pool()) as pool:
                    engine.execute(work, free, pool, store, on_rows)
            if load.payers:
                work = (each for each in engine.missing(grid, store) if engine.charge(each[0]))
                engine.execute(work, load.paid_solves, workers.InProcess(), store, on_rows, singly=True)

        took, reused = duration(time.perf_counter() - start), grid.solves - load.solves
        click.echo(f"{load.solves:,} solved in {took}, {reused:,} reused. rows: {self.folder}")

    def _pool(self) -> workers.Pool:
        executor = self.grid.config["executor"]
        if executor["name"] == "dask":
            return workers.Dask(self._workers, executor["address"])
        return workers.Processes(self._workers)

    def _report(self, row: Row) -> None:
        self.errors[row["error"]] += 1
        if self.errors[row["error"]] == 1 and len(self.errors) <= SHOWN_ERRORS:
            place = " ".join(f"{name}={row.get(name)}" for name in ("n", "alpha", "density", "trial"))
            click.echo(f"error: {row['solver']} at {place}: {row['error']}", file=sys.stderr)

    def _warn(self, solver: str, info: dict[str, Any]) -> None:
        """Once for each member that was dropped, and for each part of the model that was not used."""
        warnings = {
            name: f"{solver} went on without {name}: {why}" for name, why in info.get("dropped", {}).items()
        }
        for key, text in (warnings | {hint: hint for hint in unused_hint(solver, info)}).items():
            if key not in self._warned:
                self._warned.add(key)
                click.echo(f"warning: {text}", file=sys.stderr)

    def require_no_errors(self) -> None:
        if count := self.errors.total():
            raise SolverError(
                f"{count:,} solves failed. Their errors are stored, and a rerun tries them again"
            )

    def summary(self, block: Block | None = None) -> "pd.DataFrame":
        """A line for each setting of the grid, or of one of its blocks, with sums over the trials."""
        return summarise(self.folder, (Grid([block]) if block else self.grid).keys())
