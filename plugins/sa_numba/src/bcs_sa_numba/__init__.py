"""Vectorised simulated annealing for dense QUBOs."""
