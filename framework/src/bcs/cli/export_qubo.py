"""`bcs export-qubo`."""

import shutil
from pathlib import Path

import click
import numpy as np

from bcs.cli import config
from bcs.core.contract import Prior, Sampler
from bcs.core.errors import InputError, require_range
from bcs.core.qubo import Qubo
from bcs.files import atomic, check_output, read_system
from bcs.registry import build_node
from bcs.results.store import named_files
from bcs.solving.inputs import as_problems
from bcs.solving.trial import draw

FORMATS = (".bqm", ".coo", ".npz")


@click.command()
@click.argument(
    "arguments", nargs=-1, metavar="[A [Y]] [KEY=VALUE]...", shell_complete=config.complete_overrides
)
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="A .bqm, .coo or .npz file."
)
def command(arguments: tuple[str, ...], output: Path) -> None:
    """Write lambda sum(x) + |A x - y|^2, for your files or for the problem that `bcs run` would solve.

    A default model, or a prior with correlated bits, adds its own terms.

    \b
    .bqm  dimod's own format, for dimod.BinaryQuadraticModel.from_file
    .coo  text lines `i j value` with i <= j; the constant is in a comment
    .npz  `Q` (symmetric), `offset` and `lam`, with energy x^T Q x + offset
    """
    files = [text for text in arguments if "=" not in text or Path(text).is_file()]
    if output.suffix not in FORMATS or len(files) > 2:
        raise InputError(f"give at most two input files, and an output that ends in {', '.join(FORMATS)}")
    block = config.single(text for text in arguments if text not in files)
    check_output(output, [*files, *named_files(block.config)])
    if files:
        if any(text.startswith(("prior", "channel")) for text in arguments if text not in files):
            raise InputError("prior= and channel= go with a generated problem, or with problem=file")
        system = read_system(*files)
        problem, *more = as_problems(system.A, system.y)
        if more:
            raise InputError(f"a QUBO holds one right-hand side, and y has {len(more) + 1}")
    else:
        problem = draw(block.first, 0)[0].problem
    require_range("the number of unknowns of a QUBO", problem.n, 1, Sampler.max_n)
    if not (problem.is_linear and problem.prior.offers(Prior.qubo_terms)):
        raise InputError("a QUBO holds only the Gaussian channel, and a prior that has quadratic terms")
    lam = float(build_node("selector", block.config["selector"]).select(problem))
    qubo = Qubo.of(problem, lam)

    with atomic(output) as temporary, temporary.open("wb") as file:
        if output.suffix == ".npz":
            np.savez(file, Q=qubo.matrix, offset=qubo.offset, lam=lam)
        elif output.suffix == ".bqm":
            shutil.copyfileobj(qubo.to_bqm().to_file(), file)
        else:
            file.write(f"# vartype=BINARY\n# offset={qubo.offset!r}\n".encode())
            for i, row in enumerate(qubo.matrix):  # dimod's reader takes no exponents
                terms = ((j, row[j] * (1 if j == i else 2)) for j in range(i, problem.n) if j == i or row[j])
                file.write(
                    "".join(
                        f"{i} {j} {np.format_float_positional(value, trim='0')}\n" for j, value in terms
                    ).encode()
                )
    click.echo(f"{output}: {problem.n:,} variables, lambda {lam:.6g}")
