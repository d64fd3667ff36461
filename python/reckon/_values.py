"""Python's values as the text that the library takes: options, tasks, inputs and rows."""

import contextlib
import enum
import json
import math
import os
import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._errors import InputError
from ._library import TAKES_JSON, TAKES_LIST, TAKES_PRICE, encoded, option_type

Task = str | os.PathLike[str] | Mapping[str, Any]


def _as_written(value: Any, kind: object) -> Any:
    """A float32 of 0.1 widens to 0.10000000149. This gives the shortest decimal that it stands for.

    `kind` is the value's type, as NumPy, pandas, Polars or Arrow names it.
    """
    narrow = re.search(r"(?i)(float16|halffloat)|float32|\bfloat\b", str(kind))
    return _shortened(value, "e" if narrow[1] else "f") if narrow else value


def _shortened(value: Any, code: str) -> Any:
    if isinstance(value, list | tuple):
        return [_shortened(item, code) for item in value]
    if isinstance(value, dict):
        return {key: _shortened(item, code) for key, item in value.items()}
    if isinstance(value, float) and math.isfinite(value):
        for digits in range(1, 10):
            short = float(f"{value:.{digits}g}")
            with contextlib.suppress(OverflowError):
                if struct.unpack(code, struct.pack(code, short))[0] == value:
                    return short
    return value


def _plain(value: Any) -> Any:
    """For what `json` does not know, such as the cells of a data frame."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "tolist"):
        return _as_written(value.tolist(), getattr(value, "dtype", ""))
    return dict(value) if isinstance(value, Mapping) else str(value)


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _joined(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _setting(takes: int, value: object) -> list[str]:
    if isinstance(value, bool):
        return ["on" if value else "off"]
    if isinstance(value, Mapping):
        if takes == TAKES_JSON:
            return [to_json(value)]
        pairs = [f"{key}={_joined(item)}" for key, item in value.items()]
        return pairs if takes == TAKES_LIST else [_joined(pairs)]
    if isinstance(value, list | tuple) and takes != TAKES_PRICE:
        return list(map(str, value))
    return [] if value is None else [_joined(value)]


def settings(scope: int, options: Mapping[str, object]) -> Iterator[tuple[bytes, bytes]]:
    """Keywords as the command's flags. A list repeats its flag."""
    for keyword, value in options.items():
        for text in _setting(option_type(scope, keyword), value):
            yield encoded(keyword.replace("_", "-")), encoded(text)


def _without_discriminators(schema: Any) -> Any:
    """Pydantic adds OpenAPI's hint to a union, whose `oneOf` already says it all."""
    if isinstance(schema, list):
        return list(map(_without_discriminators, schema))
    if not isinstance(schema, dict):
        return schema
    is_union = isinstance(schema.get("oneOf"), list)
    return {
        key: _without_discriminators(value)
        for key, value in schema.items()
        if not (is_union and key == "discriminator")
    }


def _answer_form(schema: Any, choices: Any) -> dict[str, Any]:
    if hasattr(schema, "model_json_schema"):
        schema = _without_discriminators(schema.model_json_schema())
    if isinstance(schema, type):
        raise TypeError("schema must be a Pydantic model, a JSON Schema, or the path of one")
    if schema is not None and choices is not None:
        raise InputError("give choices or a schema, not both")
    if choices is not None:
        each = choices if isinstance(choices, str) else [_choice(choice) for choice in choices]
        return {"answer": {"choices": each}}
    return {} if schema is None else {"answer": {"schema": schema}}


def _choice(choice: object) -> str:
    return str(choice.value if isinstance(choice, enum.Enum) else choice)


def task_keys(task: Task, parts: Mapping[str, Any]) -> tuple[str, Mapping[str, Any] | None]:
    """Its name or path, and its keys unless it can be loaded as it is."""
    keys = _answer_form(parts.get("schema"), parts.get("choices"))
    if parts.get("question") is not None:
        fixed = task.get("fixed", {}) if isinstance(task, Mapping) else {}
        keys["fixed"] = {**fixed, "question": parts["question"]}
    if isinstance(task, Mapping):
        return "task", {**task, **keys}
    source = os.fspath(task)
    if not keys:
        return source, None
    return os.path.splitext(os.path.basename(source))[0], {"extends": source, **keys}


def rows_as_lines(rows: Any) -> str:
    """JSON Lines, from a frame of pandas or Polars, or any iterable."""
    if isinstance(rows, Mapping):
        names = ", ".join(map(str, list(rows)[:10]))
        raise InputError(f"rows are a mapping of {names}; give one split, or a list of mappings")
    if hasattr(rows, "collect_schema") and not hasattr(rows, "iter_rows"):
        rows = rows.collect()
    each: Iterable[object] = rows
    kinds: Mapping[Any, object] = {}
    if hasattr(rows, "iter_rows"):
        each, kinds = rows.iter_rows(named=True), rows.schema
    elif hasattr(rows, "itertuples"):
        each, kinds = rows.to_dict("records"), dict(rows.dtypes.items())
    elif hasattr(rows, "features"):
        kinds = rows.features or {}
    elif hasattr(rows, "dtype"):
        kinds = {"input": rows.dtype}
    types = {column: str(kind) for column, kind in kinds.items()}
    mappings = (row if isinstance(row, Mapping) else {"input": row} for row in each)
    return "\n".join(
        to_json({key: _as_written(cell, types.get(key, "")) for key, cell in row.items()})
        for row in mappings
    )
