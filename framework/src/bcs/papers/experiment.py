"""What a drawing function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bcs.solving.cell import component
from bcs.sweep.grid import Grid


@dataclass
class Experiment:
    options: dict[str, Any]  # the config's `figure`
    grid: Grid
    rows: Path
    print_table: Callable[[Sequence[str], Sequence[Sequence[Any]]], None]

    @property
    def caption(self) -> str:
        """The title, with the solvers and back ends that made the figure."""
        made_by: dict[str, None] = {}
        for block in self.grid.blocks:
            solver = component(block.first.solver)
            note = getattr(solver, "note", None)
            made_by[
                ("theory " if block.role == "theory" else "") + solver.name + (f" ({note})" if note else "")
            ] = None
        return f"{self.options['title']}\nmade by {', '.join(made_by)}"
