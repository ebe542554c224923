"""Checks for selectors, priors, theories and sources of problems."""

import contextlib
import dataclasses
import math
from typing import Any

import numpy as np

from bcs.builtin.priors import Bernoulli, Deviation
from bcs.core.errors import InputError
from bcs.core.problem import Instance
from bcs.core.qubo import Qubo
from bcs.testing.support import Check, N, Skip, case, edges, planted, require, unchanged

REPEAT = "two identical calls gave different results"


def selects_for_recovery(selector: Any) -> None:
    problem, x = planted()
    lam = selector.select(problem)
    states = np.arange(2**N)[:, None] >> np.arange(N) & 1
    ground = states[Qubo.of(problem, lam).energies(states).argmin()]
    require(np.array_equal(ground, x), f"lambda = {lam:.3g} moves an easy problem's minimum off its signal")


def selects_at_edges(selector: Any) -> None:
    for name, (problem, _) in edges().items():
        with case(name):
            require(math.isfinite(selector.select(problem)), "lambda must be finite")


def selects_without_writing(selector: Any) -> None:
    problem = planted()[0]
    with unchanged(A=problem.A, y=problem.y):
        selector.select(problem)


def selects_repeatably(selector: Any) -> None:
    require(selector.select(planted()[0]) == selector.select(planted()[0]), REPEAT)


def true_table(prior: Any) -> None:
    values, defaults, chances = np.array(prior.table(), dtype=float).T
    require(np.isin(values, (0, 1)).all(), "true values must be 0 or 1")
    require(np.all((defaults >= 0) & (defaults <= 1)), "default values must lie in [0, 1]")
    require(np.all(chances >= 0) and math.isclose(chances.sum(), 1), "probabilities must sum to 1")
    require(math.isclose(values @ chances, prior.density, abs_tol=1e-12), "the share of ones must be density")


def tables_at_edges(prior: Any) -> None:
    if "density" not in (field.name for field in dataclasses.fields(prior)):
        raise Skip("its density is not an option")
    for density in (0.0, 0.7, 1.0):
        with case(f"density {density:g}"), contextlib.suppress(InputError):
            true_table(dataclasses.replace(prior, density=density))


def tables_repeatably(prior: Any) -> None:
    require(np.array_equal(prior.table(), prior.table()), REPEAT)


def _predict(theory: Any, prior: Any) -> list[float]:
    """The threshold, and the errors at both ends if it has them. It may refuse a prior with InputError."""
    with case(repr(prior)), contextlib.suppress(InputError):
        errors = [theory.mse(prior, alpha) for alpha in (0.01, 1.0)] if hasattr(theory, "mse") else []
        values = [theory.critical_alpha(prior), *errors]
        require(all(0 <= value <= 1 for value in values), f"predictions must lie in [0, 1], not {values}")
        return values
    return []


def predicts_recovery(theory: Any) -> None:
    values = _predict(theory, Bernoulli(0.2)) or _predict(theory, Deviation(0.2))
    if not values:
        raise Skip("it declines the built-in priors")
    require(0 < values[0] < 1, f"the threshold at density 0.2 must be between 0 and 1, not {values[0]}")
    require(len(values) == 1 or values[2] < values[1], "the error must fall as measurements are added")


def predicts_at_edges(theory: Any) -> None:
    for prior in (Bernoulli(0.0), Bernoulli(1.0), Deviation(0.5)):
        _predict(theory, prior)


def predicts_without_writing(theory: Any) -> None:
    prior = Deviation()
    _predict(theory, prior)
    require(prior == Deviation(), "it changed the prior")


def predicts_repeatably(theory: Any) -> None:
    require(_predict(theory, Bernoulli()) == _predict(theory, Bernoulli()), REPEAT)


def _generate(source: Any, prior: Any) -> Instance:
    instance = source.generate(prior, np.random.default_rng(0))
    problem, signal = instance.problem, instance.signal
    require(problem.y.shape == (problem.m,), "y must have a value for each row of A")
    if signal is not None:
        require(signal.shape == (problem.n,) and np.isin(signal, (0, 1)).all(), "the signal must be n bits")
        misfit = np.abs(problem.A @ signal - problem.y)
        allowed = 8 * (problem.rounding + (problem.noise_std or 0))
        require(problem.noise_std is None or np.all(misfit <= allowed), "y is not A times the signal")
    return instance


def true_measurements(source: Any) -> None:
    _generate(source, Bernoulli())


def generates_at_edges(source: Any) -> None:
    for density in (0.0, 1.0):
        with case(f"density {density:g}"):
            _generate(source, Bernoulli(density))


def generates_without_writing(source: Any) -> None:
    prior = Deviation()
    _generate(source, prior)
    require(prior == Deviation(), "it changed the prior")


def generates_repeatably(source: Any) -> None:
    first, second = (_generate(source, Bernoulli()).problem.y for _ in range(2))
    require(np.array_equal(first, second), "one seed gave two problems; draw all randomness from rng")


CHECKS: dict[str, dict[str, Check]] = {
    "selector": {
        "easy recovery": selects_for_recovery,
        "edge sizes": selects_at_edges,
        "untouched inputs": selects_without_writing,
        "seeds": selects_repeatably,
    },
    "prior": {"true table": true_table, "edge sizes": tables_at_edges, "seeds": tables_repeatably},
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
