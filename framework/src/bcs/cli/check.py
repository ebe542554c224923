"""`bcs check`."""

import contextlib
from itertools import chain
from typing import Any

import click
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from bcs import testing
from bcs.cli.config import compose
from bcs.core.errors import InputError

COLOURS = {"passed": "green", "failed": "red", "skipped": "yellow"}


@click.command("check")
@click.argument("name")
@click.argument("options", nargs=-1)
def command(name: str, options: tuple[str, ...]) -> None:
    """Test the installed component NAME against the conformance kit. Exits with 1 if a check fails.

    OPTIONS are the component's own, such as reads=20. No paid solver time is spent.
    """
    values = {key: value for option in options for key, value in _parse(option).items()}
    failed = False
    for group, component in testing.installed(name, **values).items():
        click.echo(f"{group}={name}")
        for finding in chain([_composition(group, name)], testing.findings(component)):
            outcome = click.style(f"{finding.outcome:8}", fg=COLOURS[finding.outcome])
            click.echo(f"  {outcome} {finding.check:18} {finding.detail}".rstrip())
            failed |= finding.outcome == "failed"
    raise SystemExit(int(failed))


def _parse(option: str) -> Any:
    with contextlib.suppress(OmegaConfBaseException, YAMLError):
        if "=" in option:
            return OmegaConf.to_container(OmegaConf.from_dotlist([option]))
    raise InputError(f"options look like reads=20, not '{option}'")


def _composition(group: str, name: str) -> testing.Finding:
    try:
        compose([f"{group}={name}"])
    except InputError as error:
        return testing.Finding("Hydra composes it", "failed", str(error))
    return testing.Finding("Hydra composes it", "passed")
