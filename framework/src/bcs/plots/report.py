"""One self-contained HTML page about a folder of results."""

import base64
import io
import json
from collections import Counter
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bcs.plots import draw
from bcs.plots.canvas import styled
from bcs.plots.panels import METRICS, Panel, Panels, half_point, pretty
from bcs.results.reading import summarise, tables
from bcs.results.store import Store

MOST_THRESHOLDS = 9  # in the table, for each panel


@styled
def page(folder: Path) -> str:
    data = Panels(summarise(folder))
    scored = data.summary.scored.any()
    metrics = ["mse"] * bool(scored) + ["recovery"] if scored or data.summary.exact.any() else ["seconds"]
    errors = Counter(error for table in tables(folder) for error in table["error"].drop_null().to_pylist())
    runs = Store(folder).manifest()["runs"]
    environment = jinja2.Environment(loader=jinja2.PackageLoader("bcs"), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html").render(
        name=folder.resolve().name,
        totals=data.summary[["rows", "errors", "seconds"]].sum(),
        pictures={METRICS[metric]: _png(draw.figure(data, metric)) for metric in metrics},
        solvers=[
            {"label": panel.label or "all", **panel.cells.sum(numeric_only=True)}
            for panel in _by_solver(data)
        ],
        thresholds=[row for panel in data.panels[: draw.MOST_PANELS] for row in _thresholds(data, panel)],
        errors=errors.most_common(20),
        runs=[(run, json.dumps(run.get("config") or run.get("grid"), indent=1)) for run in runs[-50:]],
    )


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=140)
    return base64.b64encode(buffer.getvalue()).decode()


def _by_solver(data: Panels) -> list[Panel]:
    return Panels(data.summary, "alpha").panels if data.x == "solver" else data.panels


def _thresholds(data: Panels, panel: Panel) -> list[dict[str, object]]:
    """Measured and predicted thresholds, at some values of the axis that is not alpha."""
    if "alpha" not in (data.x, data.y):
        return []
    other = data.x if data.y == "alpha" else data.y
    groups: list[tuple[dict[str, float], pd.DataFrame]] = [({}, panel.cells)]
    if other:
        groups = [({other: value}, cells) for value, cells in panel.cells.groupby(other, observed=True)]
    forecast = panel.forecast()
    rows: list[dict[str, object]] = []
    for k in np.unique(np.linspace(0, len(groups) - 1, MOST_THRESHOLDS).round().astype(int)):
        setting, cells = groups[k]
        predicted = panel.thresholds(None, other or "alpha", setting.values() or [0])
        rows.append(
            {
                "label": panel.label,
                "setting": ", ".join(f"{pretty(name)}={value:.3g}" for name, value in setting.items()),
                "measured": half_point(cells),
                "theory": forecast.theory.name if forecast and predicted else None,
                "predicted": predicted[0] if predicted else None,
            }
        )
    return rows
