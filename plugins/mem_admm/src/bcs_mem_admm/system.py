"""A x = y with orthonormal rows: the one factorisation that every iteration of both methods uses."""

from typing import NamedTuple

import numpy as np

import bcs


class System(NamedTuple):
    """rows @ x = target, each equation at the price of its squared residual over twice its `slack`."""

    rows: np.ndarray
    target: np.ndarray
    slack: np.ndarray
    whitener: np.ndarray  # rows = whitener @ A


class Iterate(NamedTuple):
    x: np.ndarray
    multipliers: np.ndarray  # of the system's equations
    error: float  # the largest violation of the conditions for a minimum


def exact_system(problem: bcs.Problem, ctx: bcs.Context) -> System:
    """Equalities. Whatever part of y lies outside the range of A is dropped."""
    rows, whitener = problem.sensing.orthonormal_rows(ctx)
    return System(rows, whitener @ problem.y, np.zeros(len(rows)), whitener)


def penalised_system(problem: bcs.Problem, lam: float, ctx: bcs.Context, *, unit_rows: bool) -> System:
    """The penalty |A x - y|^2 / (2 lam), with A's rows as they are or scaled to unit norm."""
    sensing = problem.sensing
    svd = sensing.svd(unit_rows=unit_rows, accurate=True, ctx=ctx)
    whitener, scale = svd.whitener, 1 if unit_rows else sensing.scale
    return System(svd.right, whitener @ problem.y, lam / (scale * svd.values**2), whitener)
