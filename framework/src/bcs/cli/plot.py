"""`bcs plot`."""

from pathlib import Path

import click

from bcs.cli.terminal import PATH
from bcs.core.errors import InputError


@click.command()
@click.argument("folder", type=PATH)
@click.option("-o", "--output", type=PATH, help="A .png, .svg or .pdf file.  [default: FOLDER/plot.png]")
@click.option("--metric", type=click.Choice(["mse", "log_mse", "recovery", "seconds"]), help="[default: mse]")
@click.option("-x", "--x", help="The setting across. Without -y, draws curves with 95% intervals.")
@click.option("-y", "--y", help="The setting upwards, for phase diagrams.")
@click.option("--where", multiple=True, metavar="KEY=VALUE", help="Keep only such rows. May be repeated.")
@click.option("--theory", help="The theory to draw, in place of each solver's own.")
@click.option("--columns", type=click.IntRange(1), help="Panels in a row.")
def command(
    folder: Path,
    output: Path | None,
    metric: str | None,
    x: str | None,
    y: str | None,
    where: tuple[str, ...],
    theory: str | None,
    columns: int | None,
) -> None:
    """Draw stored results: phase diagrams if two settings vary, and else curves."""
    from bcs.plots import canvas, draw
    from bcs.plots.panels import Panels
    from bcs.results.reading import summarise
    from bcs.results.store import Store

    output = output or folder / "plot.png"
    canvas.require_format(output)
    if not all("=" in text for text in where):
        raise InputError("--where takes KEY=VALUE, as in --where n=100")
    data = Panels(summarise(folder), x, y, dict(text.split("=", 1) for text in where))
    Store(folder).check_output(output)
    canvas.save(draw.figure(data, metric, theory, columns), output)
    click.echo(output)
