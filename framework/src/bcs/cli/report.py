"""`bcs report`."""

from pathlib import Path

import click

from bcs.cli.terminal import PATH
from bcs.core.errors import InputError
from bcs.files import atomic


@click.command()
@click.argument("folder", type=PATH)
@click.option("-o", "--output", type=PATH, help="The page.  [default: FOLDER/report.html]")
def command(folder: Path, output: Path | None) -> None:
    """Write stored results as one self-contained HTML page."""
    from bcs.plots.report import page
    from bcs.results.store import Store

    output = output or folder / "report.html"
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the output must be an .html file, not {output}")
    text = page(folder)
    Store(folder).check_output(output)
    with atomic(output) as temporary:
        temporary.write_text(text, encoding="utf-8")
    click.echo(output)
