"""Stored rows as DataFrames: whole, or summed over trials in bounded memory."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bcs.core.errors import InputError
from bcs.core.limits import enough_memory
from bcs.results.columns import OUTCOMES, SETTINGS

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

    distinct: dict[str, set[Any]] = defaultdict(set)
    for table in tables(folder, keys):
        for name in table.column_names:
            if name not in OUTCOMES:
                distinct[name].update(table[name].unique().drop_null().to_pylist())
    kinds = {
        name: pd.CategoricalDtype(sorted(values, key=lambda value: (isinstance(value, str), value)))
        for name, values in distinct.items()
        if values
    }

    def total(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.groupby(list(kinds), observed=True, dropna=False, as_index=False)[TOTALS].sum()

    parts = []
    for table in tables(folder, keys):
        rows = table.drop_columns(["info", "status"]).to_pandas()
        sums = rows.reindex(columns=list(kinds)).astype(kinds)
        sums[TOTALS] = np.column_stack(
            [
                np.ones(len(rows)),
                rows.error.notna(),
                rows.mse.notna(),
                rows.exact.astype(float),
                rows.mse,
                rows.mse**2,
                rows.seconds,
            ]
        )
        parts.append(total(sums))
    return total(pd.concat(parts, ignore_index=True))
