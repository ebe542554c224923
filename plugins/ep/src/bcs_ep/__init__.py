"""Bayesian message passing."""

import bcs
from bcs_ep.solver import MessagePassing


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [MessagePassing]
