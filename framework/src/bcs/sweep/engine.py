"""Feeds a grid's missing trials to a pool, and stores the rows as they come."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

import numpy as np

from bcs.results.columns import Row
from bcs.results.store import Store
from bcs.solving import trial
from bcs.solving.cell import Cell, component
from bcs.solving.method import require_budget
from bcs.sweep.grid import Grid
from bcs.sweep.workers import Batch, Pool

BATCH_SECONDS = 0.5
SAVE_SECONDS = 4.0
Trial = tuple[Cell, int]


def missing(grid: Grid, store: Store) -> Iterator[tuple[Cell, np.ndarray]]:
    for cell, trials in grid:
        if len(left := trials[~store.has(cell.keys(trials))]):
            yield cell, left


def charge(cell: Cell) -> float:
    """The paid seconds of one trial."""
    solver, source = component(cell.solver), component(cell.problem)
    if not hasattr(solver, "charge"):
        return 0
    return solver.charge(getattr(source, "n", None) or trial.draw(cell, 0)[0].problem.n)


@dataclass
class Workload:
    """What a command has still to do."""

    solves: int = 0
    paid_solves: int = 0
    paid_seconds: float = 0
    payer: Cell | None = None  # of the paid cells, the one with the least budget

    @classmethod
    def of(cls, grid: Grid, store: Store) -> "Workload":
        store.refresh()
        load = cls()
        for cell, trials in missing(grid, store):
            count, seconds = len(trials), charge(cell)
            load += cls(count, count, count * seconds, cell) if seconds else cls(count)
        return load

    def __add__(self, other: "Workload") -> "Workload":
        payers = filter(None, (self.payer, other.payer))
        return Workload(
            self.solves + other.solves,
            self.paid_solves + other.paid_solves,
            self.paid_seconds + other.paid_seconds,
            min(payers, key=lambda cell: component(cell.solver).budget, default=None),
        )

    def require_budget(self) -> None:
        if self.payer:
            require_budget(component(self.payer.solver), self.paid_seconds)


@dataclass
class Job:
    trials: list[Trial]
    crashes: int = 0
    started: float = 0

    @property
    def batch(self) -> Batch:
        groups = itertools.groupby(self.trials, key=lambda each: each[0])
        return [(cell, [number for _, number in group]) for cell, group in groups]


def execute(
    work: Iterator[tuple[Cell, np.ndarray]],
    count: int,
    pool: Pool,
    store: Store,
    on_rows: Callable[[list[Row]], None],
    save_seconds: float = SAVE_SECONDS,
) -> None:
    """Solve `count` trials. Whatever ends this, the rows that have arrived are stored first."""
    fresh = ((cell, number) for cell, trials in work for number in trials.tolist())
    again: deque[Job] = deque()
    running: dict[Future[list[Row]], tuple[int, Job]] = {}
    unsaved: list[Row] = []
    size, saved_at = 1, time.monotonic()

    def fill_lanes() -> None:
        nonlocal count
        for lane in set(range(pool.lanes)) - {lane for lane, _ in running.values()}:
            # Batches shrink towards the end, so that all lanes finish together.
            wanted = max(min(size, count // (2 * pool.lanes)), 1)
            job = again.popleft() if again else Job(list(itertools.islice(fresh, wanted)))
            if not job.trials:
                return
            count -= len(job.trials)
            job.started = time.monotonic()
            running[pool.submit(lane, job.batch)] = lane, job

    try:
        fill_lanes()
        while running:
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)[1]
                rows, retries = _outcome(future, job)
                again.extend(retries)
                count += sum(len(retry.trials) for retry in retries)
                if rows and save_seconds:
                    rate = len(rows) / max(time.monotonic() - job.started, 1e-4)
                    size = max(min(int(rate * BATCH_SECONDS), 4 * size), 1)
                unsaved += rows
                on_rows(rows)
            if time.monotonic() >= saved_at + save_seconds:
                store.append(unsaved)
                unsaved, saved_at = [], time.monotonic()
            fill_lanes()
    finally:
        store.append(unsaved)


def _outcome(future: Future[list[Row]], job: Job) -> tuple[list[Row], list[Job]]:
    """A job's rows, and the jobs that take over what it left."""
    try:
        rows = future.result()
    except Exception as error:
        # The worker died. Alone, a trial that kills its worker twice more is the cause.
        if job.crashes < 2:
            return [], [Job([each], job.crashes + 1) for each in job.trials]
        reason = "the worker crashed: " + trial.describe(error).partition("\n")[0][:200]
        return [row | {"error": reason} for row in trial.blank_rows(*job.batch[0])], []
    left = job.trials[len(rows) :]
    step = max(len(rows) // 4, 1)
    return rows, [Job(left[start : start + step]) for start in range(0, len(left), step)]


def seconds_per_solve(grid: Grid, patience: float = 3.0) -> float:
    """From a few random solves. A search that does not end quickly is taken to use all its time."""
    rng = np.random.default_rng(0)
    seconds: list[float] = []
    end = time.monotonic() + patience
    while len(seconds) < 5 or (len(seconds) < 200 and time.monotonic() < end):
        cell = grid.sample(rng)
        if paid := charge(cell):
            seconds.append(paid)
            continue
        whole = (
            np.inf if cell.is_theory else trial.method(cell.solver, cell.selector, cell.time_limit).seconds
        )
        start = time.perf_counter()
        row = next(trial.rows(cell._replace(time_limit=min(whole, 1.0)) if np.isfinite(whole) else cell, [0]))
        cut_short = np.isfinite(whole) and '"limit": "time"' in row.get("info", "")
        # The first solves also load their back ends.
        seconds.append(
            whole if cut_short else min(time.perf_counter() - start, 2 * row.get("seconds", 0) + 3e-4)
        )
    return float(np.mean(seconds))
