"""Chooses how far from the target an enumeration may stray at each level.

By the Gaussian heuristic, a node has dt / |b*| children at a distance between t and t + dt. Put a price on
a solution and a cost of 1 on a node: the worth of every node then follows by backward induction over its
level and squared distance, and the best pruning keeps exactly the nodes that are worth more than nothing.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

BINS = 96
PRICES = 20  # tried for each plan
LEAST_LOG_COUNT = -400
DEAREST = 4096  # budgets; a solution that would cost more is left to a better basis


class Plan(NamedTuple):
    bounds: np.ndarray  # for each level, as a share of the squared radius
    nodes: np.ndarray  # expected at each level
    chance: float  # that a given point of the ball is reached


def unpruned(lengths: np.ndarray) -> Plan:
    """`lengths` are those of the Gram-Schmidt vectors, in radii."""
    depths = range(1, len(lengths) + 1)
    log_nodes = np.array([log_ball(depth) for depth in depths]) - np.cumsum(np.log(lengths[::-1]))
    return Plan(np.ones(len(lengths)), np.exp(np.minimum(log_nodes, 200))[::-1], 1.0)


def pruned(lengths: np.ndarray, budget: float) -> Plan:
    """The likeliest search of at most `budget` nodes."""
    whole = unpruned(lengths)
    if whole.nodes.sum() <= budget:
        return whole
    # Long levels hardly branch. Shortened, they leave the plan as it is and the counts within float64.
    while log_ball(len(lengths)) - np.log(lengths).sum() < LEAST_LOG_COUNT:
        lengths = np.minimum(lengths, 0.9 * lengths.max())
    children = _children()
    leaves = np.eye(BINS + 1)[0]
    for length in lengths:
        leaves = leaves @ children / length

    # Where the ball holds many points, any one of them will do.
    prices = budget * np.geomspace(1 / leaves.sum(), DEAREST / min(leaves.sum(), 1), PRICES)
    worth = np.tile(prices[:, None], BINS + 1)
    kept = np.empty((len(lengths), *worth.shape), dtype=bool)
    for level, length in enumerate(lengths):
        kept[level] = worth > 0
        worth = np.maximum(worth @ children.T / length - 1, 0)

    counts = np.eye(BINS + 1)[[0] * PRICES]
    nodes = np.empty((len(lengths), PRICES))
    for level in reversed(range(len(lengths))):
        counts = counts @ children * (kept[level] / lengths[level])
        nodes[level] = counts.sum(axis=1)
    best = np.flatnonzero(nodes.sum(axis=0) <= budget).max(initial=0)
    bounds = np.minimum((kept[:, best].sum(axis=1) - 0.5) / BINS, 1)
    return Plan(bounds, nodes[:, best], float(nodes[0, best] / leaves.sum()))


def log_ball(dimension: int) -> float:
    """The logarithm of the unit ball's volume."""
    return dimension / 2 * math.log(math.pi) - math.lgamma(dimension / 2 + 1)


@cache
def _children() -> np.ndarray:
    """Entry (i, j) measures the t that take a squared distance from bin i to bin j, shared out linearly."""
    gaps = np.arange(BINS + 1) - np.arange(BINS + 1)[:, None]
    before, at, after = (np.maximum(gaps + shift, 0) ** 1.5 for shift in (-1, 0, 1))
    return 4 / 3 * (before - 2 * at + after) / math.sqrt(BINS)
