"""Recovery thresholds and typical errors in the large-system limit."""
