"""Box-constrained basis pursuit."""
