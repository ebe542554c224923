import html.parser

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bcs
from bcs.plots import draw
from bcs.plots.panels import Panels, half_point, measure
from bcs.results.reading import summarise
from bcs.results.store import Store
from bcs.sweep import workers

HOSTILE = "=<script>$\\x$</script>"


@pytest.fixture(autouse=True)
def _no_worker_processes(monkeypatch):
    monkeypatch.setattr(workers, "Processes", lambda count: workers.InProcess())


@pytest.fixture
def stored(tmp_path):
    """Two made-up solvers that recover above alpha = density + 0.15, and one error."""
    rows = [
        {"solver": solver, "problem": "gaussian", "prior": "bernoulli", "alpha": alpha, "density": density}
        | {
            "channel": "gaussian",
            "trial": trial,
            "exact": alpha > density + 0.15,
            "mse": (alpha < density + 0.15) * trial / 10,
            "seconds": 1.0,
        }
        for solver in ("ep", HOSTILE)
        for alpha in np.arange(1, 8) / 10
        for density in (0.1, 0.2, 0.4)
        for trial in range(4)
    ]
    rows.append(rows[0] | {"trial": 4, "error": "<img src=x>", "mse": None, "exact": None})
    store = Store(tmp_path / "r")
    store.record({"command": "sweep", "config": {"out": HOSTILE}, "versions": {}})
    for part in (slice(0, None, 2), slice(1, None, 2)):
        store.append([row | {"key": key} for key, row in enumerate(rows)][part])
    return store.folder


def test_a_phase_diagram_shows_the_means_and_the_theory(stored):
    figure = draw.figure(Panels(summarise(stored)))
    hostile, ep = figure.axes[:2]
    assert (hostile.get_title(), ep.get_xlabel(), ep.get_ylabel()) == (HOSTILE, "density", "alpha")
    means = bcs.load(stored).query("solver == 'ep'").pivot_table("mse", "alpha", "density")
    assert np.allclose(ep.collections[0].get_array(), means)
    assert ep.lines[0].get_ydata()[0] == pytest.approx(0.2384652, abs=1e-5)
    assert not hostile.lines


def test_intervals_and_thresholds(stored):
    (panel,) = Panels(summarise(stored), "alpha", where={"solver": "ep", "prior.density": "0.2"}).panels
    assert half_point(panel.cells) == pytest.approx(0.35)
    wilson = stats.binomtest(4, 4).proportion_ci(method="wilson")
    assert [each[-1] for each in measure(panel.cells, "recovery")] == pytest.approx([1, *wilson])
    high = stats.ttest_1samp(np.arange(4) / 10, 0).confidence_interval().high
    assert [each[0] for each in measure(panel.cells, "mse")] == pytest.approx([0.15, 0, high])


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("-o p.png --metric log_mse", b"\x89PNG"),
        ("-o p.svg -x alpha", b"<?xml"),
        ("-o p.pdf -x solver --metric recovery", b"%PDF"),
    ],
)
def test_each_format(call, stored, tmp_path, options, start):
    assert (tmp_path / call(f"plot r {options}").strip()).read_bytes().startswith(start)


def test_names_stay_text_in_the_report_and_the_csv(call, stored):
    call("report r")
    tags, texts = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, given: tags.append((tag, dict(given))),
        texts.append,
    )
    parser.feed((stored / "report.html").read_text(encoding="utf-8"))
    assert {HOSTILE, "<img src=x>", "0.350", "0.355"} <= {text.strip() for text in texts}
    assert [given["src"][:10] for tag, given in tags if tag in ("img", "script", "link")] == [
        "data:image"
    ] * 2
    call("export r")
    assert set(pd.read_csv(stored / "rows.csv").solver) == {"ep", "'" + HOSTILE}


def test_a_theory_is_swept_like_a_solver(call, tmp_path):
    call(
        "sweep theory=box_l1 solver=ep problem.n=20 problem.alpha=0.1,0.2 prior.density=0.1 "
        "trials=2 workers=1 out=r"
    )
    rows = bcs.load("r")
    assert rows.solver.value_counts().to_dict() == {"ep": 4, "theory:box_l1": 2}
    assert rows.mse.tolist()[-2:] == pytest.approx([0.0962511, 0.06361228], rel=1e-4)
    assert (tmp_path / "r/plot.png").exists()
