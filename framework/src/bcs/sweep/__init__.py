"""Grids of trials: their expansion, the workers that solve them, and the loop that stores the rows."""
