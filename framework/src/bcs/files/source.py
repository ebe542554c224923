"""Opens a file by its suffix, and picks one of its arrays."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from bcs.core.errors import InputError
from bcs.files import arrays
from bcs.files.bulk import read_bulk
from bcs.files.equations import is_equations
from bcs.files.images import IMAGES, read_grey
from bcs.files.sheets import read_workbook
from bcs.files.table import Layout, Table, Variables, listed, reading
from bcs.files.text import read_lines, read_text

READERS: dict[str, Callable[[Path, Layout], Variables]] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": arrays.read_mat,
    **dict.fromkeys((".h5", ".hdf5"), arrays.read_hdf5),
    **dict.fromkeys((".mtx", ".mm"), arrays.read_matrix_market),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys(IMAGES, lambda path, layout: {"": lambda: Table(read_grey(path))}),
}
USUAL_NAMES = {
    "A": ("a", "phi", "matrix", "design"),
    "y": ("y", "b", "rhs", "measurements", "results"),
    "x": ("x", "signal"),
    "default_model": ("default_model", "default", "prior"),
}
OPTIONS = {"A": "--a-var", "y": "--y-var", "x": "--var"}


def usual(role: str, names: list[str]) -> list[str]:
    """Those of `names` that people give to this role; its own name beats the others."""
    leaves = {name: name.rpartition(".")[2].strip() for name in names}
    return [name for name in names if leaves[name] == role] or [
        name for name in names if leaves[name].lower() in USUAL_NAMES[role]
    ]


class Source:
    """One file. Any suffix without a reader of its own is text."""

    def __init__(self, path: str | Path, layout: Layout, is_vector: bool = False) -> None:
        self.path, self.layout, self.is_vector = Path(path), layout, is_vector
        self.reader = READERS.get(self.path.suffix.lower())
        self.advice = "In Octave, use save -v7" if self.reader is arrays.read_mat else ""

    @cached_property
    def lines(self) -> list[str]:
        return read_lines(self.path)

    def _text(self) -> Table:
        table = read_bulk(self.path, self.layout, self.is_vector)
        return table or read_text(self.lines, self.layout, self.is_vector)

    def holds_equations(self) -> bool:
        with reading(self.path):
            return self.reader is None and is_equations(self.lines)

    @cached_property
    def variables(self) -> Variables:
        if self.reader is None:
            return {"": self._text}
        with reading(self.path, self.advice):
            variables = self.reader(self.path, self.layout)
            if not variables:
                raise InputError("it holds no array of numbers")
        return variables

    def choose(self, role: str, name: str | None, taken: str | None = None) -> str:
        """The variable that is named, or else the only one, or the only one with a usual name."""
        names = [other for other in self.variables if other != taken]
        if name is not None:
            if name in self.variables:
                return name
            choices = f"It holds: {listed(names)}" if any(names) else "It holds one array, without a name"
            raise InputError(f"{self.path} has no variable or sheet '{name}'. {choices}")
        candidates = names if len(names) == 1 else usual(role, names)
        if len(candidates) != 1:
            fix = f"Say which with {OPTIONS[role]} NAME" if role in OPTIONS else f"Name it {role}"
            raise InputError(f"{self.path} holds {listed(names)}, and {role} could be any of them. {fix}")
        return candidates[0]

    def load(self, name: str) -> Table:
        with reading(self.path, self.advice):
            table = self.variables[name]()
            values, what = table.values, name or "the array"
            is_long = values.dtype == object and all(isinstance(value, int) for value in values.flat)
            if values.dtype.kind not in "biufc" and not is_long:
                raise InputError(f"{what} must hold numbers, not {values.dtype}")
            if values.ndim > 2:
                raise InputError(f"{what} has the shape {values.shape}, and must be a vector or a matrix")
        return table

    def read(self, role: str, name: str | None = None) -> Table:
        return self.load(self.choose(role, name))
