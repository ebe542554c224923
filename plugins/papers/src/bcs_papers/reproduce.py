"""`bcs reproduce`."""

from pathlib import Path

import click

from bcs.app import sweeps
from bcs_papers.experiment import Experiment

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("conf/experiment/*.yaml"))


@click.command()
@click.argument("name", type=click.Choice([*NAMES, "all"]), metavar="NAME")
@click.argument("overrides", nargs=-1, shell_complete=sweeps.complete_overrides)
@click.option("--full", is_flag=True, help="Use the paper's own grid.")
@click.option("--dry-run", is_flag=True, help="Print the number of solves and a time estimate, and stop.")
@click.option(
    "--format", "suffix", type=click.Choice(["png", "svg", "pdf"]), default="png", show_default=True
)
def command(name: str, overrides: tuple[str, ...], full: bool, dry_run: bool, suffix: str) -> None:
    """Redraw a figure of the two papers into out= (figures/ by default). A rerun resumes.

    NAME is annealing_fig1 to annealing_fig8, annealing_table2, mem_fig1 to mem_fig5, overview, or all.
    """
    experiments = [Experiment(each, overrides, full, suffix) for each in (NAMES if name == "all" else [name])]
    if not dry_run:
        for experiment in experiments:
            experiment.sweep.check_output(experiment.path)
        sweeps.require_budget(*(experiment.sweep.workload() for experiment in experiments))

    for experiment in experiments:
        click.echo(f"{experiment.path.stem}: {experiment.options.title}")
        if dry_run:
            experiment.sweep.print_estimate()
            continue
        from bcs.app import figures  # these load matplotlib and scikit-learn
        from bcs_papers.drawings import draw

        figures.save(draw(experiment), experiment.path)
        click.echo(f"figure: {experiment.path}")
