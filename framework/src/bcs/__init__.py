"""Binary compressed sensing: recover x in {0, 1}^N from y = A x."""

from bcs.core.channels import GaussianNoise
from bcs.core.compiling import compiled
from bcs.core.contract import Channel, Outcome, Prior, Sampler, Selector, Solver, Source, Theory
from bcs.core.denoisers import bernoulli_posterior, entropy_prox
from bcs.core.errors import InputError, OutOfTime, SolverError, require_annealing_options, require_range
from bcs.core.ising import Ising
from bcs.core.precision import Precision
from bcs.core.priors import chances_by_default
from bcs.core.problem import Instance, Problem
from bcs.core.qubo import Qubo
from bcs.core.sensing import Sensing
from bcs.core.solution import Bid, Context, Solution, Status, Step
from bcs.core.stopping import blocks, stoppable
from bcs.hooks import Command, hookimpl
from bcs.registry import get_channel, get_prior, get_theory
from bcs.results.reading import load
from bcs.solving.api import solve
from bcs.solving.result import Result

__all__ = [
    "Bid",
    "Channel",
    "Command",
    "Context",
    "GaussianNoise",
    "InputError",
    "Instance",
    "Ising",
    "OutOfTime",
    "Outcome",
    "Precision",
    "Prior",
    "Problem",
    "Qubo",
    "Result",
    "Sampler",
    "Selector",
    "Sensing",
    "Solution",
    "Solver",
    "SolverError",
    "Source",
    "Status",
    "Step",
    "Theory",
    "bernoulli_posterior",
    "blocks",
    "chances_by_default",
    "compiled",
    "entropy_prox",
    "get_channel",
    "get_prior",
    "get_theory",
    "hookimpl",
    "load",
    "require_annealing_options",
    "require_range",
    "solve",
    "stoppable",
]
