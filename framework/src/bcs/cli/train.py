"""`bcs train`."""

from pathlib import Path

import click

from bcs.cli.terminal import PATH, print_table
from bcs.core.errors import InputError


@click.command()
@click.argument("folder", type=PATH)
@click.option("-o", "--output", type=PATH, help="The trained selector.  [default: FOLDER/selector.npz]")
@click.option("--test", type=PATH, help="A second search, with another seed, to score on.")
def command(folder: Path, output: Path | None, test: Path | None) -> None:
    """Learn lambda from a sweep over selector.value, for selector=rf, nn and table."""
    from bcs.learning.training import SCORES, Training, best_lambdas
    from bcs.results.store import Store

    output = output or folder / "selector.npz"
    if output.suffix != ".npz":
        raise InputError(f"the output must be an .npz file, not {output}")
    for source in filter(None, (folder, test)):
        Store(source).check_output(output)
    training = Training(best_lambdas(folder))
    print_table(SCORES, training.scores(best_lambdas(test) if test else None))
    training.model(folder).save(output)
    click.echo(
        f"Trained on {len(training.table):,} regimes. Use it with: selector=rf selector.model={output}"
    )
