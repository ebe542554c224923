"""The scalar problem that each unknown of a convex estimator solves in the large-system limit.

The unknown sees r = truth + sigma g for a normal g, and minimises stiffness (x - r)^2 / 2 plus its own term
of the objective. A channel maps sigma and the stiffness to E (x - truth)^2 / sigma^2 and E dx/dr.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr

import bcs
from bcs_replica.cones import normal_pdf
from bcs_replica.table import Table

Channel: TypeAlias = Callable[[float, float], tuple[float, float]]

NODES, WEIGHTS = np.polynomial.legendre.leggauss(8)
NODES, WEIGHTS = (NODES + 1) / 2, WEIGHTS / 2
# Edges of the quadrature's panels: some in g, and some in the field, about the bend where x leaves 0.
NORMAL_EDGES = np.array([-8.5, -5.5, -3.5, -1.75, 0, 1.75, 3.5, 5.5, 8.5])
BEND_EDGES = np.array([-24, -10, -3, 0, 3, 12, 60, 400, 4000])


def box_channel(density: float) -> Channel:
    """x = clip(r - 1 / stiffness, 0, 1), in closed form."""
    shares = np.array([1 - density, density])
    walls = np.array([[0.0, -1.0], [1.0, 0.0]])  # x - truth at the lower and upper bound, for each truth

    def channel(sigma: float, stiffness: float) -> tuple[float, float]:
        shift = 1 / (stiffness * sigma)
        errors = walls / sigma
        ends = errors + shift
        above, edge = ndtr(-ends), (errors - shift) * normal_pdf(ends)
        free = above[0] - above[1]
        clipped = errors[0] ** 2 * ndtr(ends[0]) + errors[1] ** 2 * above[1]
        return shares @ (clipped + (1 + shift**2) * free + edge[0] - edge[1]), shares @ free

    return channel


def entropy_channel(table: Table) -> Channel:
    """x = entropy_prox(stiffness r), by Gauss-Legendre panels up to where x reaches 1."""
    truth, default = table.value[:, None], table.default[:, None]
    log_default = np.log(default)
    normal_edges = np.tile(NORMAL_EDGES, (len(truth), 1))

    def channel(sigma: float, stiffness: float) -> tuple[float, float]:
        spread = stiffness * sigma
        top = (stiffness * (1 - truth) - log_default) / spread
        bend = (BEND_EDGES - (log_default + np.log(stiffness) + stiffness * truth)) / spread
        edges = np.sort(np.concatenate([normal_edges, bend], axis=1))
        edges = np.maximum(np.minimum(edges, np.minimum(top, NORMAL_EDGES[-1])), NORMAL_EDGES[0])
        widths = edges[:, 1:] - edges[:, :-1]
        row, panel = widths.nonzero()
        width = widths[row, panel, None]
        g = edges[row, panel, None] + width * NODES
        mass = (table.probability[row, None] * width * WEIGHTS * normal_pdf(g)).ravel()

        bit = truth[row]
        x = bcs.entropy_prox(stiffness * bit + spread * g, stiffness, default[row])
        # Close to 1, x - 1 cancels, so take it from the series there.
        first = (spread * g + log_default[row]) / (stiffness + 1)
        series = first * (1 + 0.5 * first / (stiffness + 1))
        error = np.where(np.abs(first) < 1e-5 * bit, series, x - bit).ravel() / sigma
        clipped = table.probability @ (ndtr(-top) * (1 - truth))[:, 0] / sigma**2
        return mass @ error**2 + clipped, mass @ (x / (x + 1 / stiffness)).ravel()

    return channel
