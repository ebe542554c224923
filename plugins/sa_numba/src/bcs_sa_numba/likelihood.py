"""The equations as the posterior sampler sees them, and what they say before any search."""

from dataclasses import dataclass

import numpy as np

import bcs

MOST_ENTRIES = 400_000  # of the rotated matrix, or that are not zero in one that is left as it is
MOST_WORK = 2e9  # multiplications in a rotation
NEGLIGIBLE = 1e-10  # an entry, in rows of unit norm
# Variances of the noise, in rows of unit norm.
SMALLEST_NOISE, LARGEST_NOISE = 1e-9, 1e24
SLIGHT_NOISE = 1e-3  # the prior is flat in the noise's deviation below this, and in its logarithm above
DENSITIES = 32  # on the forecast's grid


def can_rotate(sensing: bcs.Sensing) -> bool:
    rank = min(sensing.m, sensing.n)
    return rank * sensing.n <= MOST_ENTRIES and rank * sensing.m * sensing.n <= MOST_WORK


def is_sparse_enough(sensing: bcs.Sensing) -> bool:
    if sensing.entries is None or sensing.is_sparse:
        return sensing.entries is not None and sensing.entries.size <= MOST_ENTRIES
    sample = sensing.A[:: sensing.m // 32 + 1]
    return np.mean(np.abs(sample) > NEGLIGIBLE * sensing.scale**0.5) * sensing.A.size <= MOST_ENTRIES


class Equations:
    """B = U^T A / unit, for a U with orthonormal columns, which leaves white noise as it is.

    Where that is affordable, U makes the rows of B orthogonal. Otherwise it is the identity, and B is sparse.
    """

    def __init__(self, sensing: bcs.Sensing) -> None:
        self.unit = sensing.scale**0.5
        self.rotation: np.ndarray | None = None
        if can_rotate(sensing):
            self.rotation, values, right, _ = sensing.svd(unit_rows=False)
            self.B = np.ascontiguousarray(values[:, None] * right)
        else:
            from scipy import sparse

            kept = abs(sensing.A) > NEGLIGIBLE * self.unit
            self.B = sparse.csr_array(sparse.csr_array(kept).multiply(sensing.A)) / self.unit
        self.strengths = (self.B * self.B).sum(axis=1)  # the squared norm of each row
        self.sums = self.B.sum(axis=1)

    @classmethod
    def of(cls, sensing: bcs.Sensing) -> "Equations":
        return sensing.shared("rotated equations", lambda: cls(sensing))


@dataclass(frozen=True)
class Forecast:
    """The posterior of the density and the noise on a grid, if the entries of B x were Gaussian."""

    densities: np.ndarray
    noises: np.ndarray
    log_weights: np.ndarray  # by density and noise

    @property
    def log_evidence(self) -> float:
        return float(np.logaddexp.reduce(self.log_weights, axis=None))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        shares = np.exp(self.log_weights - self.log_weights.max()).ravel()
        picks = rng.choice(len(shares), count, p=shares / shares.sum())
        return self.densities[picks // len(self.noises)], self.noises[picks % len(self.noises)]


class Likelihood:
    """One right-hand side. A noise is a variance in the units of B, and `noises` spans those it may be."""

    def __init__(self, problem: bcs.Problem) -> None:
        self.equations = equations = Equations.of(problem.sensing)
        self.m, self.n = problem.m, problem.n
        most = LARGEST_NOISE**0.5 * equations.unit
        self.y = y = np.clip(problem.y, -most, most) / equations.unit
        # No x changes the part of y that lies outside the range of A, but it tells the noise.
        self.spare_misfit = 0.0
        if equations.rotation is not None:
            self.y = y @ equations.rotation
            self.spare_misfit = float(np.sum((y - equations.rotation @ self.y) ** 2))

        margin = 0.1 / (self.n + 1)
        self.density = None if problem.density is None else min(max(problem.density, margin), 1 - margin)
        # With a default model, each bit's log odds exceed those of the density by its field.
        self.chances, self.fields = None, np.zeros(self.n)
        if problem.default_model is not None:
            self.chances = np.asarray(problem.fitted_prior.chances(self.n))
            self.density, self.fields = 0.5, self.fields + problem.fitted_prior.log_odds(self.n)
        self.forecast = self._forecast(np.geomspace(SMALLEST_NOISE, 10 * (y @ y / self.m + 1), 64))
        if problem.noise_std:
            noise = max((min(problem.noise_std, most) / equations.unit) ** 2, SMALLEST_NOISE)
            stated = self._forecast(np.array([noise]))
            # A stated noise is set aside only if y plainly holds more.
            likeliest = self.noises[self.forecast.log_weights.max(axis=0).argmax()]
            if likeliest < noise or stated.log_evidence > self.forecast.log_evidence - 30:
                self.forecast = stated

    @property
    def noises(self) -> np.ndarray:
        return self.forecast.noises

    @property
    def is_noise_known(self) -> bool:
        return len(self.noises) == 1

    @property
    def is_surely_noisy(self) -> bool:
        """Whether the noise is known, or no point of the sphere through the box's corners reproduces y."""
        equations = self.equations
        if self.is_noise_known or equations.rotation is None:
            return self.is_noise_known
        radius = np.sum((self.y - equations.sums / 2) ** 2 / (equations.strengths + 1e-6))
        return bool(radius > 0.26 * self.n or self.spare_misfit > 1e3 * SMALLEST_NOISE * self.m)

    def residuals(self, states: np.ndarray) -> np.ndarray:
        return self.y[:, None] - self.equations.B @ states

    def log_density(self, squares: np.ndarray, variances: np.ndarray, noises: np.ndarray) -> np.ndarray:
        """Of residuals with these squares and variances, in columns, and of the logarithm of each noise."""
        return self._log_rest(noises) - 0.5 * (squares / variances + np.log(variances)).sum(axis=0)

    def log_weights(self, states: np.ndarray) -> np.ndarray:
        """What the vector in each column adds to the evidence, on the scale of the forecast."""
        noises, densities = self.noises[:, None], self.forecast.densities[:, None]
        misfits, ones = np.sum(self.residuals(states) ** 2, axis=0), states.sum(axis=0)
        fits = self._log_rest(noises) - 0.5 * (misfits / noises + len(self.y) * np.log(noises))
        priors = ones * np.log(densities) + (self.n - ones) * np.log1p(-densities)
        if self.chances is not None:
            priors = (self.fields @ states + np.log1p(-self.chances).sum())[None]
        return np.logaddexp.reduce(fits) + np.logaddexp.reduce(priors)

    def _log_rest(self, noises: np.ndarray) -> np.ndarray:
        """The terms that x does not change: the spare rows, and the noise's prior."""
        spare = self.spare_misfit / noises + (self.m - len(self.y)) * np.log(noises)
        return -0.5 * (spare + np.log1p(SLIGHT_NOISE / noises))

    def _forecast(self, noises: np.ndarray) -> Forecast:
        strengths, sums = self.equations.strengths, self.equations.sums
        if self.density is None:
            # Along B 1, each density stands for the whole of its cell.
            densities, blur = (np.arange(DENSITIES) + 0.5) / DENSITIES, sums**2 / (12 * DENSITIES**2)
        else:
            densities, blur = np.array([self.density]), 0
        squares = (self.y - densities[:, None] * sums) ** 2
        variances = (densities * (1 - densities))[:, None] * strengths + blur
        if self.chances is not None:
            squares = (self.y - self.equations.B @ self.chances)[None] ** 2
            variances = np.mean(self.chances * (1 - self.chances)) * strengths[None]
        log_weights = [
            self.log_density(square[:, None], variance[:, None] + noises, noises)
            for square, variance in zip(squares, variances, strict=True)
        ]
        return Forecast(densities, noises, np.array(log_weights))
