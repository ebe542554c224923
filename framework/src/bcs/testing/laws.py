"""Checks for priors and channels: what one draws must agree with the probabilities that it states."""

import contextlib
import math

import numpy as np

from bcs.core.components import is_a, options, with_options
from bcs.core.contract import Channel, Prior, implements
from bcs.core.errors import InputError
from bcs.core.problem import Problem
from bcs.core.vectors import all_vectors
from bcs.testing.support import REPEAT, Check, Skip, case, planted, require, unchanged
from bcs.verdict.likelihood import ChannelFit

BITS, DRAWS = 9, 2000


def true_table(prior: Prior) -> None:
    if not implements(prior, Prior.table) and not prior.is_independent:
        raise Skip("it has no table")
    values, defaults, chances = np.array(prior.table(), dtype=float).T
    require(np.isin(values, (0, 1)).all(), "true values must be 0 or 1")
    require(np.all((defaults >= 0) & (defaults <= 1)), "default values must lie in [0, 1]")
    require(np.all(chances >= 0) and math.isclose(chances.sum(), 1), "probabilities must sum to 1")
    require(
        math.isclose(values @ chances, prior.density or 0, abs_tol=1e-12), "the share of ones must be density"
    )


def _signals(prior: Prior, count: int = DRAWS) -> np.ndarray:
    rng = np.random.default_rng(0)
    signals = np.array([prior.draw(BITS, rng) for _ in range(count)], float)
    require(
        signals.shape == (count, BITS) and np.isin(signals, (0, 1)).all(), "draw(n, rng) must give n bits"
    )
    return signals


def true_law(prior: Prior) -> None:
    signals, vectors = _signals(prior), all_vectors(BITS)
    fitted = Problem(np.eye(BITS), signals[0], prior=prior).fitted_prior
    require(is_a(fitted, Prior), f"fitted must return a prior, not {fitted!r}")
    if prior.density is not None:
        require(
            abs(signals.mean() - prior.density) < 0.05, "the share of ones that it draws is not its density"
        )
    if prior.offers(Prior.posterior):
        chances = [prior.posterior(signals[0], precision) for precision in (1e4, np.full(BITS, 1e4))]
        require(
            np.allclose(chances, signals[0], atol=0.01),
            "its posterior must follow a signal that is plain to see",
        )
    if not prior.offers(Prior.log_probability):
        return
    logs = prior.log_probability(vectors)
    weights = np.exp(logs - np.logaddexp.reduce(logs))
    gap = np.abs(signals.T @ signals / DRAWS - vectors.T * weights @ vectors).max()
    require(gap < 0.06, f"draw and log_probability differ by {gap:.2f} on how often two bits are both 1")
    if prior.offers(Prior.qubo_terms):
        terms = prior.qubo_terms(BITS)
        energies = vectors @ terms if terms.ndim == 1 else np.vecdot(vectors @ terms, vectors)
        require(np.ptp(energies + logs) < 1e-6, "qubo_terms must give -log_probability, up to a constant")


def prior_at_edges(prior: Prior) -> None:
    if "density" not in options(prior):
        raise Skip("its density is not an option")
    for density in (0.0, 0.7, 1.0):
        with case(f"density {density:g}"), contextlib.suppress(InputError, Skip):
            _signals(changed := with_options(prior, density=density), 3)
            true_table(changed)


def prior_repeats(prior: Prior) -> None:
    require(
        np.array_equal(_signals(prior, 9), _signals(prior, 9)), "one seed gave two signals; draw from rng"
    )
    require(not implements(prior, Prior.table) or np.array_equal(prior.table(), prior.table()), REPEAT)


def _readings(channel: Channel, sums: np.ndarray) -> np.ndarray:
    with unchanged(sums=sums):
        y = np.asarray(channel.draw(sums, np.random.default_rng(1)), float)
    require(y.shape == sums.shape and np.isfinite(y).all(), "draw must give a finite reading for each sum")
    require(not channel.declines(y), f"it declines its own readings: {channel.declines(y)}")
    return y


def true_likelihood(channel: Channel) -> None:
    """The sums behind its readings scatter as its own posterior says, and as that of its likelihood does."""
    for centre in (0.0, 2.0):
        mean, variance = np.full(5 * DRAWS, centre), np.full(5 * DRAWS, 0.5)
        sums = np.random.default_rng(0).normal(mean, variance**0.5)
        y = _readings(channel, sums)
        with unchanged(y=y, mean=mean, variance=variance):
            own, implied = channel.posterior(y, mean, variance), Channel.posterior(channel, y, mean, variance)
        for name, (after, spread) in {"log_likelihood": implied, "posterior": own}.items():
            errors = sums - after
            gaps = errors.mean(), np.mean(errors**2 - spread), np.mean(errors * (after - centre))
            require(
                np.abs(gaps).max() < 0.03, f"{name} does not match what draw gives for sums near {centre:g}"
            )


def channel_at_edges(channel: Channel) -> None:
    for name, sums in {"M = 0": np.zeros(0), "A = 0": np.zeros(3), "large sums": np.array([1e3, 50])}.items():
        with case(name):
            logs = channel.log_likelihood(_readings(channel, np.array([sums, sums])), sums)
            require(
                logs.shape == (2, len(sums)), "log_likelihood must broadcast, with the rows on the last axis"
            )
            require(np.isfinite(logs).all(), "a reading that it drew must have a finite log_likelihood")


def plausible_readings(channel: Channel) -> None:
    problem, x = planted(m=200)
    read = Problem(np.abs(problem.A), _readings(channel, np.abs(problem.A) @ x), channel=channel)
    require(ChannelFit(read, x).holds, "the verdict finds its readings implausible for the true signal")


def channel_repeats(channel: Channel) -> None:
    first, second = (_readings(channel, np.linspace(0, 1, 200)) for _ in range(2))
    require(np.array_equal(first, second), "one seed gave two sets of readings; draw all randomness from rng")


CHECKS: dict[str, dict[str, Check]] = {
    "prior": {
        "true table": true_table,
        "true law": true_law,
        "edge sizes": prior_at_edges,
        "seeds": prior_repeats,
    },
    "channel": {
        "true likelihood": true_likelihood,
        "true measurements": plausible_readings,
        "edge sizes": channel_at_edges,
        "seeds": channel_repeats,
    },
}
