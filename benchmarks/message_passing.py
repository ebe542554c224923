"""Message passing against linear programming and box-constrained least squares, and at scale."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import ndimage, optimize, sparse

import bcs
from bcs.builtin.hadamard import subsampled_hadamard
from benchmarks.harness import fresh_rng, planted, python, report, timed


def blobs(rng: np.random.Generator, side: int, grain: float) -> np.ndarray:
    """A random image of smooth shapes about `grain` pixels across, as a vector."""
    field = ndimage.gaussian_filter(rng.standard_normal((side, side)), grain)
    return (field > np.quantile(field, 0.65)).ravel().astype(float)


def projections(side: int, angles: int) -> sparse.csr_array:
    """Parallel-beam tomography, in which each pixel is shared between its two nearest rays."""
    down, across = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    pixels, views = np.tile(np.arange(side**2), 2), []
    for angle in np.arange(angles) * np.pi / angles:
        place = np.round(np.cos(angle) * across + np.sin(angle) * down, 9)
        ray, share = np.divmod(place - place.min(), 1)
        rays = np.concatenate([ray, ray + 1]).astype(int)
        views.append(sparse.csr_array((np.concatenate([1 - share, share]), (rays, pixels))))
    return sparse.vstack(views, format="csr")


def pools(rng: np.random.Generator, m: int, n: int, tests: int) -> sparse.csr_array:
    """Each of n samples goes into `tests` of m pools."""
    rows = rng.random((n, m)).argpartition(tests, axis=1)[:, :tests].ravel()
    return sparse.csr_array((np.ones(n * tests), (rows, np.repeat(np.arange(n), tests))), (m, n))


def box_least_squares(A: sparse.csr_array, y: np.ndarray) -> np.ndarray:
    def misfit(x: np.ndarray) -> tuple[float, np.ndarray]:
        residual = A @ x - y
        return residual @ residual / 2, transposed @ residual

    transposed, start = A.T.tocsr(), np.full(A.shape[1], 0.5)
    options = {"maxiter": 5000, "ftol": 1e-14, "gtol": 1e-8}
    return optimize.minimize(misfit, start, jac=True, bounds=optimize.Bounds(0, 1), options=options).x


def highs(A: np.ndarray, y: np.ndarray, method: str) -> np.ndarray:
    return optimize.linprog(np.ones(A.shape[1]), A_eq=A, b_eq=y, bounds=(0, 1), method=method).x


def clarabel(A: np.ndarray, y: np.ndarray) -> np.ndarray:
    import clarabel

    (m, n), identity = A.shape, sparse.identity(A.shape[1])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    constraints = sparse.csc_matrix(sparse.vstack([sparse.csr_matrix(A), identity, -identity]))
    sides = np.concatenate([y, np.ones(n), np.zeros(n)])
    cones = [clarabel.ZeroConeT(m), clarabel.NonnegativeConeT(2 * n)]
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix((n, n)), np.ones(n), constraints, sides, cones, settings
    )
    return np.array(solver.solve().x)


def against_linear_programs(rng: np.random.Generator, trials: int = 5) -> None:
    solvers: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
        "auto": lambda A, y: bcs.solve(A, y).x,
        "HiGHS simplex": partial(highs, method="highs-ds"),
        "HiGHS interior point": partial(highs, method="highs-ipm"),
        "Clarabel": clarabel,
    }
    instances = [planted(rng, 1000, 550, 0.5) for _ in range(trials)]
    seconds = {}
    for name, solve in solvers.items():
        solve(*planted(rng, 100, 70, 0.5)[:2])
        runs = [timed(partial(solve, A, y)) for A, y, _ in instances]
        exact = sum(np.array_equal(np.rint(run[0]), x) for run, (*_, x) in zip(runs, instances, strict=True))
        seconds[name] = np.median([run[1] for run in runs])
        report(f"N = 1,000, alpha = 0.55: {name}", f"{1e3 * seconds[name]:.1f} ms, {exact} of {trials} exact")
    ours = seconds.pop("auto")
    report("N = 1,000: gain over the fastest LP solver", f"{min(seconds.values()) / ours:.0f}x", "100x")


def _megapixel(seed: int) -> None:
    rng = np.random.default_rng(seed)
    x = blobs(rng, 1024, 12)
    A = subsampled_hadamard(int(0.55 * x.size), x.size, rng)
    result, seconds = timed(partial(bcs.solve, A, A @ x))
    print(f"{np.count_nonzero(result.x != x)} wrong pixels, {result.status}, {seconds:.1f} s")


def megapixel(rng: np.random.Generator) -> None:
    run = python(f"from benchmarks.message_passing import _megapixel; _megapixel({rng.integers(2**31)})")
    report(
        "1024 x 1024 image, hadamard, alpha = 0.55",
        f"{run.output}, {run.megabytes:.0f} MB",
        "exact, under 30 s and 1 GB",
    )


def sparse_systems(rng: np.random.Generator) -> dict[str, Iterator[tuple[sparse.csr_array, np.ndarray]]]:
    """Each family runs from too few measurements for least squares to enough."""
    return {
        "Tomography, 32 x 32": ((projections(32, k), blobs(rng, 32, 2)) for k in 3 * [3, 4, 5, 6, 7]),
        "Tomography, 64 x 64": ((projections(64, k), blobs(rng, 64, 4)) for k in (5, 6, 7, 8, 9, 10)),
        "Pooling, N = 200": ((pools(rng, m, 200, 4), rng.random(200) < 0.1) for m in range(40, 90)),
        "Pooling, N = 2,000": (
            (pools(rng, m, 2000, 6), rng.random(2000) < 0.05) for m in range(250, 450, 20)
        ),
    }


def against_least_squares(rng: np.random.Generator) -> None:
    for family, systems in sparse_systems(rng).items():
        outcomes = []
        for A, x in systems:
            y = A @ x
            outcomes.append(
                [np.array_equal(np.rint(z), x) for z in (bcs.solve(A, y, "ep").x, box_least_squares(A, y))]
            )
        ours, theirs = np.transpose(outcomes)
        measured = (
            f"of {len(ours)}: ep {ours.sum()}, least squares {theirs.sum()}, it alone {sum(theirs & ~ours)}"
        )
        report(f"{family}: recovered", measured, "none by least squares alone")


def main() -> None:
    rng = fresh_rng()
    for measure in (megapixel, against_linear_programs, against_least_squares):
        measure(rng)


if __name__ == "__main__":
    main()
