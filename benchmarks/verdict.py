"""How often `recovered` is wrong, over mixed sizes, matrices, precisions and noise."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from scipy import linalg

import bcs
from benchmarks.harness import fresh_rng, report
from benchmarks.lattice import PRECISIONS, warm_up

Rng = np.random.Generator


def gaussian(rng: Rng, m: int, n: int) -> np.ndarray:
    return rng.standard_normal((m, n))


def dependent(rng: Rng, m: int, n: int) -> np.ndarray:
    """One column is the sum of up to three others, or of none."""
    A, columns = gaussian(rng, m, n), rng.permutation(n)[: rng.integers(1, 5)]
    A[:, columns[0]] = A[:, columns[1:]].sum(axis=1)
    return A


MATRICES: dict[str, Callable[[Rng, int, int], np.ndarray]] = {
    "gaussian": gaussian,
    "dependent columns": dependent,
    "low rank": lambda rng, m, n: gaussian(rng, m, m // 3 + 1) @ gaussian(rng, m // 3 + 1, n),
    "uneven columns": lambda rng, m, n: gaussian(rng, m, n) * 10 ** rng.uniform(-3, 0, n),
    "uniform": lambda rng, m, n: rng.random((m, n)),
    "0/1": lambda rng, m, n: rng.random((m, n)) < rng.uniform(0.05, 0.6),
    "integers": lambda rng, m, n: rng.integers(rng.choice([3, 10, 100]), size=(m, n)),
    "sparse": lambda rng, m, n: gaussian(rng, m, n) * (rng.random((m, n)) < rng.uniform(0.05, 0.4)),
    "hadamard": lambda rng, m, n: linalg.hadamard(1 << (n - 1).bit_length())[rng.permutation(n)[:m], :n],
    "cosines": lambda rng, m, n: np.cos(np.pi * np.outer(rng.permutation(n)[:m], np.arange(n) + 0.5) / n),
    "blur": lambda rng, m, n: np.exp(
        -(np.subtract.outer(np.linspace(0, n, m), np.arange(n)) ** 2) / rng.uniform(2, 40)
    ),
}


def main(trials: int = 10_000) -> None:
    rng = fresh_rng()
    warm_up(rng)
    counts: Counter[tuple[bool, str]] = Counter()
    for _ in range(trials):
        n, kind = int(np.exp(rng.uniform(np.log(8), np.log(300)))), rng.choice(list(MATRICES))
        A = MATRICES[kind](rng, rng.integers(1, n + 1), n).astype(float)
        x = rng.random(n) < rng.uniform(0.02, 0.98)
        noise_std = (rng.random() < 0.35) * 10 ** rng.uniform(-2.5, 0.3) * np.sqrt(np.mean(A**2))
        y, precision = A @ x + noise_std * rng.standard_normal(len(A)), rng.choice(list(PRECISIONS))
        told = noise_std if noise_std and rng.random() < 0.5 else None
        result = bcs.solve(*map(PRECISIONS[precision], (A, y)), noise_std=told, time_limit=0.05)
        noisy, wrong = bool(noise_std), not np.array_equal(result.x, x)
        counts[noisy, "trials"] += 1
        if result.status == "recovered":
            counts[noisy, "recovered"] += 1
            counts[noisy, "wrong"] += wrong
        falsely_infeasible = result.status == "infeasible" and not noisy
        counts[noisy, "infeasible"] += falsely_infeasible
        if falsely_infeasible or (wrong and result.status == "recovered"):
            print(
                f"wrongly {result.status}: {kind} {A.shape}, {precision}, noise {noise_std:.2g}, told {told}"
            )
    for noisy, target in (False, "none"), (True, "under 1%"):
        measured = "{} of {:,}, in {:,} trials".format(
            *(counts[noisy, key] for key in ("wrong", "recovered", "trials"))
        )
        report(f"Wrong among recovered, {'with' if noisy else 'without'} noise", measured, target)
    report("Wrongly infeasible, without noise", str(counts[False, "infeasible"]), "none")


if __name__ == "__main__":
    main()
