"""The local workflow beside dwave-hybrid's Kerberos, with a classical sampler in the QPU's place."""

import time

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from hybrid import KerberosSampler

import bcs
from benchmarks.harness import fresh_rng, planted, report, timed

SOLVERS = {
    "dwave_hybrid, local": {"solver": "dwave_hybrid", "backend": "local"},
    "Kerberos": {"solver": KerberosSampler(), "qpu_sampler": SimulatedAnnealingSampler()},
}


def main(trials: int = 20) -> None:
    rng = fresh_rng()
    bcs.solve(np.eye(2), np.ones(2), **SOLVERS["dwave_hybrid, local"])
    for n, m, density in [(50, 20, 0.3), (100, 40, 0.3), (100, 70, 0.3)]:
        systems = [planted(rng, n, m, density) for _ in range(trials)]
        for name, options in SOLVERS.items():

            def recovered(systems: list = systems, density: float = density, options: dict = options) -> int:
                return sum(
                    np.array_equal(bcs.solve(A, y, density=density, **options).x, x) for A, y, x in systems
                )

            count, seconds = timed(recovered, time.process_time)
            report(
                f"{name}, N = {n}, M = {m}",
                f"{count} of {trials} recovered, {seconds / trials:.3f} CPU s each",
            )


if __name__ == "__main__":
    main()
