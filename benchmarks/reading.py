"""Reading a large CSV beside pandas, and many right-hand sides beside separate calls."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import bcs
from bcs.files import read_array
from benchmarks.harness import fresh_rng, report, timed

SHAPE = (2000, 5000)
REPEATS = 3


def reading(rng: np.random.Generator, repeats: int = REPEATS) -> None:
    tables = {
        "17 digits": (rng.standard_normal(SHAPE), "%.17g"),
        "4 decimals": (rng.standard_normal(SHAPE), "%.4f"),
        "0 and 1": (rng.integers(2, size=SHAPE), "%d"),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "A.csv"
        for kind, (values, form) in tables.items():
            np.savetxt(path, values, form, ",")
            readers = partial(read_array, path), partial(pd.read_csv, path, header=None)
            ours, theirs = np.min([[timed(read)[1] for read in readers] for _ in range(repeats)], axis=0)
            np.testing.assert_allclose(read_array(path), values, rtol=0, atol=5.1e-5 * (form == "%.4f"))
            measured = f"{ours:.2f} s; pandas {theirs:.2f} s; ratio {ours / theirs:.2f}"
            report(f"Reading a 2,000 x 5,000 CSV, {kind}", measured, "ratio 1.2 or less")


def batch(rng: np.random.Generator, density: float, count: int = 1000) -> None:
    A = rng.standard_normal((120, 200)) / np.sqrt(200)
    X = (rng.random((200, count)) < density).astype(float)
    Y = A @ X
    bcs.solve(A, Y[:, :8]), bcs.solve(A, Y[:, 0])  # imports and compilation
    together, once = timed(lambda: bcs.solve(A, Y).x)
    apart, each = timed(lambda: np.column_stack([bcs.solve(A, y).x for y in Y.T]))
    right = [int((answer == X).all(axis=0).sum()) for answer in (together, apart)]
    report(
        f"{count:,} right-hand sides, N = 200, alpha = 0.6, density {density}",
        f"{once:.2f} s, {right[0]} right; separately {each:.2f} s, {right[1]} right; ratio {once / each:.3f}",
        "ratio 0.1 or less",
    )


def main() -> None:
    rng = fresh_rng()
    reading(rng)
    for density in (0.2, 0.5):
        batch(rng, density)


if __name__ == "__main__":
    main()
