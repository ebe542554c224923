"""Pictures and volumes beside total variation over the box, on shapes that are drawn afresh."""

import resource
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import fft, ndimage, sparse
from scipy.sparse.linalg import LinearOperator

import bcs
from bcs.builtin.hadamard import subsampled_hadamard
from benchmarks.harness import fresh_rng, report

SIDE = 128
DOWN, ACROSS = np.mgrid[:SIDE, :SIDE] / SIDE * 2 - 1


def blobs(rng: np.random.Generator, width: float) -> np.ndarray:
    return (ndimage.gaussian_filter(rng.standard_normal(DOWN.shape), width) > 0) & (
        np.hypot(DOWN, ACROSS) < 0.9
    )


def ellipses(rng: np.random.Generator) -> np.ndarray:
    """They overlap, which leaves thin slivers."""
    picture = np.zeros(DOWN.shape, bool)
    for _ in range(6):
        turned = (ACROSS + 1j * DOWN - complex(*rng.uniform(-0.5, 0.5, 2))) * np.exp(
            1j * rng.uniform(0, np.pi)
        )
        picture ^= np.hypot(turned.real / rng.uniform(0.1, 0.35), turned.imag / rng.uniform(0.1, 0.35)) < 1
    return picture


def boxes(rng: np.random.Generator) -> np.ndarray:
    picture = np.zeros(DOWN.shape, bool)
    for (top, left), (height, width) in zip(
        rng.integers(15, 80, (4, 2)), rng.integers(8, 35, (4, 2)), strict=True
    ):
        picture[top : top + height, left : left + width] = True
    return picture


def cosines(m: int, rng: np.random.Generator) -> LinearOperator:
    """Random rows of the cosine transform, with random signs."""
    signs, rows = rng.choice([-1.0, 1.0], SIDE**2), rng.permutation(SIDE**2)[:m]

    def backward(z: np.ndarray) -> np.ndarray:
        return signs * fft.idct(np.bincount(rows, z.ravel(), SIDE**2), norm="ortho")

    return LinearOperator(
        (m, SIDE**2), lambda x: fft.dct(signs * x.ravel(), norm="ortho")[rows], backward, dtype=float
    )


def views(count: int) -> sparse.csr_array:
    """Parallel rays, with each pixel shared between its two nearest."""
    parts = []
    for angle in np.arange(count) * np.pi / count + 0.1:
        place = (ACROSS * np.cos(angle) + DOWN * np.sin(angle) + 1.5).ravel() * SIDE / 2
        rays, shares = np.r_[place.astype(int), place.astype(int) + 1], np.r_[1 - place % 1, place % 1]
        parts.append(sparse.csr_array((shares, (rays, np.tile(np.arange(SIDE**2), 2)))))
    A = sparse.vstack(parts, format="csr")
    return A[np.diff(A.indptr) > 0]


def wrong(A: object, y: np.ndarray, picture: np.ndarray, **options: object) -> int:
    result = bcs.solve(A, y, shape=picture.shape, threads=1, **options)
    return int(np.count_nonzero(result.x != picture.ravel()))


total_variation = partial(wrong, solver="spatial", push=0, sample=False, iterations=2000)


def fewest(solve: Callable[..., int], picture: np.ndarray, rng: np.random.Generator) -> int:
    """By bisection to 6%, with a new A at each step."""
    outline = sum(np.count_nonzero(np.diff(picture, axis=axis)) for axis in (0, 1))
    low, high = 0.25 * outline, 2.0 * outline
    while high > 1.07 * low:
        A = cosines(m := int((low * high) ** 0.5), rng)
        low, high = (m, high) if solve(A, A @ picture.ravel(), picture) else (low, m)
    return int(high)


def compare(pictures: dict[str, np.ndarray], rng: np.random.Generator) -> None:
    A = views(12)
    for name, picture in pictures.items():
        ours, theirs = fewest(wrong, picture, rng), fewest(partial(total_variation, weight=0), picture, rng)
        report(
            f"Random cosines for exact {name}",
            f"{ours}; total variation {theirs}: {ours / theirs:.2f}",
            "0.33",
        )
        for noise, target in (0.5, "a third as many"), (2, "no more"):
            y = A @ picture.ravel() + noise * rng.standard_normal(A.shape[0])
            weights = noise**2 * np.geomspace(0.25, 8, 6)
            tuned = min(total_variation(A, y, picture, weight=weight, iterations=500) for weight in weights)
            report(
                f"Wrong pixels of {name}, 12 views, noise {noise}",
                f"{wrong(A, y, picture)}; tuned total variation {tuned}",
                target,
            )


def volumes(rng: np.random.Generator) -> None:
    for side in 64, 128:
        x = ndimage.gaussian_filter(rng.standard_normal((side,) * 3), 16) > 0
        A = subsampled_hadamard(x.size // 20, x.size, rng)
        start, errors = time.process_time(), wrong(A, A @ x.ravel(), x)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        report(
            f"A {side}^3 volume at alpha = 0.05",
            f"{errors} wrong in {time.process_time() - start:.1f} s; peak {peak:.0f} MB",
            "exact",
        )


def main() -> None:
    rng = fresh_rng()
    compare(
        {
            "broad blobs": blobs(rng, 9),
            "fine blobs": blobs(rng, 5),
            "ellipses": ellipses(rng),
            "boxes": boxes(rng),
        },
        rng,
    )
    volumes(rng)


if __name__ == "__main__":
    main()
