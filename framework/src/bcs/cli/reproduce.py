"""`bcs reproduce`."""

from pathlib import Path

import click

from bcs.cli import config
from bcs.cli.overrides import parse
from bcs.cli.sweep import complete, grid_of, print_estimate, require_no_errors
from bcs.cli.terminal import print_table
from bcs.results.store import Store
from bcs.sweep.engine import Workload

NAMES = sorted(path.stem for path in (config.FOLDER / "experiment").glob("*.yaml"))


@click.command()
@click.argument("name", type=click.Choice([*NAMES, "all"]), metavar="NAME")
@click.argument("overrides", nargs=-1, shell_complete=config.complete_overrides)
@click.option("--full", is_flag=True, help="Use the paper's own grid.")
@click.option("--dry-run", is_flag=True, help="Print the number of solves and a time estimate, and stop.")
@click.option(
    "--format", "suffix", type=click.Choice(["png", "svg", "pdf"]), default="png", show_default=True
)
def command(name: str, overrides: tuple[str, ...], full: bool, dry_run: bool, suffix: str) -> None:
    """Redraw a figure of the two papers into out= (figures/ by default). A rerun resumes.

    NAME is annealing_fig1 to annealing_fig8, annealing_table2, mem_fig1 to mem_fig5, overview, or all.
    """
    from bcs import papers
    from bcs.plots import canvas

    plans = []
    for each in NAMES if name == "all" else [name]:
        grid = grid_of(config.Composer(), [parse(text) for text in (*overrides, f"experiment={each}")], full)
        settings = grid.blocks[0].config
        out = Path(settings["out"] or "figures")
        plans.append(
            (
                out / f"{each}.{suffix}",
                grid,
                settings["figure"],
                Store(out / settings["figure"].get("rows", each)),
            )
        )
    if not dry_run:
        for path, grid, _, store in plans:
            store.check_output(path, grid.record)
        sum((Workload.of(grid, store) for _, grid, _, store in plans), Workload()).require_budget()

    for path, grid, options, store in plans:
        click.echo(f"{path.stem}: {options['title']}")
        if dry_run:
            print_estimate(grid, store)
            continue
        if options["draw"] in papers.FROM_ROWS:
            require_no_errors(complete(grid, store))
        experiment = papers.Experiment(options, grid, store.folder, print_table)
        figure = canvas.styled((papers.FROM_ROWS | papers.FROM_SOLVES)[options["draw"]])(experiment)
        figure.suptitle(experiment.caption, fontsize=10, parse_math=False)
        canvas.save(figure, path)
        click.echo(f"figure: {path}")
