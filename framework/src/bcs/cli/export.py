"""`bcs export`."""

from pathlib import Path

import click

from bcs.cli.terminal import PATH
from bcs.core.errors import InputError
from bcs.files import write_table
from bcs.results.reading import frames, tables
from bcs.results.store import Store


@click.command()
@click.argument("folder", type=PATH)
@click.option("-o", "--output", type=PATH, help="The CSV file.  [default: FOLDER/rows.csv]")
def command(folder: Path, output: Path | None) -> None:
    """Write stored results as CSV."""
    output = output or folder / "rows.csv"
    if output.suffix.lower() != ".csv":
        raise InputError(f"the output must be a .csv file, not {output}")
    next(tables(folder))  # refuses a folder without results before anything is made in it
    Store(folder).check_output(output)
    write_table(output, frames(folder))
    click.echo(output)
