"""The sweep engine's own cost, its scaling, and its memory on five million rows."""

import tempfile
from functools import partial

import numpy as np

import bcs
from bcs.cli import config
from bcs.solving import trial
from benchmarks.harness import command, fresh_rng, report, timed

ANNEALING = "solver=sa_numba solver.reads=16 problem.alpha=0.1:1:20 prior.density=0.1:0.9:20"
MILLIONS = "solver=exhaustive problem.n=2 problem.alpha=0.01:1:100 prior.density=0.01:1:100 trials=500"


def overhead(seed: int) -> None:
    """What further solves add to a sweep's wall time, less the solver and the instance."""
    words = f"solver=sa_numba solver.reads=1 solver.sweeps=20 problem.alpha=0.9 seed={seed}"
    short, long = (
        command(f"sweep --no-plot workers=1 {words} trials={count}") for count in (10_000, 110_000)
    )
    cell = config.single(words.split()).first
    solver = trial.method(cell.solver, cell.selector, None).solver

    def bare(count: int) -> None:
        for number in range(count):
            solver.solve(trial.draw(cell, number)[0].problem, bcs.Context(number))

    bare(10)
    whole, work = (long.seconds - short.seconds) / 100_000, timed(partial(bare, 20_000))[1] / 20_000
    report(
        "The engine's cost per solve",
        f"{1e3 * (whole - work):.3f} ms, of {1e3 * whole:.3f} ms in all",
        "0.2 ms",
    )


def scaling(seed: int) -> None:
    one, two = (
        command(f"sweep --no-plot {ANNEALING} trials=150 seed={seed} workers={count}") for count in (1, 2)
    )
    report(
        "Two workers against one, 60,000 solves",
        f"{one.seconds:.1f} s, {two.seconds:.1f} s: {one.seconds / two.seconds:.2f}x",
        "1.8x",
    )


def memory(seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sweep = f"sweep {MILLIONS} workers=2 seed={seed} out={folder}"
        for name, line in {"running": sweep, "resuming": sweep, "plotting": f"plot {folder}"}.items():
            report(f"5 million rows, all processes together: {name}", str(command(line)), "under 1 GB")


def start_up(seed: int) -> None:
    lines = {"--help": "0.5 s", "plugins": "0.5 s", "run": "2 s", "run solver=sa_numba selector=rf": "3 s"}
    for line, target in lines.items():
        runs = [command(line + f" seed={seed + k}" * line.startswith("run")) for k in range(6)]
        assert not any(run.code for run in runs)
        report(
            f"bcs {line}, after the first", f"{np.median([run.seconds for run in runs[1:]]):.2f} s", target
        )


def main() -> None:
    seed = int(fresh_rng().integers(2**30))
    for measure in (start_up, overhead, scaling, memory):
        measure(seed)


if __name__ == "__main__":
    main()
