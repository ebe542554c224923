"""Touches every solver, selector, theory, reader, executor and plot once, with whatever is installed.

Run it in an empty folder, with plugins/dwave_hybrid/tests on PYTHONPATH.
"""

import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from leap_server import LeapServer
from scipy import sparse

import bcs
from bcs import files
from bcs.cli import main as cli
from bcs.registry import registry

rng = np.random.default_rng(0)
A, x = rng.standard_normal((12, 14)), (rng.random(14) < 0.3).astype(float)
y = A @ x


def run(line: str) -> None:
    print("bcs", line, flush=True)
    assert not cli(line.split(), standalone_mode=False)


def solvers() -> None:
    for name in registry().entries("solver"):
        options = {"backend": "local"} if name == "dwave_hybrid" else {}
        options |= {"options": {"num_reads": 20}} if name == "dimod" else {}
        for noise_std in None, 1e-3:
            assert np.array_equal(bcs.solve(A, y, name, noise_std=noise_std, **options).x, x), name
    assert np.array_equal(bcs.solve(sparse.csr_array(A), y).x, x)
    assert np.array_equal(bcs.solve(pd.DataFrame(A), pd.Series(y)).x, x)
    assert bcs.solve(A, y + 100, "cvxpy_bp").info["outcome"] == "infeasible"
    assert np.array_equal(bcs.solve(A, y, "dwave_hybrid", backend="leap").x, x)
    for name in registry().entries("selector"):
        bcs.solve(A, y, "sa_numba", name)
    run(f"theory theory={','.join(registry().entries('theory'))} problem.alpha=0.2,0.3")


def readers() -> None:
    for suffix in "npy", "npz", "mat", "mtx", "csv", "tsv", "xlsx":
        files.write_array(f"A.{suffix}", "A", A)
        files.write_array(f"y.{suffix}", "y", y)
        run(f"solve A.{suffix} y.{suffix} -o x.{suffix}")
    with h5py.File("both.h5", "w") as file:
        file["A"], file["y"] = A, y
    run("solve both.h5")
    Path("latin.csv").write_bytes("größe;höhe;y\n1;0;1\n0,5;1;0,5\n".encode("cp1252"))
    run("solve latin.csv")
    files.write_image("picture.png", np.eye(6))
    run("measure picture.png --alpha 0.9")
    run("solve measured.npz --shape 6 6 -o recovered.png")
    run("export-qubo -o model.bqm")


def commands() -> None:
    grid = "problem.n=12 problem.alpha=0.3:0.9:4 prior.density=0.2:0.6:3 workers=1"
    run(f"sweep {grid} solver=sa_numba selector=fixed selector.value=0.01,0.1 out=search")
    run(f"sweep {grid} solver=ep executor=dask out=dask --no-plot")
    for line in "plot", "plot -x alpha -o curves.pdf", "plot -o map.svg", "report", "export", "train":
        run(f"{line} search")
    assert len(bcs.load("dask")) == 12
    run("run problem=image problem.size=8 problem.matrix=hadamard problem.alpha=0.9")
    run("run -m hydra/launcher=joblib hydra.launcher.n_jobs=1 solver=ep seed=0,1")


if __name__ == "__main__":
    with LeapServer() as server:
        os.environ.update(server.environment(Path.cwd()))
        solvers()
        readers()
        commands()
    print("The smoke test passed")
