"""`bcs theory`."""

import json
from pathlib import Path

import click

from bcs.cli import config
from bcs.cli.overrides import parse
from bcs.cli.terminal import PATH, print_table
from bcs.core.errors import InputError
from bcs.files import check_output
from bcs.registry import INSTALL, baseline_theory
from bcs.results.store import named_files
from bcs.solving.cell import Spec, component

MOST_LINES = 10_000


@click.command()
@click.argument("overrides", nargs=-1, shell_complete=config.complete_overrides)
@click.option(
    "-o", "--output", type=PATH, help="The plot of a range.  [default: OUT/theory.png, with out=runs]"
)
def command(overrides: tuple[str, ...], output: Path | None) -> None:
    """Print a theory's threshold, and its MSE at problem.alpha. A range gives a table and a plot.

    `bcs plugins` lists the theories.

    \b
    bcs theory prior=deviation prior.epsilon=0.2 problem.alpha=0.3
    bcs theory theory=NAME problem.alpha=0.6 problem.noise_std=0.3
    bcs theory prior.density=0.05:0.95:19
    """
    words = [parse(text) for text in (f"theory={baseline_theory() or 'null'}", *overrides)]
    if any(word.key == "solver" for word in words):
        raise InputError("bcs theory takes theory=, and no solver. `bcs sweep` draws the two together")
    grid = config.Composer().grid(words, theories=True)
    if not grid.blocks[0].first.is_theory:
        raise InputError(f"name a theory with theory=. They come with plugins: {INSTALL}")
    if grid.solves > MOST_LINES:
        raise InputError(
            f"this table has {grid.solves:,} lines, and the limit is {MOST_LINES:,}. Use `bcs sweep`"
        )
    axes = list(dict.fromkeys(key for block in grid.blocks for key in block.axes))
    at_alpha = any(word.key == "problem.alpha" for word in words)
    shown = [key.split(".") for key in ("prior.density", *axes, *["problem.alpha"] * at_alpha)]

    lines = []
    for cell, _ in grid:
        options = {spec.group: json.loads(spec.options) for spec in cell if isinstance(spec, Spec)}
        line: dict[str, object] = {"theory": cell.solver.name, "prior": cell.prior.name}
        line |= {name: options[group].get(name) for group, name, *_ in shown}
        forecast = cell.forecast(component(cell.solver))
        if not (forecast.is_exact or at_alpha):
            raise InputError(
                "under noise there is no threshold of exact recovery. Give problem.alpha for the MSE"
            )
        line["critical_alpha"] = forecast.critical_alpha()
        if at_alpha:
            line["mse"] = forecast.mse(cell.source.alpha or 0)
        lines.append(line)
    print_table(list(lines[0]), [list(line.values()) for line in lines])

    if axes:
        from bcs.plots import canvas, draw

        across = "alpha" if "problem.alpha" in axes else axes[0].split(".")[1]
        output = output or Path(grid.config["out"] or "runs", "theory.png")
        check_output(output, named_files(grid.record))
        canvas.save(draw.predictions(lines, across), output)
        click.echo(f"plot: {output}", err=True)
