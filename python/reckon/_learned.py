"""The two files that `learn` writes: a task, and its judge's weights beside it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._library import c
from ._task import Parts
from ._values import Task, task_keys, to_json

COMMAND_KEYS = ("check", "grade", "rules")  # which a task file runs in its own folder


class LearnedFiles:
    """Finds out at once what would keep them from being written."""

    def __init__(self, out: str | os.PathLike[str], task: Task, parts: Parts) -> None:
        self._task = Path(out).absolute()
        stem = self._task.stem if self._task.suffix in (".yaml", ".yml") else self._task.name
        self._judge = self._task.with_name(stem + ".judge")
        source, keys = task_keys(task, parts)
        self._keys = dict(keys or {"extends": source})
        parent = self._keys.get("extends")
        if parent and ("/" in str(parent) or "." in str(parent)):
            self._keys["extends"] = os.path.abspath(parent)
            if os.path.realpath(parent) == os.path.realpath(self._task):
                raise InputError(f"writing {out} would destroy the task that it is to extend")
        has_command = isinstance(task, Mapping) and any(key in task for key in COMMAND_KEYS)
        if has_command and not os.path.samefile(self._folder(), "."):
            raise InputError("`out` must be in the current folder, where the task's commands run")
        if self._task.is_dir() or not os.access(self._folder(), os.W_OK):
            raise InputError(f"cannot write {out}")

    def _folder(self) -> Path:
        if not self._task.parent.is_dir():
            raise InputError(f"cannot write {self._task}: its folder does not exist")
        return self._task.parent

    def write(self, study: Any) -> None:
        c.eval_save_judge(study, os.fsencode(self._judge))
        strategy = json.loads(c.eval_summary(study, b"json"))["strategy"]
        keys = self._keys | {"strategy": strategy, "judge": self._judge.name}
        self._task.write_text(to_json(keys) + "\n", encoding="utf-8")  # JSON is YAML too
