"""Figures in the house style, and saving them."""

import textwrap
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bcs.core.errors import InputError
from bcs.files import atomic

FORMATS = (".png", ".svg", ".pdf")
# Names come from users, so a dollar sign in one must not start a formula.
styled = matplotlib.rc_context(
    {"font.size": 9, "axes.titlesize": 9, "text.parse_math": False, "pdf.fonttype": 42, "savefig.dpi": 200}
)


def grid(count: int, columns: int, width: float = 2.9, height: float = 2.75) -> tuple[Figure, list[Axes]]:
    """A figure with `count` axes, each of about the given size in inches."""
    rows = -(-count // columns)
    figure = Figure((columns * width + 0.8, rows * height + 0.35), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def wrapped(text: str, width: int = 38) -> str:
    """Lines break only after commas, where they can."""
    glued = text.replace(" ", "\N{NO-BREAK SPACE}").replace(",\N{NO-BREAK SPACE}", ", ")
    return textwrap.fill(glued, width, max_lines=4).replace("\N{NO-BREAK SPACE}", " ")


def require_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot draw to {path}. Choose from: {', '.join(FORMATS)}")


@styled
def save(figure: Figure, path: Path) -> None:
    require_format(path)
    with atomic(path) as temporary:
        figure.savefig(temporary)
