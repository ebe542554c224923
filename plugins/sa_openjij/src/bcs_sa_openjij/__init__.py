"""Simulated annealing with OpenJij."""
