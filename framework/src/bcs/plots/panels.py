"""Arranges a summary of results: which settings are axes, and which make separate panels or curves."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from bcs.core.components import options
from bcs.core.errors import InputError
from bcs.core.forecast import Forecast
from bcs.registry import GROUPS, build, registry
from bcs.results.columns import THEORY, option_column
from bcs.results.reading import TOTALS

METRICS = {
    "mse": "mean squared error",
    "log_mse": "log10 of mean squared error",
    "recovery": "share recovered exactly",
    "seconds": "seconds per solve",
}
USUAL = {"selector": "bayes", "channel": "gaussian"}  # any other choice is always named
LOWEST_MSE = 1e-12
NAMES = ("n", "solver", "note", "selector", *GROUPS)  # the settings that order panels before all others


@dataclass
class Panel:
    label: str
    settings: dict[str, Any]
    cells: pd.DataFrame  # the axes, and the sums in TOTALS

    @property
    def is_theory(self) -> bool:
        return self.settings["solver"].startswith(THEORY)

    def forecast(self, theory: str | None = None) -> Forecast | None:
        """The named theory, or the solver's own; None if a plugin is gone.

        Where the noise is an axis, it is taken at its highest.
        """
        settings = dict(self.settings)
        if "noise_std" in self.cells:
            settings["noise_std"] = max(self.cells["noise_std"])
        if not theory:
            solver = registry().entries("solver").get(settings["solver"])
            theory = solver.build().theory if solver else settings["solver"].removeprefix(THEORY)
            if settings.get("problem") != "gaussian" or theory not in registry().entries("theory"):
                return None
        prior, channel = _component("prior", settings), _component("channel", settings)
        return prior and channel and Forecast(build("theory", theory), settings["problem"], prior, channel)

    def thresholds(self, theory: str | None, axis: str, values: Iterable[float]) -> list[float]:
        """What the theory predicts at these values of an axis, if it applies and has a threshold."""
        forecast = self.forecast(theory)
        if not forecast or forecast.objection or not forecast.is_exact:
            return []
        priors = (_component("prior", self.settings | {axis: value}) for value in values)
        return [forecast.theory.critical_alpha(prior) for prior in priors]


def _component(group: str, settings: dict[str, Any]) -> Any:
    if entry := registry().entries(group).get(settings.get(group, "")):
        columns = {option: option_column(group, option) for option in options(entry.cls)}
        values = {option: settings[name] for option, name in columns.items() if name in settings}
        return entry.build(**values)
    return None


class Panels:
    """With one axis, or none, `y` is None. `where` keeps the rows that have the given settings."""

    def __init__(
        self,
        summary: pd.DataFrame,
        x: str | None = None,
        y: str | None = None,
        where: dict[str, str] | None = None,
    ) -> None:
        self.summary = summary
        for name, value in (where or {}).items():
            self._keep(self._column(name), value)
        settings = [name for name in self.summary if name not in TOTALS]
        self.x, self.y = (self._column(x), y and self._column(y)) if x else self._axes(y and self._column(y))
        if self.x == self.y or (self.y and not (self.is_numeric(self.x) and self.is_numeric(self.y))):
            raise InputError("a phase diagram needs two different settings that are numbers")
        axes = [self.x, *([self.y] if self.y else [])]
        rest = [name for name in settings if name not in axes]
        rest.sort(key=lambda name: NAMES.index(name) if name in NAMES else len(NAMES))
        self.panels = []
        for values, cells in self.summary.groupby(rest, observed=True, dropna=False):
            chosen = {name: value for name, value in zip(rest, values, strict=True) if not pd.isna(value)}
            if len(cells := cells.dropna(subset=axes)):
                self.panels.append(Panel("", {"solver": "", **chosen}, cells[axes + TOTALS]))
        label_apart(self.panels)

    def is_numeric(self, name: str) -> bool:
        return self.summary[name].cat.categories.dtype.kind in "if"

    def _column(self, name: str) -> str:
        name = option_column(*name.split(".", 1)) if "." in name else name
        if name not in self.summary or name in TOTALS:
            valid = ", ".join(column for column in self.summary if column not in TOTALS)
            raise InputError(f"these results have no setting '{name}'. Choose from: {valid}")
        return name

    def _keep(self, name: str, value: str) -> None:
        present = self.summary[name].dropna().unique().tolist()
        matches = [each for each in present if value in (str(each), _text(each))]
        if not matches:
            raise InputError(
                f"no row has {name}={value}. Choose from: {', '.join(map(_text, sorted(present)[:30]))}"
            )
        self.summary = self.summary[self.summary[name].isin(matches)]

    def _axes(self, y: str | None) -> tuple[str, str | None]:
        """Alpha goes up and density across, as in the papers; after them, the settings with most values."""
        numbers = [name for name in self.summary.columns.drop(TOTALS) if self.is_numeric(name)]
        counts = self.summary.groupby("solver", observed=True)[numbers].nunique().max()
        numeric = sorted(
            counts[counts > 1].index,
            key=lambda name: (counts[name] < 3, name != "alpha", name != "density", -counts[name]),
        )
        numeric = [name for name in numeric if name != y]
        if y:
            return (numeric or ["density"])[0], y
        if len(numeric) > 1 and counts[numeric[1]] >= 3:
            return numeric[1], numeric[0]
        return (numeric or ["solver"])[0], None


def label_apart(panels: list[Panel]) -> None:
    """Name the solver, and whatever tells a panel from the others of that solver."""
    for panel in panels:
        own = panel.settings
        kin = [other.settings for other in panels if other.settings["solver"] == own["solver"]]
        parts = [own["solver"].replace(THEORY, "theory ")] if own["solver"] else []
        parts += [own["note"]] if "note" in own else []
        for name, value in own.items():
            if name in ("solver", "note"):
                continue
            peers = kin if name.startswith(("solver.", "theory.")) else [other.settings for other in panels]
            if name.endswith(".fingerprint"):
                peers = [other for other in kin if {**other, name: value} == own]
            differs = any(other.get(name, value) != value for other in peers)
            if differs or (value != USUAL.get(name, value) and f"{name}.value" not in own):
                parts.append(f"{pretty(name)}={_text(value)}")
        if own.get("prior") in ("deviation", "flipping"):
            parts.append("side information")
        panel.label = ", ".join(parts)


def _text(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def pretty(name: str) -> str:
    return "lambda" if name == "selector.value" else name.removeprefix("prior.").removeprefix("solver.")


def measure(cells: pd.DataFrame, metric: str) -> np.ndarray:
    """Three rows: each cell's value, and the ends of its 95% interval, which is Wilson's or Student's."""
    solved = (cells.rows - cells.errors).replace(0, np.nan).to_numpy()
    if metric == "seconds":
        return np.array([cells.seconds.to_numpy() / solved] * 3)
    if metric == "recovery":
        share, z = cells.exact.to_numpy() / solved, ndtri(0.975)
        centre, weight = share + z * z / (2 * solved), 1 + z * z / solved
        half = z * np.sqrt((share * (1 - share) + z * z / (4 * solved)) / solved)
        return np.array([share, (centre - half) / weight, (centre + half) / weight])
    count = cells.scored.replace(0, np.nan).to_numpy()
    mean, freedom = cells.mse.to_numpy() / count, np.maximum(count - 1, 1)
    variance = np.maximum(cells.mse_squared.to_numpy() / count - mean**2, 0)
    half = stdtrit(freedom, 0.975) * np.sqrt(variance / freedom)
    values = np.array([mean, np.maximum(mean - half, 0), mean + half])
    return values if metric == "mse" else np.log10(np.maximum(values, LOWEST_MSE))


def half_point(cells: pd.DataFrame) -> float | None:
    """The alpha at which a monotone fit to the recovery rate crosses one half, if it does."""
    from scipy.optimize import isotonic_regression

    cells = cells[cells.rows > cells.errors].sort_values("alpha")
    if len(cells) < 2:
        return None
    alphas, solved = cells.alpha.to_numpy(float), (cells.rows - cells.errors).to_numpy()
    rate = isotonic_regression(measure(cells, "recovery")[0], weights=solved).x
    above = int(np.searchsorted(rate, 0.5))
    if above in (0, len(rate)):
        return None
    return float(np.interp(0.5, rate[above - 1 : above + 1], alphas[above - 1 : above + 1]))
