"""The priors that `density` and `default_model` are short for."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from bcs.core.components import adopt, with_short_form
from bcs.core.contract import Outcome, Prior, implements
from bcs.core.errors import InputError, require_range

if TYPE_CHECKING:
    from scipy.sparse import sparray

    from bcs.core.problem import Problem

CHANCES = 1 / (1 + np.exp(np.linspace(6, -6, 41)))  # that are tried for a default model's extreme values
TRUST = 4.0  # nats by which y must favour such chances over the default model's own values


@dataclass
class Bernoulli(Prior):
    """Independent bits, with no side information."""

    name = "bernoulli"
    pinned: ClassVar[tuple[str, ...]] = ("density",)
    density: float | None = 0.2

    def __post_init__(self) -> None:
        require_range("density", 0 if self.density is None else self.density, 0, 1)

    def table(self) -> list[Outcome]:
        if self.density is None:
            raise InputError(f"the prior {self.name} needs a density here")
        return [Outcome(0, self.density, 1 - self.density), Outcome(1, self.density, self.density)]

    def fitted(self, problem: "Problem") -> Prior:
        return replace(self, density=problem.likely_density) if self.density is None else self


@dataclass(eq=False)
class Guided(Prior):
    """Independent bits from `unguided`, with a guess at each. Once fitted, it has a probability for each."""

    name = "default_model"
    unguided: Prior
    guess: np.ndarray
    probabilities: np.ndarray | None = None

    def __post_init__(self) -> None:
        self.density, self.default_model = self.unguided.density, self.guess

    @property
    def law(self) -> Prior:
        return self.unguided

    def chances(self, n: int) -> np.ndarray:
        margin = 0.1 / (n + 1)
        return np.clip(self.guess if self.probabilities is None else self.probabilities, margin, 1 - margin)

    def fitted(self, problem: "Problem") -> Prior:
        """The law's table may say what each value of the guess is worth. If it does not, y says so."""
        if self.probabilities is not None:
            return self
        law = adopt(self.unguided.fitted(problem), Prior)
        if not law.is_independent:
            return GuidedLaw(law, self.guess, _calibrated(self.guess, problem))
        values, chances, _ = chances_by_default(law)
        nearest = np.abs(self.guess[:, None] - values).argmin(axis=1)
        is_listed = len(values) > 1 and np.allclose(values[nearest], self.guess, atol=1e-3)
        return Guided(law, self.guess, chances[nearest] if is_listed else _calibrated(self.guess, problem))


class GuidedLaw(Guided):
    """The same for correlated bits, to whose log odds those of the guess are added."""

    def log_probability(self, x: np.ndarray) -> np.ndarray:
        return self.unguided.log_probability(x) + super().log_probability(x)

    def posterior(self, r: np.ndarray, precision: np.ndarray | float) -> np.ndarray:
        return self.unguided.posterior(r + self.log_odds(len(r)) / (precision + 1e-12), precision + 1e-12)

    def qubo_terms(self, n: int) -> "np.ndarray | sparray":
        from scipy.sparse import diags_array

        terms = self.unguided.qubo_terms(n)
        return terms + (super().qubo_terms(n) if terms.ndim == 1 else diags_array(super().qubo_terms(n)))


def stated_prior(prior: object | None, density: float | None, default_model: np.ndarray | None) -> Prior:
    """One prior from all that is said of x."""
    law = Bernoulli(density) if prior is None else with_short_form(adopt(prior, Prior), "density", density)
    if default_model is None:
        return law
    if not (
        law.offers(Prior.log_probability) and law.offers(Prior.posterior) and law.offers(Prior.qubo_terms)
    ):
        raise InputError(f"the prior {law.name} lacks the methods that would add a default model to it")
    return (Guided if law.is_independent else GuidedLaw)(law, default_model)


def has_side_information(prior: Prior) -> bool:
    """Whether its table has a default model that says anything but the density."""
    return implements(prior, Prior.table) and {row[1] for row in prior.table()} != {prior.density}


def chances_by_default(prior: Prior) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The default values that occur in a prior's table, the probability of a 1 at each, and their shares."""
    bits, defaults, shares = np.array([row for row in prior.table() if row[2] > 0], float).T
    values, kinds = np.unique(defaults, return_inverse=True)
    totals = np.bincount(kinds, shares)
    return values, np.bincount(kinds, shares * bits) / totals, totals


def _calibrated(guess: np.ndarray, problem: "Problem") -> np.ndarray:
    """The probabilities, on a straight line in the guess, under which y is likeliest if it is Gaussian.

    A guess of 0 and 1 that is mostly right then counts for what it is worth, and a useless one for nothing.
    """
    linear, sensing, n = problem.linearised, problem.sensing, problem.n
    place = (guess - guess.min()) / (np.ptp(guess) or 1)
    low, high = (grid.ravel() for grid in np.meshgrid(CHANCES, CHANCES))
    # The guess's own values come first. Few rows cannot show that a guess of 0 or 1 is never wrong.
    margin = 1 / (problem.m + 10)
    low, high = np.r_[max(guess.min(), margin), low], np.r_[min(guess.max(), 1 - margin), high]
    mean = low + (high - low) * place.mean()
    variance = mean * (1 - mean) - (high - low) ** 2 * place.var()

    # Rows with a common part agree along A 1, which is therefore weighed on its own.
    vectors = np.array([linear.y, sensing.row_sums, sensing.A @ place]) * sensing.row_weights
    vectors = np.clip(vectors, -1e50, 1e50)
    weights, common = np.array([np.ones_like(low), -low, low - high]), vectors[1] @ vectors[1]
    along = (vectors @ vectors[1] @ weights) ** 2 / (common or 1)
    across = np.maximum(np.sum(weights * (vectors @ vectors.T @ weights), axis=0) - along, 0)
    noise = min((linear.noise_std or 0) / (sensing.scale or 1) ** 0.5, 1e50) ** 2
    spread = variance * max(1 - common / (n * max(problem.m, 1)), 1e-3) + noise
    costs = along / (variance * (1 + common / n) + noise + common * (0.1 * mean * (1 - mean)) ** 2)
    if problem.noise_std is None and problem.is_linear:  # any further variance may be noise
        spread = np.maximum(spread, across / max(problem.m, 1))
    costs += across / spread + problem.m * np.log(spread)
    if problem.density is not None:
        costs += (mean - problem.density) ** 2 / (variance / n + (0.1 * mean * (1 - mean)) ** 2)
    costs[0] -= 2 * TRUST
    best = costs.argmin()
    return low[best] + (high[best] - low[best]) * place
