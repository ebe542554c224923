"""The functions that an experiment's `figure.draw` can name."""

from matplotlib.figure import Figure

from bcs.app import figures
from bcs_papers import diagrams, examples, learning
from bcs_papers.experiment import Experiment

# These draw the stored rows of the experiment's grid.
FROM_ROWS = {
    "phase": diagrams.phase,
    "cuts": diagrams.cuts,
    "lambda_maps": learning.lambda_maps,
    "residuals": learning.residuals,
    "scores": learning.scores,
}
# These need whole vectors, which rows do not hold, and solve their few instances themselves.
FROM_SOLVES = {
    "schematic": examples.schematic,
    "image_panel": examples.image_panel,
    "two_variables": examples.two_variables,
}


def draw(experiment: Experiment) -> Figure:
    """Solve what the figure needs, and draw it."""
    if experiment.options.draw in FROM_ROWS:
        experiment.sweep.complete()
        experiment.sweep.require_no_errors()
    figure = figures.styled((FROM_ROWS | FROM_SOLVES)[experiment.options.draw])(experiment)
    figure.suptitle(experiment.caption, fontsize=10, parse_math=False)
    return figure
