"""Lattice reduction and enumeration."""

import bcs
from bcs_lattice.solver import Lattice


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [Lattice]
