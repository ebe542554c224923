"""The framework's own components, registered like any plugin's."""

from bcs.builtin.priors import Bernoulli, Deviation, Flipping
from bcs.hooks import hookimpl


@hookimpl
def bcs_priors() -> list[type]:
    return [Bernoulli, Deviation, Flipping]
