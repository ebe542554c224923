"""Lattice reduction and enumeration."""
