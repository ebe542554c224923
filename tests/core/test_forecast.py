"""Theories under noise, and on problems that they do not describe."""

from types import SimpleNamespace

import numpy as np
import pytest

import bcs
from bcs.core.components import adopt
from bcs.core.forecast import Forecast
from bcs.plots import draw
from bcs.plots.panels import Panels
from bcs.results.reading import summarise
from bcs.sweep import workers
from bcs_replica.state_evolution import Bits, mmse

PRIOR = bcs.get_prior("bernoulli", density=0.2)


@pytest.fixture(autouse=True)
def _no_worker_processes(monkeypatch):
    monkeypatch.setattr(workers, "Processes", lambda count: workers.InProcess())


@pytest.mark.parametrize("density", [0.01, 0.2, 0.5])
@pytest.mark.parametrize("noise_std", [1e-200, 1e-3, 0.05, 0.1, 0.3, 10])
def test_amp_gives_the_limit_of_state_evolution(density, noise_std):
    prior = bcs.get_prior("bernoulli", density=density)
    for alpha in (0, 0.1, 0.3, 0.45, 0.55, 1):
        mse = density * (1 - density)
        for _ in range(300):
            mse = mmse(alpha / (noise_std**2 + mse + 1e-30), Bits.of(prior))
        assert bcs.get_theory("amp").mse(prior, alpha, noise_std) == pytest.approx(mse, rel=1e-5, abs=1e-12)


def test_ep_meets_the_noisy_prediction(planted):
    A, y, x = planted(2000, 1200, 0.2, noise_std=0.3)
    error = np.mean((bcs.solve(A, y, "ep", density=0.2, noise_std=0.3).estimate - x) ** 2)
    assert error == pytest.approx(bcs.get_theory("amp").mse(PRIOR, 0.6, 0.3), rel=0.15)


def test_the_command_prints_the_noisy_mse_and_no_threshold(call):
    *_, threshold, mse = call("theory theory=amp problem.alpha=0.6 problem.noise_std=0.3").split()
    assert (threshold, float(mse)) == ("-", pytest.approx(bcs.get_theory("amp").mse(PRIOR, 0.6, 0.3), 1e-5))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("theory theory=amp problem.noise_std=0.3", "no threshold"),
        ("theory theory=l1 problem.alpha=0.5 problem.noise_std=0.3", "exact data"),
        ("sweep theory=mem problem.noise_std=0,0.3", "exact data"),
        ("theory theory=amp problem=bernoulli01", "problem=gaussian"),
        ("sweep theory=box_l1 problem=hadamard", "problem=gaussian"),
    ],
)
def test_what_a_theory_does_not_cover_is_refused(call, line, words):
    assert words in call(line, 2)


def test_a_theory_that_knows_no_noise_works_without_it():
    theory = adopt(SimpleNamespace(name="plain", mse=lambda prior, alpha: 0.25), bcs.Theory)
    assert Forecast(theory, "hadamard", PRIOR, bcs.GaussianNoise()).mse(0.5) == 0.25
    with pytest.raises(bcs.InputError, match="exact data"):
        Forecast(theory, "gaussian", PRIOR, bcs.GaussianNoise(0.1)).mse(0.5)


def test_rows_and_curves_are_for_the_noise(call):
    call(
        "sweep theory=amp solver=ep problem.n=20 problem.alpha=0.3,0.9 problem.noise_std=0.3 out=s --no-plot"
    )
    expected = bcs.get_theory("amp").mse(PRIOR, 0.9, 0.3)
    assert bcs.load("s").mse.iloc[-1] == pytest.approx(expected)
    lines = draw.figure(Panels(summarise("s")), theory="amp").axes[0].lines
    assert [line.get_ydata()[-1] for line in lines if line.get_linestyle() == "--"] == [expected]
    assert "exact data" in call("plot s --theory box_l1", 2)
    assert "no threshold" in call("plot s --theory amp --metric recovery", 2)
