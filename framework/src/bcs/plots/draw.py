"""Phase diagrams and curves."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bcs.core.errors import InputError
from bcs.core.forecast import Forecast
from bcs.plots.canvas import grid, styled, wrapped
from bcs.plots.panels import METRICS, Panel, Panels, measure, pretty

MOST_PANELS = 24
MOST_MSE = 0.5  # the top of the colour scale, as in the papers


@styled
def figure(
    data: Panels, metric: str | None = None, theory: str | None = None, columns: int | None = None
) -> Figure:
    """A phase diagram for each panel if there are two axes, and else a curve for each."""
    if metric is None and all(panel.cells.scored.any() for panel in data.panels):
        metric = "mse"
    recovers = any(panel.cells.exact.any() or panel.is_theory for panel in data.panels)
    metric = metric or ("recovery" if recovers else "seconds")
    panels = data.panels[:MOST_PANELS]
    if len(panels) < len(data.panels):
        logging.getLogger("bcs").warning(
            "drawing %d of %d panels; choose with bcs plot --where", len(panels), len(data.panels)
        )
    forecasts = [forecast for panel in panels if theory and (forecast := panel.forecast(theory))]
    is_curve = data.y is None and metric == "mse"
    if forecasts and not any(not each.objection and (is_curve or each.is_exact) for each in forecasts):
        raise InputError(
            forecasts[0].objection
            or f"under noise the theory {theory} has no threshold. For its curve of mse, pass -x alpha"
        )
    if data.y is None:
        drawn, (axes,) = grid(1, 1, 5.4, 3.6 + 0.16 * len(panels))
        curves(axes, data, panels, metric, theory)
        if any(panel.label for panel in panels):
            drawn.legend(loc="outside lower center", frameon=False)
        return drawn
    return phase_diagrams(panels, data.x, data.y, metric, theory, columns)


@styled
def phase_diagrams(
    panels: Sequence[Panel], x: str, y: str, metric: str, theory: str | None, columns: int | None
) -> Figure:
    drawn, all_axes = grid(
        len(panels), columns or (2 if len(panels) == 4 else min(len(panels), 3 + (len(panels) > 9)))
    )
    values = [measure(panel.cells, metric)[0] for panel in panels]
    finite = np.concatenate([each[np.isfinite(each)] for each in values])
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    scale = Normalize(
        *{"mse": (0, min(high, MOST_MSE) or MOST_MSE), "recovery": (0, 1)}.get(metric, (low, high))
    )
    boundaries, colours = {}, "viridis" if metric == "recovery" else "viridis_r"
    for axes, panel, value in zip(all_axes, panels, values, strict=True):
        mesh = heat_map(axes, panel.cells[x], panel.cells[y], value, scale, colours)
        axes.set(xlabel=pretty(x), ylabel=pretty(y), title=wrapped(panel.label))
        if y == "alpha" and (forecast := panel.forecast(theory)):
            across = np.linspace(min(panel.cells[x]), max(panel.cells[x]), 100)
            if critical := panel.thresholds(theory, x, across):
                (boundaries[forecast.theory.name],) = axes.plot(across, critical, "r--", linewidth=1.2)
    capped = metric == "mse" and high > MOST_MSE
    drawn.colorbar(mesh, ax=all_axes, label=METRICS[metric], extend="max" if capped else "neither", aspect=30)
    if boundaries:
        names = f"threshold for large N: {', '.join(boundaries)}"
        drawn.legend(list(boundaries.values())[:1], [names], loc="outside lower center", frameon=False)
    return drawn


def heat_map(
    axes: Axes, x: ArrayLike, y: ArrayLike, values: ArrayLike, scale: Normalize, cmap: str
) -> QuadMesh:
    (across, column), (up, row) = (np.unique(np.asarray(each, float), return_inverse=True) for each in (x, y))
    image = np.full((len(up), len(across)), np.nan)
    image[row, column] = values
    axes.set(facecolor="0.85", xlim=_edges(across)[[0, -1]], ylim=_edges(up)[[0, -1]])
    return axes.pcolormesh(_edges(across), _edges(up), image, norm=scale, cmap=cmap, rasterized=True)


def _edges(centres: np.ndarray) -> np.ndarray:
    gaps = np.diff(centres) if len(centres) > 1 else np.array([0.02])
    return np.append(centres - np.append(gaps[0], gaps[: len(centres) - 1]) / 2, centres[-1] + gaps[-1] / 2)


def curves(axes: Axes, data: Panels, panels: Sequence[Panel], metric: str, theory: str | None = None) -> None:
    """Means with their 95% intervals; the matching theory is dashed."""
    for k, panel in enumerate(panels):
        cells, colour = panel.cells.sort_values(data.x), f"C{k % 10}"
        value, low, high = measure(cells, metric)
        label = wrapped(panel.label, 90)
        if not data.is_numeric(data.x):
            names, reach = cells[data.x].astype(str).tolist(), np.maximum([value - low, high - value], 0)
            axes.errorbar(names, value, reach, fmt="o", color=colour, capsize=3, label=label)
            axes.margins(x=0.3)
            continue
        across = cells[data.x].to_numpy(float)
        marker = "" if panel.is_theory and len(across) > 1 else "os^"[k // 10]
        axes.plot(across, value, marker=marker, markersize=3, color=colour, label=label)
        if not panel.is_theory:
            axes.fill_between(across, low, high, color=colour, alpha=0.2, linewidth=0)
            if data.x == "alpha" and (forecast := panel.forecast(theory)) and not forecast.objection:
                _prediction(axes, forecast, across, metric, colour)
    axes.set(xlabel=pretty(data.x), ylabel=METRICS[metric])
    axes.grid(alpha=0.3)


def _prediction(axes: Axes, forecast: Forecast, alphas: np.ndarray, metric: str, colour: str) -> None:
    label = f"dashed: theory {forecast.theory.name}"
    label = "" if label in axes.get_legend_handles_labels()[1] else label
    if metric == "mse" and forecast.has_mse:
        fine = np.linspace(alphas.min(), alphas.max(), 150 if forecast.is_exact else 60)
        errors = np.array([forecast.mse(alpha) for alpha in fine])
        axes.plot(fine, errors, label=label, color=colour, ls="--", lw=1)
    elif (critical := forecast.critical_alpha()) is not None:
        axes.axvline(critical, label=label, color=colour, ls="--", lw=1)


@styled
def predictions(lines: list[dict[str, object]], across: str) -> Figure:
    """The table of `bcs theory`: MSE where it has one, and else the threshold."""
    table = pd.DataFrame(lines)
    up = "mse" if "mse" in table and table.mse.notna().any() else "critical_alpha"
    others = [name for name in table if name not in (across, "mse", "critical_alpha")]
    groups = list(table.groupby(others, dropna=False, sort=False))[:MOST_PANELS]
    drawn, (axes,) = grid(1, 1, 5.4, 3.6 + 0.16 * len(groups))
    for values, part in groups:
        label = ", ".join(
            f"{name}={value}" for name, value in zip(others, values, strict=True) if pd.notna(value)
        )
        axes.plot(part[across], part[up].astype(float), label=label)
    axes.set(xlabel=across, ylabel=METRICS.get(up, "critical alpha"))
    axes.grid(alpha=0.3)
    drawn.legend(loc="outside lower center", frameon=False)
    return drawn
