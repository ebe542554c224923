"""The figures of the two papers. An experiment's `figure.draw` names one of the functions here."""

from bcs.papers import diagrams, examples, learning
from bcs.papers.experiment import Experiment

# These draw the stored rows of the experiment's sweeps.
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

__all__ = ["FROM_ROWS", "FROM_SOLVES", "Experiment"]
