"""Stored rows as DataFrames: whole, or summed over trials in bounded memory."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bcs.core.components import options
from bcs.core.errors import InputError
from bcs.core.limits import enough_memory
from bcs.registry import GROUPS, registry
from bcs.results.columns import OUTCOMES, SETTINGS, option_column

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

TOTALS = ["rows", "errors", "scored", "exact", "mse", "mse_squared", "seconds"]


def tables(folder: str | Path, keys: np.ndarray | None = None) -> Iterator["pa.Table"]:
    from bcs.results.store import Store

    empty = True
    for table in Store(folder).tables(keys):
        empty = False
        yield table
    if empty:
        raise InputError(
            f"{folder} holds no results" if Path(folder).is_dir() else f"there is no folder {folder}"
        )


def frames(folder: str | Path) -> Iterator["pd.DataFrame"]:
    """The rows a shard at a time, all with the same columns."""
    options = sorted({name for table in tables(folder) for name in table.column_names if "." in name})
    for table in tables(folder):
        yield table.to_pandas().reindex(columns=[*SETTINGS, *OUTCOMES, *options])


def load(folder: str | Path) -> "pd.DataFrame":
    """Every row of a run, multirun or sweep, in an order that depends on their content alone."""
    import pandas as pd

    order = ["solver", "n", "alpha", "density", "seed", "trial", "key"]
    with enough_memory(f"all the rows of {folder}"):
        rows = pd.concat(frames(folder), ignore_index=True).infer_objects()
        return rows.sort_values(order, ignore_index=True)


def summarise(folder: str | Path, keys: np.ndarray | None = None) -> "pd.DataFrame":
    """A line for each setting, with the sums in TOTALS over its trials. Settings are categorical."""
    import pandas as pd

    parts = [_with_defaults(_sums(table)) for table in tables(folder, keys)]
    distinct: dict[str, set[str | float]] = defaultdict(set)
    for part in parts:
        for name in part.columns.drop(TOTALS):
            distinct[name].update(part[name].cat.categories)
    kinds = {  # ordered, or pandas would leave each part's categories in the order of its rows
        name: pd.CategoricalDtype(sorted(values, key=lambda value: (isinstance(value, str), value)), True)
        for name in (*SETTINGS, *distinct)
        if (values := distinct.get(name))
    }
    return _total(pd.concat(part.reindex(columns=[*kinds, *TOTALS]).astype(kinds) for part in parts))


def _sums(table: "pa.Table") -> "pd.DataFrame":
    settings = [
        name for name in table.column_names if name not in OUTCOMES and table[name].null_count < len(table)
    ]
    rows = table.select(["error", "mse", "exact", "seconds", *settings]).to_pandas(categories=settings)
    rows = rows.assign(rows=1, errors=rows.error.notna(), scored=rows.mse.notna(), mse_squared=rows.mse**2)
    return _total(rows.drop(columns="error").astype(dict.fromkeys(TOTALS, float)))


def _with_defaults(sums: "pd.DataFrame") -> "pd.DataFrame":
    """Rows that were stored before an option existed belong with those that leave it at its default."""
    for group in GROUPS:
        for name in sums[group].cat.categories if group in sums else ():
            entry = registry().entries(group).get(name)
            for option, field in options(entry and entry.cls).items():
                column = option_column(group, option)
                is_new = "." in column and field.metadata.get("identity", True) and column not in sums
                if is_new and isinstance(value := field.default, int | float | str):
                    value = str(value) if isinstance(value, bool) else value  # as the store has it
                    sums[column] = (sums[group] == name).map({True: value}).astype("category")
    return sums


def _total(frame: "pd.DataFrame") -> "pd.DataFrame":
    settings = list(frame.columns.drop(TOTALS))
    return frame.groupby(settings, observed=True, dropna=False, as_index=False)[TOTALS].sum()
