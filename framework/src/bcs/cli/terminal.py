"""Progress and tables on a terminal. Progress goes to stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click

PATH = click.Path(path_type=Path)  # the type of a command's files and folders


def duration(seconds: float) -> str:
    for unit, size in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        texts = (f"{value:.6g}" if isinstance(value, float) else value for value in row)
        table.add_row(*("-" if text is None else str(text) for text in texts))
    Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


@contextlib.contextmanager
def spinner(enabled: bool = True) -> Iterator[Callable[[str], None]]:
    """Yields a function that shows what a solver is doing."""
    if not (enabled and sys.stderr.isatty()):
        yield lambda message: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("solving")
        yield lambda message: progress.update(task, description=message)


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that counts finished solves. A log file gets a line every half minute."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), speed_estimate_period=120) as progress:
            task = progress.add_task("solving", total=total)
            yield lambda count: progress.advance(task, count)
        return
    start, done, next_line = time.monotonic(), 0, 5.0

    def advance(count: int) -> None:
        nonlocal done, next_line
        done += count
        if done and (elapsed := time.monotonic() - start) > next_line:
            next_line = elapsed + 30
            click.echo(
                f"{done:,} of {total:,} solves, {duration(elapsed * (total / done - 1))} left", err=True
            )

    yield advance
