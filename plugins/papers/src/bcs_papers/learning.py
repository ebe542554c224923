"""The search for lambda, and how well it is learned."""

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from bcs.app import figures, print_table
from bcs.app.training import SCORES, Training, best_lambdas
from bcs_papers.experiment import Experiment

NAMES = ("alpha", "density", "lambda*")


def _table(experiment: Experiment) -> np.ndarray:
    return best_lambdas(experiment.sweep.folder, experiment.grid.keys())


def lambda_maps(experiment: Experiment) -> Figure:
    table = _table(experiment)
    sizes = np.unique(table[:, 0])
    figure, all_axes = figures.grid(2 * len(sizes), len(sizes))
    lines = []
    for n, above, below in zip(sizes, all_axes, all_axes[len(sizes) :], strict=False):
        alpha, density, lam = table[table[:, 0] == n, 1:].T
        map_colours = figures.heat_map(
            above, density, alpha, lam, PowerNorm(0.5, 0, table[:, 3].max()), "viridis_r"
        )
        above.set(xlabel="density", ylabel="alpha", title=f"N = {n:.0f}")
        correlations = np.corrcoef([alpha, density, lam])
        matrix_colours = below.imshow(correlations, cmap="coolwarm", vmin=-1, vmax=1, aspect="auto")
        below.set(xticks=range(3), yticks=range(3), xticklabels=NAMES, yticklabels=NAMES)
        for (row, column), value in np.ndenumerate(correlations.round(2) + 0.0):
            below.text(column, row, f"{value:.2f}", ha="center", va="center")
        lines.append((int(n), *correlations[2, :2].round(3).tolist()))
    figure.colorbar(map_colours, ax=all_axes[: len(sizes)], label="lambda*")
    figure.colorbar(matrix_colours, ax=all_axes[len(sizes) :], label="Pearson correlation")
    print_table(("N", "correlation of lambda* with alpha", "with density"), lines)
    return figure


def residuals(experiment: Experiment) -> Figure:
    figure, (axes,) = figures.grid(1, 1, 5, 3.4)
    found = Training(_table(experiment)).residuals()
    bins = np.histogram_bin_edges(np.concatenate(list(found.values())), 60).tolist()
    for k, (name, values) in enumerate(found.items()):
        axes.hist(values, bins, color=f"C{k}", alpha=0.55, log=True, label=name)
        axes.axvline(
            values.mean(), color=f"C{k}", linestyle="--", label=f"mean of {name}: {values.mean():.3f}"
        )
    axes.set(xlabel="searched lambda - predicted lambda", ylabel="regimes")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    axes.legend(frameon=False)
    return figure


def scores(experiment: Experiment) -> Figure:
    lines = Training(_table(experiment)).scores()
    print_table(SCORES, lines)
    figure, (axes,) = figures.grid(1, 1, 5, 1.5)
    cells = [[*line[:2], *(f"{score:.3f}" for score in line[2:])] for line in lines]
    table = axes.table(
        cells, colLabels=SCORES, colWidths=[0.3] + [0.13] * 5, cellLoc="center", bbox=Bbox.unit()
    )
    table.auto_set_font_size(False)
    axes.set_axis_off()
    return figure
