"""The columns of every row. Each option of a component adds one more, such as `solver.reads`."""

from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]

SETTINGS = {
    "problem": "string",
    "prior": "string",
    "channel": "string",
    "solver": "string",
    "note": "string",
    "selector": "string",
    "n": "int64",
    "alpha": "float64",
    "density": "float64",
    "noise_std": "float64",
    "time_limit": "float64",
    "paired": "bool",
}
OUTCOMES = {
    "m": "int64",
    "scale": "float64",
    "seed": "int64",
    "trial": "int64",
    "lam": "float64",
    "status": "string",
    "mse": "float64",
    "exact": "bool",
    "bit_errors": "int64",
    "residual": "float64",
    "seconds": "float64",
    "error": "string",
    "info": "string",
    "key": "int64",
}
THEORY = "theory:"  # how the `solver` column starts for a theory's rows


def option_column(group: str, option: str) -> str:
    shared = {
        "problem": ("n", "alpha", "noise_std", "density"),
        "prior": ("density",),
        "channel": ("noise_std",),
    }
    return option if option in shared.get(group, ()) else f"{group}.{option}"
