"""The command line. Each command is a module, here or in a plugin, imported only when it is called."""

import logging
import pkgutil

import click
from click.shell_completion import CompletionItem

from bcs.core.cores import keep_to_quota
from bcs.core.errors import InputError, SolverError
from bcs.core.limits import enough_memory
from bcs.hooks import Command
from bcs.registry import registry

SUMMARIES = {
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
    "plugins": "List the installed components and commands.",
    "check": "Test a component against the conformance kit.",
    "new-plugin": "Write the package of a new plugin.",
}
BUILT_IN = {
    name: Command(name, summary, f"bcs.cli.{name.replace('-', '_')}:command")
    for name, summary in SUMMARIES.items()
}


def failure(message: object, exit_code: int) -> SystemExit:
    click.echo(f"Error: {message}", err=True)
    return SystemExit(exit_code)


def commands() -> dict[str, Command]:
    """All that can be called. A name that is claimed twice is reported, and only a built-in one is kept."""
    usable = dict(BUILT_IN)
    for command in registry().commands:
        if clash := _clash(command.name):
            logging.getLogger("bcs").warning("warning: %s", clash)
        else:
            usable[command.name] = command
    return usable


def _clash(name: str) -> str | None:
    claims = [each.path for each in (*BUILT_IN.values(), *registry().commands) if each.name == name]
    if len(claims) < 2:
        return None
    return f"the command '{name}' is claimed by both {' and '.join(claims)}; uninstall a plugin"


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in BUILT_IN:  # without waiting for any plugin
            return pkgutil.resolve_name(BUILT_IN[cmd_name].path)
        if clash := _clash(cmd_name):
            raise failure(clash, 2)
        path = next((each.path for each in registry().commands if each.name == cmd_name), None)
        try:
            command = path and pkgutil.resolve_name(path)
            if not isinstance(command, click.Command | None):
                raise TypeError("it is no click command")
        except (Exception, SystemExit) as error:
            raise failure(
                f"the command {cmd_name} ({path}) is broken: {type(error).__name__}: {error}", 1
            ) from None
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, each.summary) for name, each in commands().items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        offered = [CompletionItem(name, help=each.summary) for name, each in commands().items()]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [item for item in offered if item.value.startswith(incomplete)] + options

    def invoke(self, ctx: click.Context) -> object:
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
