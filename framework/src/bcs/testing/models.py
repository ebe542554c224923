"""Checks for selectors, theories and sources of problems."""

import contextlib
import math

import numpy as np

from bcs.builtin.priors import Deviation
from bcs.core.contract import Prior, Selector, Source, Theory
from bcs.core.errors import InputError
from bcs.core.priors import Bernoulli
from bcs.core.problem import Instance
from bcs.core.qubo import Qubo
from bcs.testing.support import REPEAT, Check, N, Skip, case, edges, planted, require, unchanged


def selects_for_recovery(selector: Selector) -> None:
    problem, x = planted()
    lam = selector.select(problem)
    states = np.arange(2**N)[:, None] >> np.arange(N) & 1
    ground = states[Qubo.of(problem, lam).energies(states).argmin()]
    require(np.array_equal(ground, x), f"lambda = {lam:.3g} moves an easy problem's minimum off its signal")


def selects_at_edges(selector: Selector) -> None:
    for name, (problem, _) in edges().items():
        with case(name):
            require(math.isfinite(selector.select(problem)), "lambda must be finite")


def selects_without_writing(selector: Selector) -> None:
    problem = planted()[0]
    with unchanged(A=problem.A, y=problem.y):
        selector.select(problem)


def selects_repeatably(selector: Selector) -> None:
    require(selector.select(planted()[0]) == selector.select(planted()[0]), REPEAT)


def _predict(theory: Theory, prior: Prior) -> list[float]:
    """The threshold, and the errors at both ends if it has them. It may refuse a prior with InputError."""
    with case(repr(prior)), contextlib.suppress(InputError):
        errors = [mse for alpha in (0.01, 1.0) if (mse := theory.mse(prior, alpha)) is not None]
        values = [theory.critical_alpha(prior), *errors]
        require(all(0 <= value <= 1 for value in values), f"predictions must lie in [0, 1], not {values}")
        return values
    return []


def predicts_recovery(theory: Theory) -> None:
    values = _predict(theory, Bernoulli(0.2)) or _predict(theory, Deviation(0.2))
    if not values:
        raise Skip("it declines the built-in priors")
    require(0 < values[0] < 1, f"the threshold at density 0.2 must be between 0 and 1, not {values[0]}")
    require(len(values) == 1 or values[2] < values[1], "the error must fall as measurements are added")


def predicts_at_edges(theory: Theory) -> None:
    for prior in (Bernoulli(0.0), Bernoulli(1.0), Deviation(0.5)):
        _predict(theory, prior)


def predicts_without_writing(theory: Theory) -> None:
    prior = Deviation()
    _predict(theory, prior)
    require(prior == Deviation(), "it changed the prior")


def predicts_repeatably(theory: Theory) -> None:
    require(_predict(theory, Bernoulli()) == _predict(theory, Bernoulli()), REPEAT)


def _generate(source: Source, prior: Prior) -> Instance:
    instance = source.generate(prior, np.random.default_rng(0))
    problem, signal = instance.problem, instance.signal
    require(problem.y.shape == (problem.m,), "y must have a value for each row of A")
    if signal is not None:
        require(signal.shape == (problem.n,) and np.isin(signal, (0, 1)).all(), "the signal must be n bits")
        misfit = np.abs(problem.A @ signal - problem.y)
        allowed = 8 * (problem.rounding + (problem.noise_std or 0))
        require(problem.noise_std is None or np.all(misfit <= allowed), "y is not A times the signal")
    return instance


def true_measurements(source: Source) -> None:
    _generate(source, Bernoulli())


def generates_at_edges(source: Source) -> None:
    for density in (0.0, 1.0):
        with case(f"density {density:g}"):
            _generate(source, Bernoulli(density))


def generates_without_writing(source: Source) -> None:
    prior = Deviation()
    _generate(source, prior)
    require(prior == Deviation(), "it changed the prior")


def generates_repeatably(source: Source) -> None:
    first, second = (_generate(source, Bernoulli()).problem.y for _ in range(2))
    require(np.array_equal(first, second), "one seed gave two problems; draw all randomness from rng")


CHECKS: dict[str, dict[str, Check]] = {
    "selector": {
        "easy recovery": selects_for_recovery,
        "edge sizes": selects_at_edges,
        "untouched inputs": selects_without_writing,
        "seeds": selects_repeatably,
    },
    "theory": {
        "easy recovery": predicts_recovery,
        "edge sizes": predicts_at_edges,
        "untouched inputs": predicts_without_writing,
        "seeds": predicts_repeatably,
    },
    "problem": {
        "true measurements": true_measurements,
        "edge sizes": generates_at_edges,
        "untouched inputs": generates_without_writing,
        "seeds": generates_repeatably,
    },
}
