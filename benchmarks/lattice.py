"""Recovery from few precise measurements, stopping, second fits, and market split beside solvediophant.

MARKET_SPLIT names a folder with QOBLIB's `ms_*.dat` files, and SOLVEDIOPHANT the peer's `sd2` program.
"""

import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import bcs
from bcs.files import read_system
from benchmarks.harness import fresh_rng, planted, report, timed

System = tuple[np.ndarray, np.ndarray]

PRECISIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "float64": lambda values: values,
    "float32": lambda values: values.astype(np.float32),
    "four decimals": lambda values: values.round(4),
}
# precision, N, M, time limit, trials
RECOVERIES = [
    ("float64", 100, 7, 2, 40),
    ("float64", 100, 4, 2, 40),
    ("float32", 100, 20, 2, 40),
    ("float32", 100, 9, 2, 40),
    ("four decimals", 100, 32, 2, 40),
    ("four decimals", 100, 18, 2, 40),
    ("float64", 200, 30, 60, 20),
    ("float64", 300, 90, 60, 5),
]
HOPELESS = [(100, 30), (200, 60), (300, 90), (400, 120), (300, 45)]  # N, M
# precision, N, M, trials
TWINS = [
    ("float64", 30, 2, 40),
    ("float64", 100, 7, 40),
    ("float32", 100, 20, 40),
    ("four decimals", 100, 32, 40),
    ("float64", 200, 30, 20),
    ("float64", 100, 4, 40),
]
PEER_SETTINGS = ["-bkz -beta20", "-bkz -beta40 -lds20", "-bkz -beta40"]
PEER_LIMIT = 120.0  # seconds for the instances of one size


def recovery(rng: np.random.Generator, precision: str, n: int, m: int, limit: float, trials: int) -> None:
    store, successes, times = PRECISIONS[precision], 0, []
    for _ in range(trials):
        A, y, x = planted(rng, n, m, 0.5)
        result, seconds = timed(partial(bcs.solve, store(A), store(y), time_limit=limit))
        successes += result.status == "recovered" and np.array_equal(result.x, x) and seconds <= limit
        times.append(seconds)
    measured = f"{successes} of {trials} recovered, median {np.median(times):.2f} s"
    report(f"N = {n}, M = {m}, density 0.5, {precision}", measured, f"95% within {limit} s")


def hopeless(rng: np.random.Generator, n: int, m: int) -> None:
    A, y, _ = planted(rng, n, m, rng.uniform(0.2, 0.8), 0.1)
    seconds = timed(partial(bcs.solve, A, y, "lattice"))[1]
    report(f"The lattice alone gives up on unstated noise 0.1, N = {n}, M = {m}", f"{seconds:.2f} s", "2.2 s")


def twins(rng: np.random.Generator, precision: str, n: int, m: int, trials: int) -> None:
    """From 2 to N / 2 columns cancel, so that flipping their bits gives a second solution."""
    store, found = PRECISIONS[precision], 0
    for _ in range(trials):
        A, _, x = planted(rng, n, m, 0.5)
        flips = (1 - 2 * x) * (rng.permutation(n) < rng.integers(2, n // 2 + 1))
        A -= np.outer(A @ flips, flips) / (flips @ flips)
        found += bool(bcs.solve(store(A), store(A @ x), "lattice").alternatives)
    report(f"A second fit is reported, N = {n}, M = {m}, {precision}", f"{found} of {trials}")


def overrun(rng: np.random.Generator, limit: float = 1.0) -> None:
    worst = 0.0
    for n, m, noise in [(30, 20_000, 4), (400, 10_000, 2), (400, 60, 0), (400, 1, 0), (100, 1, 0)]:
        A, y, _ = planted(rng, n, m, 0.5, noise)
        for find_all in (False, True):
            options = {"noise_std": noise or None, "time_limit": limit, "find_all": find_all}
            worst = max(worst, timed(partial(bcs.solve, A, y, "lattice", **options))[1] - limit)
    report("The lattice's worst overrun of time_limit, tall and wide", f"{worst:.2f} s", "0.5 s")


def our_seconds(system: System, seed: int) -> float:
    """On one thread, like the peer. Infinite if there was no solution in five minutes."""
    A, y = system
    result, seconds = timed(partial(bcs.solve, A, y, time_limit=300, seed=seed, threads=1))
    return seconds if np.array_equal(A @ result.x, y) else math.inf


def peer_seconds(program: str, setting: str, systems: list[System], limit: float) -> float:
    """The total time to a first solution of each system. Infinite if that is more than `limit`."""
    total = 0.0
    for A, y in systems:
        with tempfile.TemporaryDirectory() as folder:
            header = f"{A.shape[0]} {A.shape[1]} 1"
            np.savetxt(Path(folder, "system"), np.column_stack([A, y]), "%d", header=header, comments="")
            command = [program, *setting.split(), "-t1", "-ofound", "system"]
            start = time.perf_counter()
            try:
                subprocess.run(command, cwd=folder, capture_output=True, timeout=limit - total)
            except subprocess.TimeoutExpired:
                return math.inf
            total += time.perf_counter() - start
            bits = Path(folder, "found").read_text().partition("\n")[0].split()
        if not bits or not np.array_equal(A @ np.array(bits, dtype=float), y):
            return math.inf
    return total


def load(folder: str, rows: int) -> list[System]:
    systems = map(read_system, sorted(Path(folder).glob(f"ms_{rows:02}_100_*.dat")))
    return [(np.asarray(system.A), np.ravel(system.y)) for system in systems]


def market_split(rng: np.random.Generator, folder: str, program: str | None, rows: int) -> None:
    name = f"Market split {rows} x {10 * (rows - 1)}"
    if not (systems := load(folder, rows)):
        report(name, f"skipped: no such instance in {folder}")
        return
    ours = [our_seconds(system, int(rng.integers(2**31))) for system in systems]
    if rows == 9:
        report(f"{name}, each", ", ".join(f"{seconds:.1f} s" for seconds in ours), "under 300 s")
        return
    peer = "set SOLVEDIOPHANT to compare"
    if program:
        totals: dict[str, float] = {}
        for setting in PEER_SETTINGS:
            limit = min([PEER_LIMIT, *totals.values()])
            totals[setting] = peer_seconds(str(Path(program).resolve()), setting, systems, limit)
        best = min(totals, key=totals.__getitem__)
        peer = f"solvediophant {best}: {totals[best]:.2f} s ({totals[best] / sum(ours):.1f}x)"
    report(f"{name}, total of {len(systems)}", f"{sum(ours):.2f} s; {peer}", "3x")


def warm_up(rng: np.random.Generator) -> None:
    """Load every member of `auto` and the lattice's compiled code, ahead of the clock."""
    bcs.solve(*planted(rng, 200, 200, 0.5)[:2], "lattice")
    A = rng.integers(100, size=(8, 70))
    bcs.solve(A, A.sum(axis=1) // 2, time_limit=3, find_all=True)


def main() -> None:
    rng = fresh_rng()
    warm_up(rng)
    for row in RECOVERIES:
        recovery(rng, *row)
    for shape in HOPELESS:
        hopeless(rng, *shape)
    for case in TWINS:
        twins(rng, *case)
    overrun(rng)
    if folder := os.environ.get("MARKET_SPLIT"):
        for rows in (7, 8, 9):
            market_split(rng, folder, os.environ.get("SOLVEDIOPHANT"), rows)
    else:
        report("Market split", "skipped: set MARKET_SPLIT to the instances' folder")


if __name__ == "__main__":
    main()
