"""The prior of pictures: neighbouring bits tend to agree."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from bcs.core.contract import Prior
from bcs.core.errors import InputError, require_range
from bcs.core.priors import Bernoulli

if TYPE_CHECKING:
    from scipy.sparse import sparray

    from bcs.core.problem import Problem

STRONG = {1: 3.0, 2: 1.2, 3: 0.7}  # a coupling, by the number of axes, that makes broad regions
SEED = 0x15149  # not one that A is likely to have been drawn from, as its rows would then be the trials
DRAWING_SWEEPS, PASSES, TRIALS = 40, 6, 4


@dataclass
class Ising(Prior):
    """Neighbours on a line, in a picture or in a volume tend to agree."""

    name = "ising"
    density: float | None = 0.5
    coupling: float | None = None  # the nats that each unequal pair costs; learned if left out
    shape: list[int] | None = None  # by default a square, or a line if n is no square number

    def __post_init__(self) -> None:
        require_range("density", 0 if self.density is None else self.density, 0, 1)
        require_range("coupling", 0 if self.coupling is None else self.coupling, 0, 20)
        if self.shape is not None:
            sides = np.array(self.shape, object, ndmin=1)
            if not (sides.ndim == 1 and 1 <= sides.size <= 3 and all(map(_is_a_side, sides))):
                raise InputError(f"shape must be one, two or three positive whole numbers, not {self.shape}")
            self.shape = [int(side) for side in sides]

    def shape_of(self, n: int) -> tuple[int, ...]:
        shape = tuple(self.shape or ([math.isqrt(n)] * 2 if math.isqrt(n) ** 2 == n else [n]))
        if math.prod(shape) != n:
            raise InputError(f"x has {n:,} entries, and the shape {' x '.join(map(str, shape))} does not")
        return shape

    def _terms(self, n: int) -> tuple[tuple[int, ...], float, float]:
        """The shape, the coupling, and the field that gives about the density beside it."""
        shape = tuple(side for side in self.shape_of(n) if side > 1) or (1,)
        coupling = STRONG[len(shape)] if self.coupling is None else self.coupling
        pull = math.tanh(coupling / 2)
        return shape, coupling, float(self.log_odds(n)) * max(1 - 2 * len(shape) * pull / (1 + pull), 0)

    def draw(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Gibbs sweeps from independent bits, which stop while there are still many regions."""
        (shape, coupling, field), density = self._terms(n), float(self.chances(n))
        spins = np.where(rng.random(shape) < density, 1.0, -1.0)
        colours = sum(np.indices(shape, sparse=True)) % 2
        for turn in range(2 * DRAWING_SWEEPS):
            odds = (coupling * _neighbour_sums(spins) - rng.logistic(size=shape))[colours == turn % 2]
            # Left alone, the commoner value would take over.
            least = -field if density == 0.5 or not odds.size else np.quantile(odds, 1 - density)
            spins[colours == turn % 2] = np.where(odds > least, 1, -1)
        return (spins.ravel() + 1) / 2

    def log_probability(self, x: np.ndarray) -> np.ndarray:
        shape, coupling, field = self._terms(x.shape[-1])
        pictures, axes = x.reshape(*x.shape[:-1], *shape), tuple(range(-len(shape), 0))
        unequal = sum(np.count_nonzero(np.diff(pictures, axis=axis), axis=axes) for axis in axes)
        return field * x.sum(axis=-1) - coupling * unequal

    def posterior(self, r: np.ndarray, precision: np.ndarray | float) -> np.ndarray:
        """By belief propagation. Fields are halved log odds, and each axis has a message either way."""
        shape, coupling, field = self._terms(len(r))
        own = (((r - 0.5) * precision + field) / 2).clip(-30, 30).astype(np.float32).reshape(shape)
        messages, total, pull = (
            np.zeros((len(shape), 2, *shape), np.float32),
            own.copy(),
            math.tanh(coupling / 2),
        )
        for _ in range(PASSES):
            for axis, (forward, backward) in enumerate(messages):
                early, late = _pairs(axis)
                for sent, opposite, source, target in (
                    (forward, backward, early, late),
                    (backward, forward, late, early),
                ):
                    new = np.arctanh(
                        np.float32(min(pull, 0.999999)) * np.tanh(total[source] - opposite[source])
                    )
                    total[target] += new - sent[target]
                    sent[target] = new
        return 0.5 + 0.5 * np.tanh(total.ravel(), dtype=float)

    def qubo_terms(self, n: int) -> "sparray":
        from scipy import sparse

        shape, coupling, field = self._terms(n)
        places, each = np.arange(n).reshape(shape), sparse.eye_array(n, format="csr")
        steps = sparse.vstack(
            [
                each[places[early].ravel()] - each[places[late].ravel()]
                for early, late in map(_pairs, range(len(shape)))
            ]
        )
        return coupling * steps.T @ steps - field * each

    def fitted(self, problem: "Problem") -> Prior:
        """Independent bits, if y shows that neighbours do not agree."""
        shape, density = self._terms(problem.n)[0], problem.likely_density
        if self.coupling is not None:
            return replace(self, density=density)
        correlation, error = _correlation(problem.linearised, shape, density)
        if correlation < min(0.45 - 2.5 * error, 0.1 + 3 * error):  # not smooth, and about 0
            return Bernoulli(density)
        coupling = 2 * math.atanh(min(max(correlation + error, 0.1), 0.95))
        return replace(self, density=density, coupling=min(coupling, STRONG[len(shape)]))


def _is_a_side(side: object) -> bool:
    return isinstance(side, int | np.integer) and int(side) > 0


def _pairs(axis: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Indices of the first and the second of all neighbours along an axis."""
    before = (slice(None),) * axis
    return (*before, slice(-1)), (*before, slice(1, None))


def _neighbour_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros_like(values)
    for early, late in map(_pairs, range(values.ndim)):
        sums[early] += values[late]
        sums[late] += values[early]
    return sums


def _correlation(problem: "Problem", shape: tuple[int, ...], density: float) -> tuple[float, float]:
    """Of neighbours in x, and its standard error.

    Neighbours in A^T y agree more if those in x do. That is measured against made-up signals of both kinds.
    """
    sensing, rng = problem.sensing, np.random.default_rng(SEED)
    common = sensing.row_sums * sensing.row_weights

    def agreement(values: np.ndarray) -> float:
        return float(np.vdot(values, _neighbour_sums(values)))

    def seen(y: np.ndarray) -> np.ndarray:
        y = np.clip(y * sensing.row_weights, -1e50, 1e50)
        y = y - common * (common @ y) / (common @ common + 1e-12)
        return (sensing.A.T @ (y * sensing.row_weights)).reshape(shape)

    spread = math.sqrt(density * (1 - density) + 1 / problem.n)
    rough = [seen(sensing.A @ rng.normal(0, spread, problem.n)) for _ in range(TRIALS)]
    noise = rng.standard_normal(shape)
    smooth = _neighbour_sums(noise) + 2 * noise
    smooth *= spread / (smooth.std() or 1)
    base = np.mean(scores := [agreement(each) for each in rough])
    variance, alpha = float(np.mean(np.square(rough))), min(problem.alpha, 1)
    error = max(np.std(scores, ddof=1), 2 * math.sqrt(len(shape) * problem.n) * variance)
    # What the smooth signal adds: that under a random A, or plainly more.
    usual = alpha / (1 + alpha) * variance / spread**2 * agreement(smooth)
    gain = max(agreement(seen(sensing.A @ smooth.ravel())) - base - 3 * error, usual)
    if not gain > 0:
        return 0.0, math.inf
    unit = agreement(smooth) / (2 * len(shape) * problem.n * spread**2) / gain
    return float((agreement(seen(problem.y)) - base) * unit), float(1.1 * error * unit)
