"""Kinds of data on which a verdict can go wrong. Each family draws a `Case` from a generator."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, signal

Rng = np.random.Generator


class Case(NamedTuple):
    A: np.ndarray
    y: np.ndarray
    x: np.ndarray
    options: dict[str, Any] = {}  # noqa: RUF012


Family = Callable[[Rng], Case]
EXACT: dict[str, Family] = {}  # y = A x, as far as the numbers' storage goes
INEXACT: dict[str, Family] = {}  # y is noisy, or comes from another model
WELL_POSED: dict[str, Family] = {}  # the noise is not stated, and leaves no doubt about x


def member_of(group: dict[str, Family]) -> Callable[[Family], Family]:
    def register(family: Family) -> Family:
        group[family.__name__.replace("_", " ")] = family
        return family

    return register


def bits(rng: Rng, n: int, density: float | None = None) -> np.ndarray:
    return (rng.random(n) < (density or rng.uniform(0.05, 0.95))).astype(int)


def size(rng: Rng, least: float = 8, most: float = 150) -> int:
    return int(np.exp(rng.uniform(np.log(least), np.log(most))))


def wide(rng: Rng) -> tuple[int, int]:
    n = size(rng)
    return int(rng.integers(max(n // 8, 1), n + 1)), n


def gaussian(rng: Rng, m: int, n: int) -> np.ndarray:
    return rng.standard_normal((m, n))


def line_sums(side: int, directions: int) -> np.ndarray:
    down, across = np.indices((side, side)).reshape(2, -1)
    lines = [down, across, down + across, down - across + side][:directions]
    return np.vstack([np.eye(line.max() + 1)[line].T[line.min() :] for line in lines])


def blocks(rng: Rng, m: int, n: int) -> np.ndarray:
    columns = np.array_split(np.arange(n), rng.integers(2, 5))
    return linalg.block_diag(*(gaussian(rng, size(rng, 1, len(part) + 1), len(part)) for part in columns))


def meters(rng: Rng, m: int, n: int) -> np.ndarray:
    """Positive loads that share a daily rhythm."""
    rhythm = 1.2 + np.sin(np.arange(m) * 2 * np.pi / 48)[:, None]
    return rhythm * rng.gamma(6, 1 / 6, (m, n)) * rng.lognormal(0, 0.4, n)


MATRICES: dict[str, Callable[[Rng, int, int], np.ndarray]] = {
    "gaussian": gaussian,
    "low rank": lambda rng, m, n: gaussian(rng, m, m // 3 + 1) @ gaussian(rng, m // 3 + 1, n),
    "uneven columns": lambda rng, m, n: gaussian(rng, m, n) * 10 ** rng.uniform(-3, 0, n),
    "uneven rows": lambda rng, m, n: gaussian(rng, m, n) * 10 ** rng.uniform(-2, 2, (m, 1)),
    "uniform": lambda rng, m, n: rng.random((m, n)),
    "meters": meters,
    "0/1": lambda rng, m, n: (rng.random((m, n)) < rng.uniform(0.05, 0.6)) * 1.0,
    "integers": lambda rng, m, n: rng.integers(rng.choice([3, 10, 100]), size=(m, n)) * 1.0,
    "three values": lambda rng, m, n: rng.choice([0, 1, np.e], (m, n)),
    "sparse": lambda rng, m, n: gaussian(rng, m, n) * (rng.random((m, n)) < rng.uniform(0.05, 0.4)),
    "blocks": blocks,
    "hadamard": lambda rng, m, n: linalg.hadamard(1 << (max(m, n) - 1).bit_length(), float)[
        rng.permutation(max(m, n))[:m], :n
    ],
    "cosines": lambda rng, m, n: np.cos(
        np.pi * np.outer(rng.permutation(max(m, n))[:m], np.arange(n) + 0.5) / n
    ).round(15),
    "moments": lambda rng, m, n: np.linspace(-1, 1, n) ** np.arange(min(m, 12))[:, None],
    "blur": lambda rng, m, n: np.exp(
        -(np.subtract.outer(np.linspace(0, n, m), np.arange(n)) ** 2) / rng.uniform(2, 40)
    ),
    "line sums": lambda rng, m, n: line_sums(min(int(n**0.5) + 1, 10), rng.integers(2, 5)),
}
STORES: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda values: values,
    lambda values: values,
    lambda values: values.astype(np.float32),
    lambda values: np.vectorize(lambda value: float(f"{value:.7g}"))(values),
]


def measured(rng: Rng, A: np.ndarray, x: np.ndarray | None = None) -> Case:
    x = bits(rng, A.shape[1]) if x is None else x
    store = STORES[rng.integers(len(STORES))]
    return Case(store(A), store(A @ x), x)


def mixed(rng: Rng, A: np.ndarray) -> np.ndarray:
    return gaussian(rng, len(A), len(A)) @ A


for kind, draw in MATRICES.items():
    EXACT[kind] = lambda rng, draw=draw: measured(rng, draw(rng, *wide(rng)))
for kind in ("0/1", "integers", "sparse", "blocks", "hadamard", "cosines", "moments", "line sums"):
    EXACT[f"{kind}, mixed"] = lambda rng, kind=kind: measured(
        rng, mixed(rng, MATRICES[kind](rng, *wide(rng)))
    )


def cancelling(rng: Rng, least: int, most: int, evenly: bool) -> Case:
    """Some columns are made to cancel in such a way that flipping all their bits gives a second fit."""
    m, n = wide(rng)
    A, x = gaussian(rng, m, n), bits(rng, n)
    chosen = rng.permutation(n)[: rng.integers(least, most + 1)]
    signs = 1 - 2 * x[chosen]
    shares = signs / len(chosen) if evenly else signs * (chosen == chosen[0])
    A[:, chosen] -= np.outer(A[:, chosen] @ signs, shares)
    return measured(rng, A, x)


EXACT["up to 4 columns cancel"] = lambda rng: cancelling(rng, 1, 4, False)
EXACT["5 to 8 columns cancel"] = lambda rng: cancelling(rng, 5, 8, False)
EXACT["5 to 8 columns cancel evenly"] = lambda rng: cancelling(rng, 5, 8, True)
EXACT["many columns cancel"] = lambda rng: cancelling(rng, 9, 60, rng.random() < 0.5)


@member_of(EXACT)
def market_split_mixed(rng: Rng) -> Case:
    m = int(rng.integers(2, 6))
    return measured(rng, mixed(rng, rng.integers(50, size=(m, 10 * m))), bits(rng, 10 * m, 0.5))


@member_of(EXACT)
def floats_that_look_whole(rng: Rng) -> Case:
    kind, digits = [(np.float32, rng.uniform(6.5, 12)), (np.float64, rng.uniform(15, 25))][rng.integers(2)]
    m, n = size(rng, 1, 30), size(rng, 4, 24)
    A, x = np.rint(10**digits * rng.uniform(rng.choice([-1, 0.5]), 1, (m, n))).astype(kind), bits(rng, n)
    y = np.cumsum(A * x.astype(kind), axis=1)[:, -1]
    return Case(A, y, x) if rng.random() < 0.5 else Case(A.astype(float), y.astype(float), x)


@member_of(EXACT)
def long_whole_numbers(rng: Rng) -> Case:
    m, n, length = size(rng, 1, 4), size(rng, 4, 40), size(rng, 7, 30)
    common = int(rng.integers(2)) << 8 * length
    A = np.array([[common + int.from_bytes(rng.bytes(length)) for _ in range(n)] for _ in range(m)], object)
    x = bits(rng, n)
    return Case(A, A @ x.astype(object), x)


@member_of(EXACT)
def money(rng: Rng) -> Case:
    cents = rng.integers(100, 10 ** rng.integers(3, 8), (size(rng, 1, 3), size(rng, 5, 60)))
    x = bits(rng, cents.shape[1], 0.4)
    return Case(cents / 100, cents @ x / 100, x)


@member_of(INEXACT)
def short_decimals(rng: Rng) -> Case:
    A, places = (
        MATRICES[rng.choice(["gaussian", "uniform"])](rng, size(rng, 1, 40), size(rng, 6, 40)),
        size(rng, 1, 5),
    )
    x = bits(rng, A.shape[1])
    return Case(A.round(places), (A @ x).round(places), x)


@member_of(INEXACT)
def money_less_a_fee(rng: Rng) -> Case:
    cents = rng.integers(1000, 10 ** rng.integers(5, 8), (size(rng, 1, 4), size(rng, 4, 10)))
    x = bits(rng, cents.shape[1], 0.5)
    return Case(cents / 100, (cents @ x - rng.integers(1, 6)) / 100, x)


def noise_level(rng: Rng, A: np.ndarray) -> float:
    return 10 ** rng.uniform(-3, 0.3) * float(np.sqrt(np.mean(A**2)))


def any_shape(rng: Rng) -> tuple[int, int]:
    n = size(rng, 8, 100)
    return size(rng, 0.3 * n, 6 * n), n


def noisy(rng: Rng, kind: str) -> Case:
    A = MATRICES[kind](rng, *any_shape(rng))
    x, level = bits(rng, A.shape[1]), noise_level(rng, A)
    options = {"noise_std": level} if rng.random() < 0.5 else {}
    return Case(A, A @ x + level * rng.standard_normal(len(A)), x, options)


for kind in MATRICES:
    INEXACT[f"{kind}, noisy"] = lambda rng, kind=kind: noisy(rng, kind)


def others(rng: Rng, x: np.ndarray, values: list[float]) -> np.ndarray:
    """x with a few entries that are not bits."""
    return np.where(rng.permutation(len(x)) < rng.integers(1, 3), x * rng.choice(values), x)


def hits(rng: Rng, m: int) -> np.ndarray:
    return rng.permutation(m) < rng.integers(1, 4)


# What the instrument reads, given a generator, A, x, the true sums s and the size of an entry.
FAULTS: dict[str, Callable[..., np.ndarray]] = {
    "another unit": lambda rng, A, x, s, unit: s * rng.choice([1e-6, 1e-3, 0.01, 0.3048, 2.54, 60, 1e3]),
    "gain": lambda rng, A, x, s, unit: s * rng.uniform(0.85, 1.15),
    "offset": lambda rng, A, x, s, unit: s + unit * rng.uniform(-2, 2),
    "wrong sign": lambda rng, A, x, s, unit: -s,
    "curved response": lambda rng, A, x, s, unit: s - rng.uniform(0.02, 0.3) * s**2 / (np.abs(s).max() or 1),
    "saturation": lambda rng, A, x, s, unit: np.minimum(s, np.quantile(s, rng.uniform(0.5, 0.95))),
    "dead band": lambda rng, A, x, s, unit: s * (np.abs(s) > np.quantile(np.abs(s), 0.2)),
    "lost signs": lambda rng, A, x, s, unit: np.abs(s),
    "drift": lambda rng, A, x, s, unit: s + unit * rng.uniform(0.1, 2) * np.linspace(0, 1, len(s)),
    "hum": lambda rng, A, x, s, unit: (
        s + unit * rng.uniform(0.1, 1) * np.sin(np.arange(len(s)) * 2 * np.pi / 48)
    ),
    "slow noise": lambda rng, A, x, s, unit: (
        s + signal.lfilter([unit * rng.uniform(0.01, 0.2)], [1, -0.95], rng.standard_normal(len(s)))
    ),
    "sluggish sensor": lambda rng, A, x, s, unit: signal.lfilter([0.9], [1, -0.1], s),
    "wild readings": lambda rng, A, x, s, unit: s + hits(rng, len(s)) * unit * 10 ** rng.uniform(-1, 2),
    "dropouts read as 0": lambda rng, A, x, s, unit: s * ~hits(rng, len(s)),
    "heavy tails": lambda rng, A, x, s, unit: (
        s + unit * 10 ** rng.uniform(-2, 0) * rng.standard_t(1.5, len(s))
    ),
    "a few noisy rows": lambda rng, A, x, s, unit: (
        s + unit * rng.standard_normal(len(s)) * (np.arange(len(s)) < len(s) // 5)
    ),
    "rows out of step": lambda rng, A, x, s, unit: np.roll(s, 1),
    "two rows swapped": lambda rng, A, x, s, unit: s[[1, 0, *range(2, len(s))]],
    "an unlisted source": lambda rng, A, x, s, unit: s + rng.permuted(A, axis=1)[:, 0],
    "a source counted twice": lambda rng, A, x, s, unit: A @ others(rng, x, [2]),
    "a source partly on": lambda rng, A, x, s, unit: A @ others(rng, x, [0.6, 0.8, 1.3]),
    "uneven sources": lambda rng, A, x, s, unit: A @ (x * rng.normal(1, 0.08, len(x))),
    "errors in A": lambda rng, A, x, s, unit: (A * rng.normal(1, rng.uniform(0.01, 0.3), A.shape)) @ x,
    "levels -1 and 1": lambda rng, A, x, s, unit: A @ (2 * x - 1),
    "y rounded coarsely": lambda rng, A, x, s, unit: np.rint(s / unit * 3) * unit / 3,
}


def faulty(rng: Rng, fault: str) -> Case:
    A = MATRICES[rng.choice(["gaussian", "uniform", "meters", "sparse"])](rng, *any_shape(rng))
    x, unit = bits(rng, A.shape[1]), float(np.sqrt(np.mean(A**2)))
    level = unit * rng.choice([0, 0.003, 0.03, 0.2])
    y = FAULTS[fault](rng, A, x, A @ x, unit) + level * rng.standard_normal(len(A))
    return Case(A, y, x)


for fault in FAULTS:
    INEXACT[fault] = lambda rng, fault=fault: faulty(rng, fault)


@member_of(INEXACT)
def repeated_readings(rng: Rng) -> Case:
    A, y, x, _ = noisy(rng, "gaussian")
    copies = rng.integers(2, 8)
    return Case(np.repeat(A, copies, axis=0), np.repeat(y, copies), x)


@member_of(INEXACT)
def understated_noise(rng: Rng) -> Case:
    A, y, x, _ = noisy(rng, "gaussian")
    return Case(A, y, x, {"noise_std": float(np.std(y - A @ x)) * rng.uniform(0.6, 1)})


@member_of(INEXACT)
def blocks_mixed_and_noisy(rng: Rng) -> Case:
    A, y, x, _ = noisy(rng, "blocks")
    turn = np.linalg.qr(gaussian(rng, len(A), len(A)))[0]
    return Case(turn @ A, turn @ y, x)


def well_posed(rng: Rng, kind: str, alphas: tuple[float, float], noise: Callable[..., np.ndarray]) -> Case:
    """One flipped bit moves y by 25 to 500 standard deviations of the noise."""
    n = size(rng, 20, 300)
    A, x = MATRICES[kind](rng, int(n * rng.uniform(*alphas)), n), bits(rng, n)
    level = float(np.linalg.norm(A - A.mean(axis=1, keepdims=True), axis=0).min()) / size(rng, 25, 500)
    return Case(A, A @ x + level * noise(rng, A @ x), x)


def normal(rng: Rng, sums: np.ndarray) -> np.ndarray:
    return rng.standard_normal(len(sums))


NOISES: dict[str, Callable[[Rng, np.ndarray], np.ndarray]] = {
    "Laplace": lambda rng, sums: rng.laplace(0, 0.7, len(sums)),
    "uniform": lambda rng, sums: rng.uniform(-1.7, 1.7, len(sums)),
    "proportional": lambda rng, sums: normal(rng, sums) * sums / (np.sqrt(np.mean(sums**2)) or 1),
}
for kind in ("gaussian", "uniform", "0/1", "meters", "sparse"):
    WELL_POSED[f"{kind}, wide"] = lambda rng, kind=kind: well_posed(rng, kind, (0.75, 1), normal)
    WELL_POSED[f"{kind}, tall"] = lambda rng, kind=kind: well_posed(rng, kind, (1, 5), normal)
for name, noise in NOISES.items():
    WELL_POSED[f"{name} noise"] = lambda rng, noise=noise: well_posed(rng, "gaussian", (0.75, 3), noise)
