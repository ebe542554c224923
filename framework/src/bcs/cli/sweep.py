"""`bcs sweep`."""

from pathlib import Path

import click

from bcs.cli import config
from bcs.cli.overrides import parse
from bcs.cli.sweeping import Sweep


@click.command()
@click.argument("overrides", nargs=-1, shell_complete=config.complete_overrides)
@click.option("--full", is_flag=True, help="Use the experiment's full grid.")
@click.option("--dry-run", is_flag=True, help="Print the number of solves and a time estimate, and stop.")
@click.option("--config-dir", help="A folder with more configs, such as experiment/mine.yaml.")
@click.option("--no-plot", is_flag=True, help="Do not draw the results.")
def command(
    overrides: tuple[str, ...], full: bool, dry_run: bool, config_dir: str | None, no_plot: bool
) -> None:
    """Solve a grid of problems, and draw it.

    Any key with several values, as a,b,c or low:high:count, is an axis. A rerun solves only what is missing.

    \b
    bcs sweep problem.alpha=0.1:1:10 prior.density=0.1:0.9:9 trials=5 out=runs/a
    """
    grid = config.Composer(config_dir).sweep([parse(text) for text in overrides], full)
    axes = sorted({key.split(".")[-1] for block in grid.blocks for key in block.axes})
    sweep = Sweep(grid, Path(grid.config["out"] or Path("runs", "-".join(["sweep", *axes]))))
    if dry_run:
        sweep.print_estimate()
        return
    path = sweep.folder / "plot.png"
    if not no_plot:
        sweep.check_output(path)
    sweep.complete()
    if not no_plot and sweep.errors.total() < grid.solves:
        from bcs.plots import canvas, draw
        from bcs.plots.panels import Panels

        canvas.save(draw.figure(Panels(sweep.summary())), path)
        click.echo(f"plot: {path}")
    sweep.require_no_errors()
