"""Figures of single instances."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import bcs
from bcs.app import figures, sweeps
from bcs_papers.experiment import Experiment


def _solve(cell: sweeps.Cell) -> tuple[np.ndarray, sweeps.Trial]:
    """The true bits, and the trial."""
    trial = sweeps.solve_trial(cell)
    if trial.instance.shape is None or trial.instance.signal is None:
        raise bcs.InputError("this figure needs problem=image")
    return trial.instance.signal, trial


def _show(axes: Axes, values: np.ndarray, title: str, shape: tuple[int, ...] | None = None) -> None:
    """Bits, as an image of the given shape, or else a matrix of any numbers."""
    if shape:
        axes.imshow(np.reshape(values, shape), cmap="gray", vmin=0, vmax=1)
    else:
        axes.imshow(
            values, cmap="gray", interpolation="nearest", aspect="auto" if min(values.shape) > 1 else 0.15
        )
    axes.set(title=title, xticks=[], yticks=[])


def schematic(experiment: Experiment) -> Figure:
    signal, trial = _solve(experiment.grid.blocks[0].first)
    instance, problem, lam = trial.instance, trial.instance.problem, trial.lam or 0
    couplings = bcs.Qubo.of(problem, lam).matrix
    np.fill_diagonal(couplings, 0)
    figure, axes = figures.grid(6, 6, 1.5, 2.2)
    _show(axes[0], signal, "image", instance.shape)
    _show(axes[1], signal[:, None], f"x, {problem.n} bits")
    _show(axes[2], problem.sensing.dense, f"A, {problem.m} x {problem.n}")
    _show(axes[3], problem.y[:, None], "y = A x")
    _show(axes[4], couplings, "QUBO couplings")
    _show(axes[5], trial.x, "its minimum found", instance.shape)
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
    figure, all_axes = figures.grid(len(rows) * columns, columns, 1.05, 1.4)
    for k, results in enumerate(rows.values()):
        _, signal, (instance, *_) = results[0]
        axes = all_axes[k * columns :]
        _show(axes[0], signal, "original", instance.shape)
        _show(axes[1], instance.problem.y[:, None], "y")
        axes[0].set_ylabel(f"alpha = {instance.problem.alpha:g}")
        for each, (cell, _, trial) in zip(axes[2:], results, strict=False):
            name, lam = cell.selector.name if cell.selector else "", trial.lam
            _show(each, trial.estimate, name if lam is None else f"{name} {lam:.2g}", instance.shape)
            each.set_xlabel(f"{np.count_nonzero(trial.x != signal)} wrong")
    return figure


def two_variables(experiment: Experiment) -> Figure:
    """The entropy's contours, the line of solutions, and the point that the solver picks on it."""
    cell = experiment.grid.blocks[0].first
    A, truth, floor = np.array([[1.0, 0.8]]), np.array([1.0, 0.0]), 1e-3
    y, solver = A @ truth, sweeps.component(cell.solver)
    selector = cell.selector and sweeps.component(cell.selector)
    figure, all_axes = figures.grid(2, 2, 3, 3.3)
    line = np.linspace(1e-6, 1, 200)
    points = np.stack(np.meshgrid(line, line), axis=-1)
    defaults = np.array([[1, 1], [floor, floor]])
    for axes, default, flipped in zip(all_axes, defaults, ("0 to 1", "1 to 0"), strict=True):
        estimate = bcs.solve(A, y, solver, selector=selector, noise_std=0, default_model=default).estimate
        axes.contour(
            line,
            line,
            (points * np.log(points / default) - points).sum(axis=-1),
            14,
            colors="0.75",
            linewidths=0.6,
        )
        axes.plot((y - A[0, 1] * line) / A[0, 0], line, "k", linewidth=1, label="A x = y")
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
