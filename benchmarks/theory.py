"""Whole phase diagrams of the replica theories, one call a cell, in shuffled order."""

import itertools
from functools import partial

import numpy as np

import bcs
from benchmarks.harness import fresh_rng, report, timed

DIAGRAMS = [
    ("box_l1", "bernoulli", {}),
    ("amp", "bernoulli", {}),
    ("mem", "bernoulli", {}),
    ("mem", "deviation", {"epsilon": 0.2}),
    ("mem", "flipping", {"eta": 0.05}),
    ("mem", "flipping", {"eta": 0.2, "floor": 1e-12}),
]


def count_unconverged(cells: np.ndarray, theory: str, prior: str, options: dict[str, float]) -> int:
    failures = 0
    for alpha, density in cells:
        try:
            bcs.get_theory(theory).mse(bcs.get_prior(prior, density=density, **options), alpha)
        except bcs.SolverError:
            failures += 1
    return failures


def main() -> None:
    cells = fresh_rng().permutation(list(itertools.product(np.linspace(0.01, 1, 100), repeat=2)))
    for theory, prior, options in DIAGRAMS:
        failures, seconds = timed(partial(count_unconverged, cells, theory, prior, options))
        measure = f"100 x 100 diagram: {theory}, {prior} {options or ''}"
        report(measure, f"{seconds:.1f} s, {failures} unconverged", "under 30 s, none")


if __name__ == "__main__":
    main()
