"""Pictures and volumes: total variation, a push to two levels, and sampling of the posterior."""

import bcs
from bcs_spatial.solver import Spatial


@bcs.hookimpl
def bcs_solvers() -> list[type]:
    return [Spatial]
