"""Feeds a grid's missing trials to a pool, and stores the rows as they come."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

import numpy as np

from bcs.core.contract import Algorithm, implements
from bcs.core.errors import describe
from bcs.results.columns import Row
from bcs.results.store import Store
from bcs.solving import method, trial
from bcs.solving.cell import Cell, Spec, component
from bcs.sweep.grid import Grid
from bcs.sweep.workers import Batch, Pool

BATCH_SECONDS = 0.5
SAVE_SECONDS = 4.0
Trial = tuple[Cell, int]


def charge(cell: Cell) -> float:
    """The paid seconds of one trial."""
    solver: Algorithm = component(cell.solver)
    if not implements(solver, Algorithm.charge):
        return 0
    return solver.charge(cell.source.n or trial.draw(cell, 0)[0].problem.n)


def missing(grid: Grid, store: Store) -> Iterator[tuple[Cell, np.ndarray]]:
    """Lazily, so that nobody pays for a row that has been stored in the meantime."""
    for cell, trials in grid:
        if len(left := trials[~store.has(cell.keys(trials))]):
            yield cell, left


class Workload:
    """How much of a grid a store still lacks."""

    def __init__(self, grid: Grid, store: Store) -> None:
        store.refresh()
        self.solves, self.paid_solves, self.paid_seconds = 0, 0, 0.0
        self.payers: set[Spec] = set()
        for cell, trials in missing(grid, store):
            self.solves += len(trials)
            if seconds := charge(cell):
                self.paid_solves += len(trials)
                self.paid_seconds += seconds * len(trials)
                self.payers.add(cell.solver)


def require_budget(*loads: Workload) -> None:
    """The budget of each paid solver must cover the whole command."""
    for solver in {solver for load in loads for solver in load.payers}:
        method.require_budget(component(solver), sum(load.paid_seconds for load in loads))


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
    singly: bool = False,
) -> None:
    """Solve `count` trials, `singly` to save each at once. Whatever ends this, finished rows are stored."""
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
                if rows and not singly:
                    rate = len(rows) / max(time.monotonic() - job.started, 1e-4)
                    size = max(min(int(rate * BATCH_SECONDS), 4 * size), 1)
                unsaved += rows
                on_rows(rows)
            if singly or time.monotonic() >= saved_at + SAVE_SECONDS:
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
        reason = "the worker crashed: " + describe(error).partition("\n")[0][:200]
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
        seconds.append(charge(cell) or _probe(cell))
    return float(np.mean(seconds))


def _probe(cell: Cell) -> float:
    whole = np.inf if cell.is_theory else trial.method(cell.solver, cell.selector, cell.time_limit).seconds
    limit = min(whole, 1.0) if np.isfinite(whole) else None
    start = time.perf_counter()
    seconds = next(trial.rows(cell._replace(time_limit=limit), [0])).get("seconds", 0)
    if limit is not None and seconds >= 0.9 * limit:
        return whole
    return min(time.perf_counter() - start, 2 * seconds + 3e-4)  # the first solves also load their back ends
