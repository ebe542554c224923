"""How far each solver runs past `time_limit`, and past Ctrl-C, once its back end is loaded.

`python -m benchmarks.time_limits [SOLVER ...]` measures some of them.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial

import numpy as np

import bcs
from bcs.registry import registry
from benchmarks.harness import fresh_rng, planted, report, timed

LIMITS = (0.2, 1.0, 3.0)
PATIENCE = 1.5  # seconds before Ctrl-C
# M, N, noise, right-hand sides
CASES = [
    (8, 28, 0.1, 1),
    (150, 400, 0, 1),
    (400, 1_000, 0.1, 1),
    (1_200, 3_000, 0, 1),
    (1_500, 4_096, 0.1, 1),
    (2_000, 5_000, 0, 1),
    (3_200, 8_000, 0, 1),
    (30, 20_000, 0, 1),
    (20_000, 30, 20, 1),
    (20_000, 1_000, 1, 1),
    (6, 14, 0.1, 2_000),
]


def past_ctrl_c(solve: partial[bcs.Result]) -> float:
    timer = threading.Timer(PATIENCE, os.kill, (os.getpid(), signal.SIGINT))
    start = time.perf_counter()
    timer.start()
    with suppress(KeyboardInterrupt):
        solve(time_limit=10)
        timer.cancel()
        timer.join()
    return time.perf_counter() - start - PATIENCE


def main() -> None:
    rng = fresh_rng()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in sys.argv[1:] or registry().entries("solver"):
        options = {"backend": "local"} if name == "dwave_hybrid" else {}
        bcs.solve(*planted(rng, 14 if name == "exhaustive" else 20, 8, 0.3)[:2], name, **options)
        for m, n, noise_std, columns in CASES:
            A, y, _ = planted(rng, n, m, 0.4, noise_std)
            if columns > 1:
                y = A @ (rng.random((n, columns)) < 0.4) + noise_std * rng.standard_normal((m, columns))
            solve = partial(bcs.solve, A, y, name, noise_std=noise_std or None, **options)
            with suppress(bcs.InputError):  # too large for this solver
                overrun = np.max([timed(partial(solve, time_limit=limit))[1] - limit for limit in LIMITS])
                report(
                    f"{name}, {m:,} x {n:,}, noise {noise_std}" + f", {columns:,} columns" * (columns > 1),
                    f"{max(overrun, 0):.2f} s past the limit, {max(past_ctrl_c(solve), 0):.2f} s past Ctrl-C",
                    "0.5 s",
                )


if __name__ == "__main__":
    main()
