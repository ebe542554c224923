"""Figures of single instances."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bcs.core.errors import InputError
from bcs.core.problem import Instance, Problem
from bcs.core.qubo import Qubo
from bcs.core.solution import Context
from bcs.papers.experiment import Experiment
from bcs.plots import canvas
from bcs.solving import trial
from bcs.solving.answers import Answer
from bcs.solving.cell import Cell


def _solve(cell: Cell) -> tuple[Instance, Answer]:
    _, instance, answer = trial.attempt(cell, 0, Context())
    if instance.shape is None:
        raise InputError("this figure needs problem=image")
    return instance, answer


def _show(axes: Any, values: Any, title: str, shape: tuple[int, int] | None = None) -> None:
    """Bits, as an image of the given shape, or else a matrix of any numbers."""
    if shape:
        axes.imshow(np.reshape(values, shape), cmap="gray", vmin=0, vmax=1)
    else:
        axes.imshow(
            values, cmap="gray", interpolation="nearest", aspect="auto" if min(values.shape) > 1 else 0.15
        )
    axes.set(title=title, xticks=[], yticks=[])


def schematic(experiment: Experiment) -> Figure:
    instance, answer = _solve(experiment.grid.blocks[0].first)
    problem, lam = instance.problem, answer.solution.lam or 0
    couplings = Qubo.of(problem, lam).matrix
    np.fill_diagonal(couplings, 0)
    figure, axes = canvas.grid(6, 6, 1.5, 2.2)
    _show(axes[0], instance.signal, "image", instance.shape)
    _show(axes[1], np.reshape(instance.signal, (-1, 1)), f"x, {problem.n} bits")  # type: ignore[arg-type]
    _show(axes[2], problem.sensing.dense, f"A, {problem.m} x {problem.n}")
    _show(axes[3], problem.y[:, None], "y = A x")
    _show(axes[4], couplings, "QUBO couplings")
    _show(axes[5], answer.fit.x, "its minimum found", instance.shape)
    for each in axes[2], axes[4]:
        each.set_aspect(1)
    for each in axes[1:]:
        each.set_ylabel("\N{RIGHTWARDS ARROW}", rotation=0, fontsize=18, va="center", labelpad=16, color="C0")
    figure.supxlabel(f"minimise  {lam:.3g} sum(x) + |A x - y|^2  over x in {{0, 1}}^{problem.n}")
    return figure


def image_panel(experiment: Experiment) -> Figure:
    """A row for each alpha: the original, y, and the answer with each lambda."""
    rows = defaultdict(list)
    for cell, _ in experiment.grid:
        rows[cell.problem].append((cell, *_solve(cell)))
    columns = 2 + max(map(len, rows.values()))
    figure, all_axes = canvas.grid(len(rows) * columns, columns, 1.05, 1.4)
    for k, results in enumerate(rows.values()):
        axes, instance = all_axes[k * columns :], results[0][1]
        _show(axes[0], instance.signal, "original", instance.shape)
        _show(axes[1], instance.problem.y[:, None], "y")
        axes[0].set_ylabel(f"alpha = {instance.problem.alpha:g}")
        for each, (cell, _, answer) in zip(axes[2:], results, strict=False):
            name, lam = cell.selector.name if cell.selector else "", answer.solution.lam
            _show(
                each, answer.solution.estimate, name if lam is None else f"{name} {lam:.2g}", instance.shape
            )
            each.set_xlabel(f"{np.count_nonzero(answer.fit.x != instance.signal)} wrong")
    return figure


def two_variables(experiment: Experiment) -> Figure:
    """The entropy's contours, the line of solutions, and the point that the solver picks on it."""
    cell = experiment.grid.blocks[0].first
    A, truth, floor = np.array([[1.0, 0.8]]), np.array([1.0, 0.0]), 1e-3
    figure, all_axes = canvas.grid(2, 2, 3, 3.3)
    line = np.linspace(1e-6, 1, 200)
    points = np.stack(np.meshgrid(line, line), axis=-1)
    defaults = np.array([[1, 1], [floor, floor]])
    for axes, default, flipped in zip(all_axes, defaults, ("0 to 1", "1 to 0"), strict=True):
        problem = Problem(A, A @ truth, noise_std=0, default_model=default)
        estimate = trial.method(cell.solver, cell.selector, None).solve(problem, Context()).solution.estimate
        axes.contour(
            line,
            line,
            (points * np.log(points / default) - points).sum(axis=-1),
            14,
            colors="0.75",
            linewidths=0.6,
        )
        axes.plot((problem.y - A[0, 1] * line) / A[0, 0], line, "k", linewidth=1, label="A x = y")
        for point, marker, name in (
            (truth, "C2o", "signal"),
            (default, "C0s", "default model"),
            (estimate, "C3X", "estimate"),
        ):
            axes.plot(*point, marker, markersize=8, clip_on=False, label=name)
        title = f"flipped from {flipped}: MSE {np.mean((estimate - truth) ** 2):.3f}"
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="x1", ylabel="x2", title=title, aspect=1)
    figure.legend(
        *all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    return figure
