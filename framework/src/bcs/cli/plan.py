"""`bcs plan`."""

import click

from bcs.builtin.auto import candidates
from bcs.cli.terminal import print_table, spinner
from bcs.core.contract import Algorithm
from bcs.core.errors import InputError, require_range
from bcs.registry import build, registry
from bcs.solving.advice import measurements_needed
from bcs.solving.cell import Cell, Spec
from bcs.solving.method import takes_selector
from bcs.sweep.planning import measure_need

MOST_TRIED = 2_000  # unknowns


@click.command()
@click.option(
    "-n", "--n", "--size", "n", type=int, default=100, show_default=True, help="The number of unknowns."
)
@click.option("--density", type=float, default=0.2, show_default=True, help="The share of ones.")
@click.option("--noise-std", type=float, default=0.0, help="Of y, for A with entries N(0, 1/n).")
@click.option("--solver", "solvers", multiple=True, help="May be repeated.  [default: auto and its members]")
@click.option(
    "--trials", type=click.IntRange(1), default=5, show_default=True, help="Instances that must all succeed."
)
@click.option("--time-limit", type=float, default=0.5, show_default=True, help="Seconds for each solve.")
@click.option(
    "--seconds",
    type=float,
    default=4.0,
    show_default=True,
    help="Of trials for each solver; 0 for theory alone.",
)
def command(
    n: int,
    density: float,
    noise_std: float,
    solvers: tuple[str, ...],
    trials: int,
    time_limit: float,
    seconds: float,
) -> None:
    """Say how many Gaussian float64 measurements each solver needs: by theory, and by trying it here."""
    build("problem", "hadamard", n=n, noise_std=noise_std)
    require_range("--time-limit", time_limit, 0)
    prior = Spec.of("prior", {"name": "bernoulli", "density": density})

    def line(name: str) -> tuple[str, str, str]:
        solver: Algorithm = build("solver", name)
        if solver.charge(n):
            raise InputError(f"{name} costs money, and planning would take dozens of solves")
        if n > solver.max_n:
            return name, "-", f"takes at most {solver.max_n:,} unknowns"
        theory = solver.theory
        predicts = theory in registry().entries("theory") and not (noise_std or takes_selector(solver))
        predicted = f"{measurements_needed(n, density, theory):,} ({theory})" if predicts else "-"
        if not seconds or n > MOST_TRIED:
            return name, predicted, "not tried"

        def cell_at(m: int) -> Cell:
            problem = Spec.of("problem", {"name": "gaussian", "n": n, "alpha": m / n, "noise_std": noise_std})
            selector = Spec.of("selector", {"name": "bayes"})
            return Cell(problem, prior, Spec.of("solver", {"name": name}), selector, 0, time_limit, True)

        need = measure_need(cell_at, n, trials, seconds)
        if need.enough is None:
            return (
                name,
                predicted,
                f"more than {need.too_few:,}" if need.too_few else "too slow for --seconds",
            )
        close = need.enough - need.too_few <= max(need.enough // 50, 1)
        return name, predicted, f"{need.enough:,}" if close else f"{need.too_few + 1:,} to {need.enough:,}"

    lines = []
    with spinner() as progress:
        for name in solvers or ["auto", *candidates()]:
            progress(name)
            lines.append(line(name))
    print_table(("solver", "by theory", "by trial"), lines)
    click.echo(
        f"By trial: the fewest measurements with which {trials} of {trials} instances were exact, "
        f"within {time_limit:g} s each."
    )
    if noise_std:
        click.echo("The theories are for exact data. Leave out --noise-std to see their figures.")
