"""`bcs plugins`."""

import inspect

import click

from bcs.cli.terminal import print_table
from bcs.registry import GROUPS, registry


@click.command()
def command() -> None:
    """List the installed components. Broken plugins are reported on stderr."""
    print_table(
        ("choice", "kind", "package", "what it is"),
        (
            (
                f"{group}={name}",
                entry.kind,
                f"{entry.package} {entry.version}",
                (inspect.getdoc(entry.cls) or "").split("\n")[0],
            )
            for group in GROUPS
            for name, entry in registry().entries(group).items()
        ),
    )
