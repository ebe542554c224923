"""Which rows the words of a sweep ask for."""

import pytest

import bcs
from bcs.app.sweeps import compose
from bcs.sweep import engine, workers


@pytest.fixture(autouse=True)
def _no_worker_processes(monkeypatch):
    monkeypatch.setattr(workers, "Processes", lambda count: workers.InProcess())


def test_resuming_goes_by_content(call, monkeypatch):
    monkeypatch.setattr(engine, "seconds_per_solve", lambda grid: 1)
    grid = "sweep --no-plot solver=ep problem.n=20 out=r problem.alpha="
    assert "6 solved" in call(grid + "0.1:0.5:3 trials=2")
    assert "9 solves, of which 6 are stored" in call(grid + "0.1:0.5:3 trials=3 --dry-run")
    assert "6 reused" in call(grid + "range(0.1,0.55,0.1) trials=3")
    assert "0 reused" in call(grid + "0.1:0.5:3 problem.noise_std=0.1")
    assert len(bcs.load("r")) == 18


def test_options_apply_to_the_solvers_that_have_them():
    words = "solver=sa_numba,ep selector=fixed,bayes solver.reads=1,2 selector.value=0,1,2"
    assert compose(words.split()).solves == 9


def test_unpaired_lambdas_get_fresh_instances_and_links_follow_their_axis(call):
    grid = "sweep --no-plot solver=sa_numba selector=fixed selector.value=0,1 problem.n=10"
    call(grid + " paired=false prior.density=${problem.alpha} problem.alpha=0.5,0.7 out=r")
    rows = bcs.load("r")
    assert rows.scale.nunique() == 4
    assert rows.density.equals(rows.alpha)


@pytest.mark.parametrize(("seconds", "expected"), [(1.0, 50), (0.0, 0)])
def test_the_estimate_takes_a_search_that_was_cut_short_to_use_all_its_time(monkeypatch, seconds, expected):
    monkeypatch.setattr(engine.trial, "rows", lambda cell, trials: iter([{"seconds": seconds}]))
    assert engine.seconds_per_solve(compose(["time_limit=50"]), 0) == pytest.approx(expected, abs=1e-3)
