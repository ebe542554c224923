"""What the benchmarks share. Each module has a `main()` that prints its figures through `report`."""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import psutil

T = TypeVar("T")


def fresh_rng() -> np.random.Generator:
    """A generator on a seed that nothing was tuned to."""
    seed = secrets.randbits(31)
    print(f"seed {seed}", flush=True)
    return np.random.default_rng(seed)


def planted(
    rng: np.random.Generator, n: int, m: int, density: float, noise_std: float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A, y and x from the papers' ensemble."""
    A = rng.standard_normal((m, n)) / np.sqrt(n)
    x = (rng.random(n) < density).astype(float)
    return A, A @ x + noise_std * rng.standard_normal(m), x


def timed(call: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[T, float]:
    start = clock()
    value = call()
    return value, clock() - start


def report(measure: str, measured: str, target: str = "") -> None:
    print(f"| {measure} | {measured} | {target} |", flush=True)


@dataclass
class Run:
    seconds: float
    megabytes: float  # the peak of the resident memory of the process and its children together
    code: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB" if self.code == 0 else f"exit {self.code}"


def _process(arguments: list[str], folder: str | Path | None) -> Run:
    peak, ended = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.05 if time.perf_counter() < start + 2 else 0.5):  # looking takes CPU time too
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (child, *child.children(True))))

    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        child = psutil.Popen([sys.executable, *arguments], cwd=folder or empty, env=environment, **streams)
        threading.Thread(target=watch).start()
        output = child.communicate()[0]
        ended.set()
        return Run(time.perf_counter() - start, peak / 1e6, child.returncode, output.strip())


def command(line: str, folder: str | Path | None = None) -> Run:
    """`bcs` in a fresh process, by default in an empty folder."""
    return _process(["-m", "bcs", *line.split()], folder)


def python(code: str, folder: str | Path | None = None) -> Run:
    return _process(["-c", code], folder)
