"""`bcs plugins`."""

import inspect
import re

import click

from bcs.cli import BUILT_IN, commands
from bcs.cli.terminal import print_table
from bcs.registry import GROUPS, registry


@click.command()
def command() -> None:
    """List the installed components, and the commands of plugins. Broken plugins are reported on stderr."""
    lines = [
        (f"{group}={name}", entry.kind, f"{entry.package} {entry.version}", _summary(entry.cls))
        for group in GROUPS
        for name, entry in registry().entries(group).items()
    ]
    added = (each for name, each in commands().items() if name not in BUILT_IN)
    lines += [(f"bcs {name}", "command", re.split("[.:]", path)[0], summary) for name, summary, path in added]
    print_table(("choice", "kind", "package", "what it is"), lines)


def _summary(cls: type) -> str:
    return (inspect.getdoc(cls) or "").split("\n")[0]
