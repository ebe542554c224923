"""`auto`, given only A and y: over the plane, under noise, and against its time limit."""

import itertools
from functools import partial

import numpy as np

import bcs
from benchmarks.harness import fresh_rng, planted, python, report, timed
from benchmarks.lattice import warm_up


def plane(rng: np.random.Generator) -> None:
    outcomes = []
    for alpha, density in itertools.product(np.linspace(0.01, 1, 34), repeat=2):
        A, y, x = planted(rng, 100, int(100 * alpha + 1e-9), density)
        result = bcs.solve(A, y, time_limit=1)
        outcomes.append((np.array_equal(result.x, x), result.status == "recovered", result.seconds))
    right, labelled, seconds = np.transpose(outcomes)
    report(
        "Share not recovered on the 34 x 34 grid, N = 100, 1 s",
        f"{1 - right.mean():.3f}, mean {seconds.mean():.2f} s",
        "0.05",
    )
    report("Right answers labelled recovered", f"{labelled[right == 1].mean():.1%}", "95%")


def noise(rng: np.random.Generator, trials: int = 20) -> None:
    """On each instance, `auto` gets the time that OpenJij took. The forest is told the density."""
    for density in (0.2, 0.5, 0.8):
        errors = []
        for m in [35, 40, 45] * trials:
            A, y, x = planted(rng, 100, m, density, 0.02)
            theirs = bcs.solve(A, y, "sa_openjij", "rf", density)
            ours = [bcs.solve(A, y, noise_std=told, time_limit=theirs.seconds) for told in (None, 0.02)]
            errors.append([np.count_nonzero(result.x != x) for result in (theirs, *ours)])
        peer, blind, told = np.mean(errors, axis=0)
        measured = (
            f"OpenJij {peer:.1f}, auto {blind:.1f} (ratio {blind / peer:.2f}); told the noise, {told:.1f}"
        )
        report(f"Bit errors at noise 0.02, density {density}", measured, "ratio 0.5")


def time_limits(rng: np.random.Generator) -> None:
    """Hopeless problems, in a process that has loaded nothing and in one that has."""
    for (n, m), limit in itertools.product([(100, 8), (220, 40), (1000, 300), (5000, 1500)], [0.3, 2]):
        A, y, _ = planted(rng, n, m, 0.5)
        warm = timed(partial(bcs.solve, A.round(4), y.round(4), time_limit=limit))[1]
        cold = python(
            "import bcs, numpy; from benchmarks.harness import planted\n"
            f"A, y, _ = planted(numpy.random.default_rng({rng.integers(2**31)}), {n}, {m}, 0.5)\n"
            f"print(bcs.solve(A.round(4), y.round(4), time_limit={limit}).seconds)"
        )
        report(
            f"time_limit={limit}, N = {n}",
            f"{warm:.2f} s; in a fresh process {float(cold.output):.2f} s",
            f"{1.2 * limit + 0.2:.2f} s",
        )


def main() -> None:
    rng = fresh_rng()
    warm_up(rng)
    bcs.solve(*planted(rng, 100, 60, 0.2)[:2], "sa_openjij", "rf")
    for measure in (time_limits, noise, plane):
        measure(rng)


if __name__ == "__main__":
    main()
