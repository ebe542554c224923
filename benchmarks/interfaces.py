"""Every solver, selector, theory, reader and plot through each interface, at three sizes.

Commands are timed whole, in a fresh process. Python is timed on its second call.
"""

import tempfile
from pathlib import Path

import numpy as np

from bcs import files
from bcs.registry import registry
from benchmarks.harness import command, fresh_rng, planted, python, report

SIZES = (20, 100, 1000)
SWEEP = "sweep --no-plot workers=2 trials=4"


def second_call(setup: str, call: str, folder: Path) -> str:
    timing = f"print(timeit.repeat(lambda: {call}, number=1, repeat=2)[1])"
    run = python(f"import bcs, numpy as np, timeit\n{setup}\n{timing}", folder)
    return f"{1e3 * float(run.output):.1f} ms, {run.megabytes:.0f} MB" if run.code == 0 else "refused"


def solvers_and_selectors(rng: np.random.Generator, folder: Path) -> None:
    choices = [{"solver": name} for name in registry().entries("solver")]
    choices += [{"solver": "sa_numba", "selector": name} for name in registry().entries("selector")]
    for n in SIZES:
        A, y, _ = planted(rng, n, int(0.7 * n), 0.2)
        np.savez(folder / "system.npz", A=A, y=y)
        for choice in choices:
            words = " ".join(f"{key}={value}" for key, value in choice.items())
            if choice["solver"] == "dwave_hybrid":
                choice, words = {**choice, "backend": "local"}, f"{words} solver.backend=local"
            problem = f"problem.n={n} problem.alpha=0.7 seed={rng.integers(2**31)}"
            times = {
                "Python": second_call(
                    "data = dict(np.load('system.npz'))", f"bcs.solve(**data, **{choice})", folder
                ),
                "solve": command(f"solve system.npz {words}", folder),
                "run": command(f"run {words} {problem}"),
                "sweep of 4": command(f"{SWEEP} {words} {problem}"),
            }
            report(f"{words}, N = {n}", "; ".join(f"{name} {value}" for name, value in times.items()))


def theories(rng: np.random.Generator, folder: Path) -> None:
    for name, entry in registry().entries("theory").items():
        for count in (1, 100, 1000):
            density = round(rng.uniform(0.1, 0.4), 3)
            words = f"theory={name} prior=deviation prior.density={density} problem.alpha=0.1:0.9:{count}"
            setup = f"theory, prior = bcs.get_theory({name!r}), bcs.get_prior('deviation', density={density})"
            value = (
                "theory.mse(prior, alpha)" if hasattr(entry.cls, "mse") else "theory.critical_alpha(prior)"
            )
            times = {
                "Python": second_call(
                    setup, f"[{value} for alpha in np.linspace(0.1, 0.9, {count})]", folder
                ),
                "theory": command(f"theory {words}"),
                "sweep": command(f"{SWEEP} {words}"),
            }
            report(
                f"theory={name}, {count} points", "; ".join(f"{key} {each}" for key, each in times.items())
            )


def readers(rng: np.random.Generator, folder: Path) -> None:
    for n in SIZES:
        A, y, _ = planted(rng, n, int(0.7 * n), 0.2)
        for suffix in ("npy", "npz", "mat", "mtx", "csv", "tsv", "xlsx", "dat"):
            a_path, y_path = f"A.{suffix}", f"y.{suffix}"
            files.write_array(folder / a_path, "A", A)
            files.write_array(folder / y_path, "y", y)
            problem = f"problem=file problem.path={folder / a_path} problem.y={folder / y_path}"
            times = {
                "Python": second_call(
                    "import bcs.files", f"bcs.files.read_system({a_path!r}, {y_path!r})", folder
                ),
                "solve": command(f"solve {a_path} {y_path}", folder),
                "run": command(f"run {problem}"),
                "sweep of 4": command(f"{SWEEP} {problem}"),
            }
            report(f".{suffix}, N = {n}", "; ".join(f"{name} {value}" for name, value in times.items()))


def plots(rng: np.random.Generator, folder: Path) -> None:
    for side in (10, 34, 108):
        grid = f"problem.alpha=0.01:1:{side} prior.density=0.01:1:{side} solver=sa_numba problem.n=20"
        command(f"{SWEEP} {grid} seed={rng.integers(2**31)} out=grid{side}", folder)
        times = {"Python's load": second_call("", f"bcs.load('grid{side}')", folder)}
        for line in ("plot", "plot -x alpha", "plot -o plot.pdf", "report", "export"):
            times[line] = str(command(f"{line} grid{side}", folder))
        report(f"{side} x {side} cells", "; ".join(f"{name} {value}" for name, value in times.items()))


def main() -> None:
    rng = fresh_rng()
    with tempfile.TemporaryDirectory() as folder:
        for measure in (solvers_and_selectors, theories, readers, plots):
            measure(rng, Path(folder))


if __name__ == "__main__":
    main()
