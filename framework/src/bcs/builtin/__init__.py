"""The framework's own components, registered like any plugin's."""

from bcs.builtin.any_dimod import AnyDimod
from bcs.builtin.auto import Auto
from bcs.builtin.exhaustive import Exhaustive
from bcs.builtin.learned import Forest, Network, Table
from bcs.builtin.priors import Deviation, Flipping
from bcs.builtin.problems import Bernoulli01, File, Gaussian, Hadamard, Image
from bcs.builtin.selectors import Bayes, Fixed
from bcs.core.channels import GaussianNoise
from bcs.core.ising import Ising
from bcs.core.priors import Bernoulli
from bcs.hooks import hookimpl


@hookimpl
def bcs_samplers() -> list[type]:
    return [AnyDimod]


@hookimpl
def bcs_solvers() -> list[type]:
    return [Auto, Exhaustive]


@hookimpl
def bcs_selectors() -> list[type]:
    return [Bayes, Fixed, Forest, Network, Table]


@hookimpl
def bcs_priors() -> list[type]:
    return [Bernoulli, Deviation, Flipping, Ising]


@hookimpl
def bcs_channels() -> list[type]:
    return [GaussianNoise]


@hookimpl
def bcs_problems() -> list[type]:
    return [Gaussian, Bernoulli01, Hadamard, Image, File]
