"""pandas DataFrames as arrays, or as text."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np


def column_of(series: Any) -> Any:
    """A pandas column as numbers or strings. What is missing is NaN or empty."""
    pandas = sys.modules["pandas"]
    if series.dtype.name == "category":
        series = series.astype(object).infer_objects()
    if series.dtype.kind == "M":
        series = series - pandas.Timestamp(0, tz=series.dt.tz)
    if series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy()
    kind = pandas.api.types.infer_dtype(series, skipna=True)
    if kind in ("string", "mixed-integer"):
        return series.astype(object).where(series.notna(), "").to_numpy().astype(str)
    if series.hasnans:
        return series.astype(object).where(series.notna(), np.nan).to_numpy()
    return series.to_numpy()


def columns_of(table: Any) -> dict[str, Any]:
    """The columns, and the levels of the index that mean something."""
    arrays, index = {}, table.index
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is None and level == 0 and values.dtype.kind in "fmM":
            name = "time"
        elif name is None and level == 0 and index.nlevels == 2:  # from pandas.concat with keys
            name = "frame"
        elif name is None and index.nlevels == 1 and values.inferred_type == "string":
            name = "id"
        if name is not None:
            arrays[str(name)] = column_of(values.to_series())
    names = [
        "_".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)
        for name in table.columns
    ]
    if names in (["0", "1"], ["0", "1", "2"]):  # made from an array of positions
        names = list("xyz")[: len(names)]
    for name, (_, series) in zip(names, table.items()):
        if names.count(name) > 1:
            raise ValueError(f"the table has two columns called {name}")
        arrays[name] = column_of(series)
    return arrays


def text_of(table: Any) -> str | None:
    """A table with no plain x, such as a wide one, as CSV: only that reader knows every layout."""
    columns = columns_of(table)
    has_vectors = any(
        column.dtype.hasobject and len(column) and np.ndim(column[0]) for column in columns.values()
    )
    if has_vectors or "x" in map(str.lower, columns):
        return None
    return str(sys.modules["pandas"].DataFrame(columns).to_csv(index=False))
