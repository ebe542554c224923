"""sa_numba beside OpenJij and dwave-samplers, on the same QUBOs."""

import time
from functools import partial

import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler

import bcs
from bcs_sa_numba.annealer import COLD, HOT, NumbaAnnealer
from benchmarks.harness import fresh_rng, planted, python, report, timed

READS, SWEEPS = 100, 1000
TRANSITION = [(0.1, 24), (0.2, 34), (0.5, 45), (0.8, 34)]  # density and M, at N = 100


def race(rng: np.random.Generator, n: int, models: int) -> None:
    """Ours is timed with its packing. The peers get their fastest input, built ahead of the clock."""
    seconds: dict[str, float] = {}
    energies: dict[str, list[np.ndarray]] = {}
    for _ in range(models):
        A, y, _ = planted(rng, n, int(0.42 * n), 0.3)
        qubo = bcs.Qubo.of(bcs.Problem(A, y), 0.035)
        hot, cold = 1 / (HOT * qubo.scale), 1 / (COLD * qubo.scale)
        budget = {"num_reads": READS, "num_sweeps": SWEEPS, "seed": int(rng.integers(2**31))}
        calls = {
            "sa_numba": partial(
                NumbaAnnealer(READS, SWEEPS, [hot, cold]).sample_dense, qubo, bcs.Context(budget["seed"])
            ),
            "OpenJij": partial(
                openjij.SASampler().sample_qubo, qubo.matrix, beta_min=hot, beta_max=cold, **budget
            ),
            "dwave-samplers": partial(
                SimulatedAnnealingSampler().sample, qubo.to_bqm(), beta_range=[hot, cold], **budget
            ),
        }
        for name, call in calls.items():
            found, taken = timed(call)
            states = (
                found[0] if name == "sa_numba" else found.record.sample[:, np.argsort(list(found.variables))]
            )
            seconds[name] = seconds.get(name, 0) + taken / models
            energies.setdefault(name, []).append(qubo.energies(states))
    for name, values in energies.items():
        error = np.sqrt(np.var(values, axis=1).mean() / np.size(values))
        report(
            f"N = {n}: {name}",
            f"{1e3 * seconds[name]:.1f} ms, mean energy {np.mean(values):.3f} +- {error:.3f}",
        )
    ours = seconds.pop("sa_numba")
    report(f"N = {n}: gain over the faster peer", f"{min(seconds.values()) / ours:.1f}x", "20x")


def time_to_recover(rng: np.random.Generator, trials: int = 100) -> None:
    instances = [
        (*planted(rng, 100, m, density), density) for density, m in TRANSITION for _ in range(trials)
    ]

    def recovered(**options: object) -> int:
        return sum(
            np.array_equal(bcs.solve(A, y, density=density, **options).x, x) for A, y, x, density in instances
        )

    theirs, their_time = timed(partial(recovered, solver="sa_openjij"), time.process_time)
    ours, our_time = timed(partial(recovered, solver="sa_numba", reads=64, sweeps=400), time.process_time)
    report(
        f"Recovered of {len(instances)} near the transition, through bcs.solve",
        f"64 x 400: {ours} in {our_time:.2f} s; "
        f"OpenJij's default: {theirs} in {their_time:.0f} s; {their_time / our_time:.0f}x",
        "as many, 100x",
    )


def memory(rng: np.random.Generator) -> None:
    run = python(
        "import bcs, numpy; from benchmarks.harness import planted\n"
        f"A, y, x = planted(numpy.random.default_rng({rng.integers(2**31)}), 5000, 3000, 0.2)\n"
        "print(bcs.solve(A, y, 'sa_numba').status)"
    )
    report("A QUBO solve at N = 5,000, M = 3,000", f"{run.output}, {run}", "under 1 GB")


def main() -> None:
    rng = fresh_rng()
    for solver in ("sa_numba", "sa_openjij"):
        bcs.solve(*planted(rng, 100, 60, 0.2)[:2], solver, reads=1)
    race(rng, 100, 20)
    race(rng, 1000, 5)
    time_to_recover(rng)
    memory(rng)


if __name__ == "__main__":
    main()
