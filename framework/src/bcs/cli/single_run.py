"""One job of `bcs run`: solve the trials that are not stored yet, and print a summary."""

import json
from pathlib import Path

import click
import numpy as np

from bcs.cli import config
from bcs.cli.terminal import duration, spinner
from bcs.core.cores import all_threads
from bcs.core.errors import InputError, SolverError, describe
from bcs.core.priors import has_side_information
from bcs.core.problem import Instance
from bcs.core.solution import Context
from bcs.registry import build_node, registry
from bcs.results.columns import Row
from bcs.results.store import Store
from bcs.solving import trial
from bcs.solving.advice import hints, unused_hint
from bcs.solving.cell import Cell, component
from bcs.sweep.engine import charge
from bcs.sweep.grid import Block, Config


def run_trials(settings: Config, priced: list[int], alone: bool) -> None:
    """`priced` holds the keys of the paid solves that the command's budget covers."""
    cell = Block(settings).first
    store = Store(settings["out"])
    store.record({"command": "run", "config": settings, "versions": config.versions()})
    store.set_damaged_aside()
    keys = np.sort(cell.keys(np.arange(settings["trials"])))
    stored = {
        row["key"]: row for table in store.tables(keys) for row in table.to_pylist() if not row["error"]
    }

    rows, notes = [], []
    for row in trial.blank_rows(cell, range(settings["trials"])):
        picture = store.folder / f"image-{row['key'] % 2**32:08x}.png"
        lost_picture = cell.problem.name == "image" and not picture.exists() and not charge(cell)
        if row["key"] in stored and not lost_picture:
            rows.append(stored[row["key"]])
        elif charge(cell) and row["key"] not in priced:
            raise InputError(
                "a paid solver needs all its jobs on the command line, so that their cost is known"
            )
        else:
            notes = _solve(cell, row, store, picture, alone)
            rows.append(row)
        notes += [f"picture: {picture}"] if picture.exists() and len(rows) == settings["trials"] else []

    lines = [_title(cell, rows[0]), "  " + _outcome(rows)]
    if prediction := _prediction(cell, settings["theory"]):
        lines.append(f"  {prediction}")
    reused = " (stored earlier)" if len(stored) == len(rows) else ""
    click.echo("\n".join([*lines, *(f"  {note}" for note in notes), f"  rows: {store.folder}{reused}"]))


def _solve(cell: Cell, row: Row, store: Store, picture: Path, alone: bool) -> list[str]:
    """Fill in the row and store it. Returns hints for the user."""
    try:
        with spinner(enabled=alone) as progress:
            outcome, instance, answer = trial.attempt(
                cell, row["trial"], Context(threads=all_threads(), progress=progress)
            )
    except InputError:
        raise
    except Exception as error:
        store.append([row | {"error": describe(error)}])
        failure = SolverError(f"{cell.solver.name} failed: {describe(error)}")
        if not alone:  # Hydra raises a job's error only when all jobs have ended
            click.echo(f"{_title(cell, row)}\n  {failure}", err=True)
        raise failure from None
    row |= outcome
    if answer.was_interrupted:
        click.echo(f"{_title(cell, row)}\n  {_outcome([row])}")
        raise KeyboardInterrupt
    store.append([row])
    if instance.shape:
        _draw(picture, instance, answer.solution.estimate)
    return [hint for hint in hints(answer) if "--" not in hint] + unused_hint(
        row["solver"], json.loads(row["info"])
    )


def _draw(path: Path, instance: Instance, estimate: np.ndarray) -> None:
    from bcs.plots.images import draw_recovery

    draw_recovery(path, instance, estimate)


def _title(cell: Cell, row: Row) -> str:
    solver = row["solver"] + (f" ({row['note']})" if row["note"] else "")
    sizes = [f"{name}={row[name]}" for name in ("n", "m") if name in row]
    sizes += [f"{name}={row[name]:.4g}" for name in ("alpha", "density", "noise_std") if row.get(name)]
    prior = "" if row["prior"] == "bernoulli" else f", prior {row['prior']}"
    prior += " (side information)" * has_side_information(component(cell.prior))
    prior += f", channel {row['channel']}" * cell.has_channel
    selector = f", selector {row['selector']}" if row.get("selector") and row.get("lam") is not None else ""
    return f"{solver}{selector} on {row['problem']} {' '.join(sizes)}{prior}"


def _outcome(rows: list[Row]) -> str:
    seconds = duration(float(np.mean([row["seconds"] for row in rows])))
    scored = rows[0].get("mse") is not None
    mse = [f"MSE {np.mean([row['mse'] for row in rows]):.3g}"] if scored else []
    if len(rows) > 1:
        statuses = [row["status"] for row in rows]
        counts = [f"{statuses.count(status)} {status}" for status in sorted(set(statuses))]
        exact = [f"{sum(row['exact'] for row in rows)} exact"] if scored else []
        return f"{len(rows)} trials: " + ", ".join([*counts, *exact, *mse, f"{seconds} each"])
    row, info = rows[0], json.loads(rows[0]["info"])
    parts = ["exact" if row["exact"] else f"{row['bit_errors']:,} wrong bits"] if scored else []
    parts += [*mse, f"residual {row['residual']:.2g}"]
    parts += [f"lambda {row['lam']:.3g}"] if row["lam"] is not None else []
    parts += [seconds + (f" (by {info['member']})" if "member" in info else "")]
    parts += [f"stopped early: {info['limit']}"] if "limit" in info else []
    return f"{row['status']}: " + ", ".join(parts)


def _prediction(cell: Cell, chosen: Config | None) -> str | None:
    """What the chosen theory, or else the solver's own, says of this setting."""
    alpha, own = cell.source.alpha, component(cell.solver).theory
    applies = cell.problem.name == "gaussian" and own in registry().entries("theory")
    if alpha is None or not (chosen or applies):
        return None
    forecast = cell.forecast(build_node("theory", chosen or {"name": own}))
    if forecast.objection:
        return forecast.objection if chosen else None
    claims = []
    if (critical := forecast.critical_alpha()) is not None:
        claims.append(f"exact above alpha={critical:.3f}")
    is_clear = critical is not None and alpha >= max(critical, 0.5) and not chosen  # and needs no solving
    if forecast.has_mse and not is_clear:
        claims.append(f"MSE {forecast.mse(alpha):.3g}")
    return f"theory {forecast.theory.name}, for large n: {', '.join(claims)}"
