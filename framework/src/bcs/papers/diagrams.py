"""Phase diagrams, and cuts through them."""

from matplotlib.figure import Figure

from bcs.papers.experiment import Experiment
from bcs.plots import canvas, draw
from bcs.plots.panels import Panels, label_apart, pretty
from bcs.results.reading import summarise
from bcs.sweep.grid import Grid


def phase(experiment: Experiment) -> Figure:
    """Panels follow the sweeps' order, within each size and each value of the settings in `order`."""
    options, x = experiment.options, experiment.options.get("x", "density")
    panels = []
    for block in experiment.grid.blocks:
        panels += Panels(summarise(experiment.rows, Grid([block]).keys()), x, "alpha").panels
    panels.sort(key=lambda panel: [panel.settings.get(name, 0) for name in options.get("order", ["n"])])
    label_apart(panels)
    return draw.phase_diagrams(panels, x, "alpha", options.get("metric", "mse"), None, options["columns"])


def cuts(experiment: Experiment) -> Figure:
    """A plot for each sweep, along its longest axis."""
    figure, all_axes = canvas.grid(len(experiment.grid.blocks), 2, 3.3)
    for axes, block in zip(all_axes, experiment.grid.blocks, strict=True):
        data = Panels(
            summarise(experiment.rows, Grid([block]).keys()),
            max(block.axes, key=lambda key: len(block.axes[key])),
        )
        draw.curves(axes, data, data.panels, "mse")
        settings = data.panels[0].settings
        fixed = [
            f"{pretty(name)}={settings[name]:g}"
            for name in ("alpha", "prior.epsilon", "prior.eta")
            if name in settings
        ]
        axes.set_title(", ".join([f"{settings['prior']} model (side information)", *fixed]))
        axes.legend([f"density={panel.settings['density']:g}" for panel in data.panels], frameon=False)
    return figure
