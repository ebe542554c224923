"""Learning lambda from a sweep's rows, as `bcs train` does."""

from bcs.learning.training import SCORES, Training, best_lambdas

__all__ = ["SCORES", "Training", "best_lambdas"]
