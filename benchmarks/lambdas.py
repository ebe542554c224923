"""The selectors over the whole plane, and some regimes of the shipped search done again with OpenJij."""

import tempfile

import numpy as np

import bcs
from bcs.learning.model import REFERENCE, Model
from benchmarks.harness import command, fresh_rng, planted, report

BUDGET = {"reads": 64, "sweeps": 400}  # of the shipped search
REGIMES = [(50, 0.2, 0.1), (50, 0.4, 0.5), (100, 0.3, 0.14), (100, 0.4, 0.3), (100, 0.5, 0.8)]


def plane(rng: np.random.Generator) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command(
            "sweep --no-plot solver=sa_numba solver.reads=64 solver.sweeps=400 "
            "selector=fixed,rf,nn,table,bayes "
            "selector.value=1e-6,0.01,0.02,0.05,0.1,1 problem.alpha=0.01:1:34 prior.density=0.01:1:34 "
            f"trials=10 workers=2 seed={rng.integers(2**31)} out={folder}"
        )
        rows = bcs.load(folder)
    means = rows.groupby(["selector", "selector.value"], dropna=False).mse.mean()
    for (selector, value), mse in means.items():
        report(f"Mean MSE over the plane: {selector} {value if selector == 'fixed' else ''}", f"{mse:.4f}")
    forest, bayes = means["rf"].item(), means["bayes"].item()
    report("rf below the best fixed lambda", f"{1 - forest / means['fixed'].min():.0%}", "above 0")
    report("bayes below rf", f"{1 - bayes / forest:.0%}", "30%")


def against_openjij(rng: np.random.Generator, trials: int = 20) -> None:
    """The searched lambda, beside the smallest candidate and one four steps up, on shared instances."""
    model = Model.load(REFERENCE)
    for n, alpha, density in REGIMES:
        best = model.nearest(np.array([n, alpha, density]))
        instances = [planted(rng, n, round(alpha * n), density) for _ in range(trials)]
        candidates = sorted({1e-6, best, best + 4 / 49})
        for solver, options in ("sa_numba", BUDGET), ("sa_openjij", {}):
            errors = [
                np.mean([bcs.solve(A, y, solver, lam, **options).x != x for A, y, x in instances])
                for lam in candidates
            ]
            measured = ", ".join(
                f"{error:.3f} at {lam:.2g}" for error, lam in zip(errors, candidates, strict=True)
            )
            report(
                f"MSE at N = {n}, alpha {alpha}, density {density}, lambda* {best:.2g}: {solver}", measured
            )


def budget(rng: np.random.Generator, count: int = 1000) -> None:
    """The search's budget against OpenJij's defaults, on its regimes from alpha 0.2 to 0.55."""
    table = Model.load(REFERENCE).table
    recovered = np.zeros(2, int)
    for n, alpha, density, lam in rng.choice(table[(table[:, 1] > 0.2) & (table[:, 1] < 0.55)], count):
        A, y, x = planted(rng, int(n), int(alpha * n + 1e-9), density)
        results = bcs.solve(A, y, "sa_numba", lam, **BUDGET), bcs.solve(A, y, "sa_openjij", lam)
        recovered += [np.array_equal(result.x, x) for result in results]
    report(
        f"Recovered of {count:,} at the searched lambda",
        "sa_numba {}, OpenJij {}".format(*recovered),
        "as many",
    )


def main() -> None:
    rng = fresh_rng()
    budget(rng)
    plane(rng)
    against_openjij(rng)


if __name__ == "__main__":
    main()
