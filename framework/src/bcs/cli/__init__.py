"""The command line. Each command is a module here, imported only when it is called."""

import importlib
from typing import Any

import click

from bcs.core.cores import keep_to_quota
from bcs.core.errors import InputError, SolverError
from bcs.core.limits import enough_memory

COMMANDS = {
    "solve": "Recover x from your own A and y.",
    "measure": "Turn a signal or an image into A and y files.",
    "plan": "Say how many measurements each solver needs.",
    "run": "Solve a generated problem, configured by Hydra.",
    "sweep": "Solve a grid of problems, and draw it.",
    "plot": "Draw stored results.",
    "report": "Write stored results as one HTML page.",
    "export": "Write stored results as CSV.",
    "export-qubo": "Write a problem's QUBO for other tools.",
    "theory": "Print predicted thresholds and errors.",
    "train": "Learn a lambda selector from a sweep.",
    "reproduce": "Redraw the figures of the two papers.",
    "plugins": "List the installed components.",
    "check": "Test a component against the conformance kit.",
    "new-plugin": "Write the package of a new plugin.",
}


def failure(message: object, exit_code: int) -> SystemExit:
    click.echo(f"Error: {message}", err=True)
    return SystemExit(exit_code)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"bcs.cli.{cmd_name.replace('-', '_')}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        keep_to_quota()
        try:
            with enough_memory("this command"):
                return super().invoke(ctx)
        except InputError as error:
            raise failure(error, 2) from None
        except BrokenPipeError:
            raise
        except (SolverError, OSError) as error:
            raise failure(error, 1) from None
        except KeyboardInterrupt:
            raise failure("interrupted", 130) from None


@click.group("bcs", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bcs-framework")
def main() -> None:
    """Binary compressed sensing: recover x in {0,1}^N from y = A x."""
