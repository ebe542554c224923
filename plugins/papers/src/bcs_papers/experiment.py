"""What a drawing function is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bcs.app import sweeps


@dataclass
class Options:
    """The `figure` of an experiment file."""

    title: str
    draw: str  # the name of a drawing function
    rows: str | None = None  # the folder of rows, where figures share one
    # Of phase diagrams:
    metric: str = "mse"
    x: str = "density"
    columns: int | None = None
    order: list[str] = field(default_factory=lambda: ["n"])


class Experiment:
    def __init__(self, name: str, overrides: Sequence[str], full: bool, suffix: str) -> None:
        self.grid = sweeps.compose([*overrides, f"experiment={name}"], full)
        self.options = Options(**self.grid.config["figure"])
        out = Path(self.grid.config["out"] or "figures")
        self.path = out / f"{name}.{suffix}"
        self.sweep = sweeps.Sweep(self.grid, out / (self.options.rows or name))

    @property
    def caption(self) -> str:
        """The title, with the solvers and back ends that made the figure."""
        made_by: dict[str, None] = {}
        for block in self.grid.blocks:
            solver = sweeps.component(block.first.solver)
            note = None if block.role == "theory" else solver.note
            made_by[
                ("theory " if block.role == "theory" else "") + solver.name + (f" ({note})" if note else "")
            ] = None
        return f"{self.options.title}\nmade by {', '.join(made_by)}"
