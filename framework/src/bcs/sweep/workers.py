"""Where batches of trials run. Each pool has lanes, which take one batch at a time."""

import logging
import os
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from bcs.core.errors import InputError, SolverError
from bcs.core.stopping import follow
from bcs.results.columns import Row
from bcs.solving import trial
from bcs.solving.cell import Cell

Batch = list[tuple[Cell, list[int]]]
LONGEST_BATCH = 2.0  # seconds, after which a worker hands the rest back
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def solve_batch(batch: Batch) -> list[Row]:
    """The rows of the first trials, as many as there is time for."""
    rows, end = [], time.monotonic() + LONGEST_BATCH
    for cell, trials in batch:
        for row in trial.rows(cell, trials):
            rows.append(row)
            if time.monotonic() > end:
                return rows
    return rows


class Pool(Protocol):
    @property
    def lanes(self) -> int: ...

    def submit(self, lane: int, batch: Batch) -> Future[list[Row]]:
        """The future raises if the worker dies."""

    def close(self) -> None: ...


class InProcess:
    """For paid solves, which must never be retried or abandoned halfway."""

    lanes = 1

    def submit(self, lane: int, batch: Batch) -> Future[list[Row]]:
        future: Future[list[Row]] = Future()
        future.set_result(solve_batch(batch))
        return future

    def close(self) -> None:
        pass


def _leave_terminal() -> None:
    """Keep Ctrl-C from a worker, whose libraries may install handlers of their own."""
    if sys.platform != "win32":
        os.setpgrp()


def _serve(parent: int) -> None:
    follow(parent)
    _leave_terminal()
    logging.getLogger("bcs").setLevel(logging.ERROR)  # the parent has reported broken plugins


class Processes:
    """A joblib process for each lane, so that a crash takes only its own batch with it."""

    def __init__(self, workers: int) -> None:
        self.lanes = workers
        self._executors: dict[int, Any] = {}
        self._latest: dict[int, Future[list[Row]]] = {}

    def submit(self, lane: int, batch: Batch) -> Future[list[Row]]:
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        if lane not in self._executors:
            self._executors[lane] = ProcessPoolExecutor(
                1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
            )
        try:
            self._latest[lane] = self._executors[lane].submit(solve_batch, batch)
            return self._latest[lane]
        except BrokenProcessPool:
            self._executors.pop(lane).shutdown(kill_workers=True)
            return self.submit(lane, batch)

    def close(self) -> None:
        def end(lane: int) -> None:
            self._executors[lane].shutdown(kill_workers=not self._latest[lane].done())

        with ThreadPoolExecutor(self.lanes) as together:
            list(together.map(end, self._latest))


def _solve_on_dask(batch: Batch) -> list[Row]:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return solve_batch(batch)


class Dask:
    """A local Dask cluster, or the scheduler at `address`."""

    def __init__(self, workers: int, address: str | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('executor=dask needs Dask. Run: pip install "distributed>=2024.8"') from None

        local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
        try:
            if address:
                self._client = Client(address, timeout=10)
            else:
                self._client = Client(n_workers=workers, threads_per_worker=1, **local)
                self._client.run(_leave_terminal)
        except (OSError, ValueError) as error:
            raise SolverError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._lanes, self._counted = 0, -1.0

    @property
    def lanes(self) -> int:
        """Two for each thread, to hide the network. Workers may come and go."""
        if time.monotonic() > self._counted + 1:
            if self._client.status != "running":
                raise SolverError("the connection to the Dask scheduler was lost")
            self._lanes, self._counted = 2 * max(sum(self._client.nthreads().values()), 1), time.monotonic()
        return self._lanes

    def submit(self, lane: int, batch: Batch) -> Future[list[Row]]:
        return self._executor.submit(_solve_on_dask, batch)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
