"""The hooks by which plugins, found through the entry-point group `bcs`, offer their classes."""

from typing import NamedTuple

import pluggy

hookspec = pluggy.HookspecMarker("bcs")
hookimpl = pluggy.HookimplMarker("bcs")


class Command(NamedTuple):
    """A command of `bcs`. Its module is imported only when it is called."""

    name: str
    summary: str  # its line in `bcs --help`
    path: str  # of a click command, as "module:attribute"


class Hooks:
    @hookspec
    def bcs_samplers(self) -> list[type] | None:
        """Minimisers of a QUBO, chosen with `solver=`."""

    @hookspec
    def bcs_solvers(self) -> list[type] | None:
        """Solvers that see A and y, chosen with `solver=`."""

    @hookspec
    def bcs_selectors(self) -> list[type] | None:
        """Rules for a sampler's lambda."""

    @hookspec
    def bcs_priors(self) -> list[type] | None:
        """Laws of the signal and its default model."""

    @hookspec
    def bcs_channels(self) -> list[type] | None:
        """Ways in which A x becomes y."""

    @hookspec
    def bcs_theories(self) -> list[type] | None:
        """Predicted thresholds and errors."""

    @hookspec
    def bcs_problems(self) -> list[type] | None:
        """Sources of instances."""

    @hookspec
    def bcs_commands(self) -> list[Command] | None:
        """Further commands of `bcs`."""
