"""`bcs measure`: a signal to A and y, for trying the round trip."""

import math
import shlex
from contextlib import ExitStack
from pathlib import Path

import click
import numpy as np

from bcs import files
from bcs.builtin.problems import find_ensemble
from bcs.core.errors import InputError, require_range
from bcs.core.limits import MAX_ENTRIES, enough_memory
from bcs.core.sensing import Sensing
from bcs.files.images import IMAGES
from bcs.files.table import DECIMALS


@click.command("measure")
@click.argument("signal", type=click.Path())
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(),
    default=["measured.npz"],
    show_default=True,
    help="One .npz, .mat or .xlsx file for both. Give it twice for A's file and y's.",
)
@click.option("--alpha", default=0.6, show_default=True, help="Measurements per unknown.")
@click.option("--matrix", default="gaussian", show_default=True, help="The problem that draws A.")
@click.option("--noise-std", default=0.0, help="The standard deviation of the noise added to y.")
@click.option("--size", type=int, help="Reduce an image to SIZE x SIZE first.")
@click.option("--var", metavar="NAME", help="The variable or sheet that holds the signal.")
@click.option("--decimal", type=click.Choice(list(DECIMALS)), help="The decimal mark of a text file.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds A and the noise.")
def command(
    signal: str,
    outputs: tuple[str, ...],
    alpha: float,
    matrix: str,
    noise_std: float,
    size: int | None,
    var: str | None,
    decimal: str | None,
    seed: int,
) -> None:
    """Measure a two-level SIGNAL or image with a random A, and print the command that recovers it.

    \b
      bcs measure picture.png --size 32 --alpha 0.5
      bcs measure x.csv --matrix bernoulli01 -o A.csv -o y.csv
    """
    require_range("--alpha", alpha, 0, 1)
    require_range("--noise-std", noise_std, 0)
    ensemble = find_ensemble(matrix, "--matrix")
    if len(outputs) > 2 or len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise InputError("give -o once, or twice with different files: for A, then for y")
    for path in outputs:
        files.check_output(path, [signal])
        files.check_writable(path, holds_two=len(outputs) == 1)

    x = files.read_array(signal, size, var, DECIMALS.get(decimal or ""))
    levels = _levels(x, signal)
    m, n = math.floor(alpha * x.size + 1e-9), x.size
    if not m:
        raise InputError(f"--alpha {alpha} gives no measurement of {n} values. Raise it")
    if m * n > MAX_ENTRIES:
        raise InputError(
            f"A would be {m:,} x {n:,}, past the limit of {MAX_ENTRIES:,} stored entries. Reduce an image "
            "with --size, or use `bcs run problem=image problem.matrix=hadamard`, which stores no A"
        )
    files.check_writable(outputs[0], (m, n))

    rng = np.random.default_rng(seed)
    with enough_memory(f"A, which is {m:,} x {n:,}", 8 * m * n):
        A = Sensing(ensemble().matrix(m, n, rng)).dense
    y = A @ x.ravel() + noise_std * rng.standard_normal(m)
    if len(outputs) == 1:
        files.write_variables(outputs[0], {"A": A, "y": y})
    else:
        with ExitStack() as both:  # neither file is replaced until both are written
            for path, name, values in zip(outputs, "Ay", (A, y), strict=True):
                files.write_array(both.enter_context(files.atomic(path)), name, values)

    words: list[object] = ["bcs", "solve", *outputs]
    if levels != [0, 1]:
        words += ["--levels", *levels]
    if noise_std:
        words += ["--noise-std", noise_std]
    if x.ndim == 2:
        words += ["--shape", *x.shape]
    words += ["-o", f"{Path(signal).stem}_recovered{'.png' if signal.lower().endswith(IMAGES) else '.csv'}"]
    click.echo(f"Wrote {m:,} measurements of {n:,} unknowns. To recover them:", err=True)
    click.echo(shlex.join(map(str, words)))


def _levels(x: np.ndarray, path: str) -> list[float]:
    values = np.unique(x)
    if len(values) > 2 or np.iscomplexobj(x) or not np.isfinite(values).all():
        shown = ", ".join(map(str, values[:5].tolist())) + ", ..." * (len(values) > 5)
        raise InputError(f"{path} must hold two real values, such as 0 and 1, but it holds {shown}")
    levels = values.tolist() if len(values) == 2 else [0, values.sum().item() or 1]
    return [int(value) if value % 1 == 0 else value for value in levels]
