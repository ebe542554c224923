"""`bcs solve`: from a user's files to a checked answer."""

import json
import math
import os
import re
import sys
from contextlib import redirect_stdout
from itertools import takewhile
from typing import Any

import click
import numpy as np
from click.shell_completion import CompletionItem

import bcs
from bcs import files
from bcs.cli.summary import Summary
from bcs.cli.terminal import spinner
from bcs.files.images import LOSSLESS
from bcs.files.table import DECIMALS, listed

OVERRIDE = re.compile(r"[+~]*[\w./]+=.*")
TABLES = click.Choice(["A", "y", "both", "none"])


def level(word: str) -> float:
    """A number, kept whole if it is, so that the answer is written as the levels were."""
    value = float(word)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def complete_words(
    ctx: click.Context, param: click.Parameter, incomplete: str
) -> list[str] | list[CompletionItem]:
    """Overrides once a word has come as far as a dot or an equals sign, and file names otherwise."""
    from bcs.cli.config import complete_overrides

    is_override = re.match(r"(solver|selector|prior|channel)[.=]", incomplete)
    return complete_overrides(ctx, param, incomplete) if is_override else [CompletionItem(incomplete, "file")]


def sides(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+([ x,]\d+)*", text):
        raise ValueError(f"give one to three whole numbers, such as 48 64, not '{text}'")
    return tuple(map(int, re.findall(r"\d+", text)))


class Solve(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click's options take a fixed number of values, so the sides of --shape are joined into one."""
        if "--shape" in args:
            start = args.index("--shape") + 1
            numbers = list(takewhile(str.isdigit, args[start:]))
            args[start : start + len(numbers)] = [" ".join(numbers)] * bool(numbers)
        return super().parse_args(ctx, args)


@click.command("solve", cls=Solve)
@click.argument(
    "words",
    nargs=-1,
    required=True,
    metavar="A_FILE [Y_FILE] [KEY=VALUE]...",
    shell_complete=complete_words,
)
@click.option("-o", "--output", type=click.Path(), help="Write x here, in the format that the suffix names.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("--all", "find_all", is_flag=True, help="List every solution, where that is affordable.")
@click.option("--best-attempt", is_flag=True, help="Write the output even if nothing fits.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Stop the search then. auto stops at 30.")
@click.option("--density", type=float, help="The share of ones. Estimated if left out.")
@click.option("--noise-std", type=float, help="The noise's standard deviation. Estimated if left out.")
@click.option("--exact", is_flag=True, help="The digits are exact, as with money: no rounding and no noise.")
@click.option("--levels", type=level, nargs=2, default=(0, 1), metavar="LOW HIGH", help="The values of x.")
@click.option("--default-model", type=click.Path(), help="A guess from 0 to 1 for each unknown.")
@click.option("--seed", type=int, help="Seeds the solver's random choices.")
@click.option("--shape", type=sides, metavar="[DEPTH] [HEIGHT] WIDTH", help="x is a line, picture or volume.")
@click.option("--calibrate", is_flag=True, help="y = gain A x + offset, with both unknown.")
@click.option("--a-var", "--a-sheet", metavar="NAME", help="The variable or sheet that holds A.")
@click.option("--y-var", "--y-sheet", metavar="NAME", help="The variable, sheet or column (or 'last') of y.")
@click.option("--header", type=TABLES, help="Which tables have names in their first row.")
@click.option("--labels", type=TABLES, help="Which tables have names in their first column.")
@click.option("--decimal", type=click.Choice(list(DECIMALS)), help="The decimal mark of text files.")
@click.option("--transpose", is_flag=True, help="A's file has a column for each measurement.")
def command(
    words: tuple[str, ...],
    output: str | None,
    as_json: bool,
    best_attempt: bool,
    default_model: str | None,
    a_var: str | None,
    y_var: str | None,
    header: str | None,
    labels: str | None,
    decimal: str | None,
    transpose: bool,
    **options: Any,
) -> None:
    """Recover x from y = A x, and check the answer. One file may hold both A and y.

    \b
      bcs solve A.csv y.csv -o x.csv
      bcs solve data.mat --levels -1 1 --json
      bcs solve ms_08_100_000.dat --time-limit 60

    Reads CSV, TSV and whitespace text, .xlsx, .npy, .npz, .mat, .h5, .mtx and `m n` systems. KEY=VALUE
    chooses a solver, selector, prior or channel and sets its options. Exits with 3 if nothing fits.
    """
    overrides = [word for word in words if OVERRIDE.fullmatch(word) and not os.path.exists(word)]
    paths = [word for word in words if word not in overrides]
    if len(paths) not in (1, 2):
        raise bcs.InputError(f"give A's file and y's, or one that holds both, not: {listed(paths) or 'none'}")
    arguments = {key: value for key, value in options.items() if value is not None}
    if overrides:
        from bcs.cli.config import solver_arguments  # loads Hydra

        groups = [word.partition("=")[0].lstrip("+") for word in overrides]
        if options["shape"] and "prior" not in groups and any(key.startswith("prior.") for key in groups):
            overrides.insert(0, "prior=ising")
        arguments = solver_arguments(overrides) | arguments
    if output:
        files.check_output(output, [*paths, default_model])
        files.check_writable(output, images=True)

    mark = DECIMALS.get(decimal or "")
    a_layout, y_layout = (files.Layout(_says(header, table), _says(labels, table), mark) for table in "Ay")
    system = files.read_system(
        *paths, a_var=a_var, y_var=y_var, a_layout=a_layout, y_layout=y_layout, transpose=transpose
    )
    if default_model:
        arguments["default_model"] = files.read_default_model(default_model, system.names, mark)
    if system.y.ndim == 2 and options["find_all"]:
        raise bcs.InputError("--all takes one right-hand side at a time")
    if output:
        shape = _picture_shape(output, options["shape"], system)
        files.check_writable(output, shape or (system.A.shape[1], *system.y.shape[1:]), images=True)

    with spinner() as progress, redirect_stdout(sys.stderr):
        result = bcs.solve(system.A, system.y, progress=progress, **arguments)

    fits = [status.is_fit for status in (result.status if system.y.ndim == 2 else [result.status])]
    is_written = bool(output) and (any(fits) or best_attempt)
    if output and is_written and system.y.ndim == 2:
        _write_batch(output, result, system, best_attempt)
    elif output and is_written:
        _write(output, result, system, shape, options["levels"], options["find_all"])
    if as_json:
        named = {key: names for key, names in (("names", system.names), ("y_names", system.y_names)) if names}
        click.echo(json.dumps(result.as_dict() | named))
    else:
        for key, text in Summary(
            result, system, options["levels"][1], output if is_written else None, options["find_all"]
        ):
            click.echo(f"{key:<9} {text}")
    for remark in filter(None, [result.info.get("note"), *result.info.get("hints", [])]):
        click.echo(remark, err=True)
    if output and not is_written:
        click.echo(f"x does not fit, so {output} was not written. --best-attempt writes it anyway.", err=True)
    if not all(fits):
        raise SystemExit(3)


def _says(choice: str | None, table: str) -> bool | None:
    """What --header or --labels says of one table."""
    return {table: True, "both": True, "none": False}.get(choice or "")


def _is_image(path: str) -> bool:
    return path.lower().endswith(LOSSLESS)


def _picture_shape(
    output: str, shape: tuple[int, ...] | None, system: files.System
) -> tuple[int, int] | None:
    """The shape in which to write x. An image is square unless the user says otherwise."""
    if shape and len(shape) != 2 and _is_image(output):
        raise bcs.InputError(f"an image has two axes, and --shape has {len(shape)}. Write an array file")
    if (len(shape or ()) != 2 or system.y.ndim == 2) and not _is_image(output):
        return None
    if system.y.ndim == 2:
        raise bcs.InputError(f"a picture holds one answer, and y has {system.y.shape[1]} columns")
    n = system.A.shape[1]
    height, width = shape or (math.isqrt(n), math.isqrt(n))
    if height * width != n:
        raise bcs.InputError(f"x has {n} entries, not {height} x {width}. Give --shape HEIGHT WIDTH")
    return height, width


def _write(
    path: str,
    result: bcs.Result,
    system: files.System,
    shape: tuple[int, int] | None,
    levels: tuple[float, float],
    find_all: bool,
) -> None:
    if shape and _is_image(path):
        files.write_image(path, (result.x == max(levels)).reshape(shape))
    elif shape:
        files.write_array(path, "x", result.x.reshape(shape))
    elif find_all and result.alternatives:
        files.write_array(path, "x", np.column_stack([result.x, *result.alternatives]), system.names)
    else:
        files.write_array(path, "x", result.x, system.names)


def _write_batch(path: str, result: bcs.Result, system: files.System, best_attempt: bool) -> None:
    """A column that does not fit keeps its place. It holds NaN, or on request its best attempt."""
    failed = np.array([not status.is_fit for status in result.status])
    x, headings = np.ma.masked_array(result.x), system.y_names
    if not best_attempt:
        x[:, failed] = np.ma.masked
    elif headings or system.names:
        names = headings or [f"x{at + 1}" for at in range(len(failed))]
        headings = [
            name + f" ({status})" * (not status.is_fit)
            for name, status in zip(names, result.status, strict=True)
        ]
    files.write_array(path, "x", x, system.names, headings)
    if failed.any():
        content = "their best attempts" if best_attempt else "NaN. --best-attempt writes their best attempts"
        columns = listed([str(at + 1) for at in np.flatnonzero(failed)])
        click.echo(f"The columns of {path} that do not fit ({columns}) hold {content}.", err=True)
