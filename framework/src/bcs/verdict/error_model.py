"""The errors that y may hold, and the odds that they give a rival against x."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bcs.core.contract import Prior
from bcs.core.precision import sample_magnitudes
from bcs.core.sensing import Sensing
from bcs.verdict.fit import Fit, holding
from bcs.verdict.noise import noise_levels

NEGLIGIBLE = 1e-6  # odds
NEGLIGIBLE_IN_NOISE = 1e-4
CHOSEN = 5  # entries of no more sizes than this, such as 0.5 and 1, were not rounded


@dataclass
class ErrorModel:
    """x against every other vector. `errors` holds the deviation of each row of A x - y at the truth."""

    fit: Fit
    errors: np.ndarray
    negligible: float = NEGLIGIBLE
    is_noisy: bool = False  # whether a vector that does not reproduce y may still be the truth

    @classmethod
    def of(cls, fit: Fit) -> "ErrorModel | None":
        """None if nothing accounts for the residual."""
        problem = fit.problem
        if fit.may_fall_short or not (fit.holds or (problem.noise_std is None and not problem.is_exact)):
            return None
        if problem.noise_std or not fit.holds:
            return _in_noise(fit)
        if fit.misses == 0 and not problem.is_exact:
            return _for_matching_decimals(fit)
        return cls(fit, problem.error_scale)

    @property
    def chi2_gap(self) -> float:
        """By how much a rival's misfit must exceed that of x for its odds to be negligible."""
        return -2 * math.log(self.negligible)

    @cached_property
    def misfit(self) -> float:
        """The sum of the squared residuals of x, in units of the errors."""
        return float(np.sum((self.fit.residual / self.errors) ** 2))

    @cached_property
    def variance(self) -> float:
        """The errors' variance in a typical row, once the rows have unit norm."""
        problem, sensing = self.fit.problem, self.fit.problem.sensing
        errors = self.errors if self.is_noisy else np.maximum(problem.rounding, np.abs(self.fit.residual))
        if self.fit.misses == 0 and problem.step:  # sums on a grid coincide as if blurred by one step
            errors = np.full(problem.m, problem.step / math.sqrt(12)).clip(self.errors * self.is_noisy)
        scaled = (errors * sensing.row_weights)[sensing.row_norms > 0]
        return float(scaled @ scaled) / max(len(scaled), 1) + 1e-32

    def has_rival_among(self, vectors: np.ndarray) -> bool:
        """Whether these other vectors, together, are too likely to be set aside."""
        problem = self.fit.problem
        if not len(vectors):
            return False
        if not self.is_noisy:
            return bool(np.any(holding(problem, np.vstack([self.fit.x, vectors])) != self.fit.x))
        scores = ((problem.A @ vectors.T).T - problem.y) / self.errors
        return self._are_likely(np.vecdot(scores, scores) - self.misfit, prior_favour(self.fit, vectors))

    def has_rival_one_flip_away(self) -> bool:
        """The same for the vectors that are one bit away from x."""
        sensing, signs = self.fit.problem.sensing, 1 - 2 * self.fit.x
        unit = float(self.errors.max())
        weights = (unit / np.maximum(self.errors, 1e-100 * unit)) ** 2
        slopes = sensing.A.T @ (self.fit.residual * weights)
        favour = np.maximum(signs * _density_odds(self.fit), 0)
        if (problem := self.fit.problem).default_model is not None:
            favour = np.maximum(favour, signs * problem.fitted_prior.log_odds(problem.n))
        return self._are_likely((sensing.column_energies(weights) + 2 * signs * slopes) / unit / unit, favour)

    def _are_likely(self, extra_misfits: np.ndarray, favour: np.ndarray) -> bool:
        return bool(np.exp(np.clip(favour - extra_misfits / 2, -100, 0)).sum() > self.negligible)


def prior_favour(fit: Fit, rivals: np.ndarray) -> np.ndarray:
    """Nats for each rival. A prior counts where it speaks for a rival, and never where it speaks for x."""
    favour, prior = np.maximum((rivals.sum(axis=1) - fit.x.sum()) * _density_odds(fit), 0), fit.problem.prior
    if fit.problem.is_density_only or not prior.offers(Prior.log_probability):
        return favour
    logs = fit.problem.fitted_prior.log_probability(np.vstack([fit.x, rivals]))
    return np.maximum(favour, logs[1:] - logs[0])


def _density_odds(fit: Fit) -> float:
    problem = fit.problem
    ones = fit.x.sum() if problem.density is None else problem.n * problem.density
    return math.log((ones + 0.5) / (problem.n - ones + 0.5))


def _in_noise(fit: Fit) -> ErrorModel | None:
    problem, levels = fit.problem, noise_levels(fit)
    if levels is None:
        return None
    if not problem.noise_std:  # a level that is estimated has Student's tails
        gap = -2 * math.log(NEGLIGIBLE_IN_NOISE)
        levels = levels * math.sqrt(problem.m * math.expm1(gap / problem.m) / gap)
    return ErrorModel(fit, np.maximum(levels, problem.error_scale), NEGLIGIBLE_IN_NOISE, is_noisy=True)


def _for_matching_decimals(fit: Fit) -> ErrorModel:
    """Rounded readings may match by luck. Each row that matches makes it likelier that they are exact."""
    problem, step, ones = fit.problem, fit.problem.step or 0, fit.x.sum()
    terms = (max(ones, problem.n / 2) if ones > 1 else problem.n) + 2
    digit = last_digit(problem.sensing)
    errors = np.maximum(problem.rounding * math.sqrt(terms / (problem.n + 2)), digit * math.sqrt(terms / 12))
    # The errors' deviation in steps of the last digit. A single term is rounded just as its sum is.
    is_rounded = digit or not problem.sensing.precision.is_full
    spread = np.full(problem.m, math.sqrt((ones + 1) / 12)) if is_rounded else errors / step
    evidence = np.log(np.maximum(spread * math.sqrt(2 * math.pi), 1)).sum() if ones > 1 else 0
    if evidence > -math.log(NEGLIGIBLE) or errors.max(initial=0) < step / 4:
        return ErrorModel(fit, np.minimum(step / 8, problem.error_scale))
    negligible = min(NEGLIGIBLE_IN_NOISE * math.exp(evidence), 0.01)
    model = ErrorModel(fit, np.maximum(errors, step / 4), negligible, is_noisy=True)
    model.misfit = problem.m  # the evidence has already counted in how well x fits
    return model


def last_digit(sensing: Sensing) -> float:
    """The step to which A's entries may have been rounded, or 0 if they are whole or were chosen."""
    if not sensing.places or sensing.entries is None:
        return 0.0
    counts = np.unique(np.rint(sample_magnitudes(sensing.entries.ravel()) * 10.0**sensing.places)).astype(int)
    return 10.0**-sensing.places if len(counts) > CHOSEN and np.gcd.reduce(counts) == 1 else 0.0
