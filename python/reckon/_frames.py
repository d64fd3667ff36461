"""The rows that `batch` was given, with their new columns."""

import sys
from collections.abc import Mapping
from typing import Any


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "iter_rows") or hasattr(rows, "itertuples")


def held(rows: Any) -> Any:
    """Rows that can be gone through twice."""
    if hasattr(rows, "collect_schema") and not hasattr(rows, "iter_rows"):
        return rows.collect()
    return rows if is_frame(rows) or hasattr(rows, "__len__") else list(rows)


def with_columns(rows: Any, columns: dict[str, list[Any]]) -> Any:
    """A new frame of the same kind, or else a list of dicts. The given cells are not converted."""
    if not is_frame(rows):
        own = (row if isinstance(row, Mapping) else {"input": row} for row in rows)
        return [
            {**row, **{name: cells[index] for name, cells in columns.items()}}
            for index, row in enumerate(own)
        ]
    if hasattr(rows, "iter_rows"):
        series = sys.modules["polars"].Series
        return rows.with_columns(
            series(name, cells, dtype=_type_if_empty(name, cells), strict=False)
            for name, cells in columns.items()
        )
    frame = rows.copy()
    for name, cells in columns.items():
        kind = float if _type_if_empty(name, cells) is float else None
        frame[name] = sys.modules["pandas"].Series(cells, index=rows.index, dtype=kind)
    return frame


def _type_if_empty(name: str, cells: list[Any]) -> type | None:
    """A column with no value must still compare as one of numbers, or of text."""
    if any(cell is not None for cell in cells):
        return None
    return float if name.endswith("agreement") else str
