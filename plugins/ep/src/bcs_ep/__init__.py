"""Bayesian message passing."""
