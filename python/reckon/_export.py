"""Stored runs as training data."""

import contextlib
import json
import os
from collections.abc import Iterable
from ctypes import byref, c_char_p
from typing import Any

from . import _library
from ._connection import store_path
from ._library import c, encoded, made
from ._results import Result
from ._values import settings
from ._watching import log

Path = str | os.PathLike[str]


def export(
    runs: str | Result | Iterable[str | Result] | None = None,
    *,
    format: str,
    task: str | None = None,
    output: Path | None = None,
    store: Path | None = None,
    config: Path | None = None,
) -> list[dict[str, Any]] | None:
    """What these runs, or all, have verified, in TRL's format "sft", "dpo", "kto" or "steps".

    It returns the lines as dicts, unless it is to write them to the file `output`.
    """
    ids = None
    if runs is not None:
        each = [runs] if isinstance(runs, str | Result) else runs
        names = [encoded(run if isinstance(run, str) else run.run) for run in each]
        ids = (c_char_p * (len(names) + 1))(*names)
    with contextlib.ExitStack() as stack:
        options = c.options_new()
        stack.callback(c.options_free, options)
        for name, value in settings(_library.SCOPE_ENGINE, {"store": store, "config": config}):
            c.options_set(options, name, value)
        store_path(options)  # refuses one that is not safe to use
        opened = made(c.store_open, options)
        stack.callback(c.store_free, opened)
        wanted = None if task is None else encoded(task)
        data = made(c.export_new, opened, encoded(format), ids, wanted)
        stack.callback(c.export_free, data)
        rows = []
        if output is not None:
            c.export_write(data, os.fsencode(output))
        line = c_char_p()
        c.export_next(data, byref(line))
        while line.value:
            rows.append(json.loads(line.value))
            c.export_next(data, byref(line))
        log(c.export_summary(data).decode(), output is None and not rows)
        return rows if output is None else None
