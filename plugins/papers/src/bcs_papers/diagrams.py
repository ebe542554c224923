"""Phase diagrams, and cuts through them."""

from matplotlib.figure import Figure

from bcs.app import figures
from bcs_papers.experiment import Experiment


def phase(experiment: Experiment) -> Figure:
    """Panels follow the order of the grid's parts, within each value of the settings in `order`."""
    options, panels = experiment.options, []
    for block in experiment.grid.blocks:
        panels += figures.Panels(experiment.sweep.summary(block), options.x, "alpha").panels
    panels.sort(key=lambda panel: [panel.settings.get(name, 0) for name in options.order])
    figures.label_apart(panels)
    return figures.phase_diagrams(panels, options.x, "alpha", options.metric, None, options.columns)


def cuts(experiment: Experiment) -> Figure:
    """A plot for each part of the grid, along its longest axis."""
    figure, all_axes = figures.grid(len(experiment.grid.blocks), 2, 3.3)
    for axes, block in zip(all_axes, experiment.grid.blocks, strict=True):
        longest = max(block.axes, key=lambda key: len(block.axes[key]))
        data = figures.Panels(experiment.sweep.summary(block), longest)
        figures.curves(axes, data, data.panels, "mse")
        settings = data.panels[0].settings
        fixed = [
            f"{figures.pretty(name)}={settings[name]:g}"
            for name in ("alpha", "prior.epsilon", "prior.eta")
            if name in settings
        ]
        axes.set_title(", ".join([f"{settings['prior']} model (side information)", *fixed]))
        axes.legend([f"density={panel.settings['density']:g}" for panel in data.panels], frameon=False)
    return figure
