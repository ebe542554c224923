"""Figures in the house style: empty axes, and phase diagrams and curves from a sweep's summary."""

from bcs.plots.canvas import grid, save, styled
from bcs.plots.draw import curves, heat_map, phase_diagrams
from bcs.plots.panels import Panels, label_apart, pretty

__all__ = [
    "Panels",
    "curves",
    "grid",
    "heat_map",
    "label_apart",
    "phase_diagrams",
    "pretty",
    "save",
    "styled",
]
