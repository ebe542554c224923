"""Learning lambda from a search: the trained model, and its training."""
