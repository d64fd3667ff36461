"""A task with the user's functions in it, for the length of one job."""

import contextlib
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from ctypes import byref, c_char_p
from typing import Any, NamedTuple, TypedDict

from . import _library
from ._callbacks import Check, Rules, rules_handler, verdict_handler
from ._job import Job
from ._library import c, encoded, made
from ._search import Strategy, strategy_callback
from ._values import Task, task_keys, to_json

Verdict = bool | Check | Awaitable[bool | Check]
Checker = Callable[[Any, str], Verdict] | str
Grader = Callable[[Any, str, Any], Verdict]
Choices = str | Iterable[object]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Parts(TypedDict, total=False):
    check: Checker | None
    grade: Grader | None
    rules: Rules | None
    schema: Any
    choices: Choices | None
    question: str | None


class Files(NamedTuple):
    """The task of `improve`."""

    folder: bytes
    paths: list[bytes]
    command: bytes
    options: list[tuple[bytes, bytes]]


def paths_in(given: Paths) -> list[bytes]:
    return [
        os.fsencode(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)
    ]


class OpenTask:
    def __init__(self, job: Job[Any], handle: Any) -> None:
        self.handle = handle
        self.answer_type: str = c.task_describe(handle).contents.answer_type.decode()
        self._job = job
        self._tables: list[object] = []  # they keep the callbacks alive
        self._names: set[str] = set()

    def use(self, parts: Parts) -> None:
        check, grade, rules = parts.get("check"), parts.get("grade"), parts.get("rules")
        handlers = {}
        if isinstance(check, str):
            c.task_set_command(self.handle, encoded(check))
        elif check is not None:
            handlers["check_json"] = verdict_handler(self._job, check)
        if grade is not None:
            handlers["grade"] = verdict_handler(self._job, grade)
        if rules is not None:
            handlers["rules"] = rules_handler(self._job, rules)
        self._tables.append(table := _library.TaskTable(**handlers))
        c.task_use(self.handle, byref(table))

    def spec_of(self, strategy: str | Strategy) -> bytes:
        """A function is added to the task under its name."""
        if isinstance(strategy, str):
            return encoded(strategy)
        name = getattr(getattr(strategy, "func", strategy), "__name__", type(strategy).__name__)
        while name in self._names:
            name += "'"
        self._names.add(name)
        table = _library.StrategyTable(search=strategy_callback(self._job, strategy))
        self._tables.append(table)
        c.task_add_strategy(self.handle, encoded(name), byref(table))
        return encoded(name)


def _load(task: Task | Files, parts: Parts) -> Any:
    if isinstance(task, Files):
        paths = (c_char_p * (len(task.paths) + 1))(*task.paths)
        return made(c.task_for_files, task.folder, paths, task.command)
    source, keys = task_keys(task, parts)
    if keys is None:
        return made(c.task_load, encoded(source))
    return made(c.task_parse, encoded(source), encoded(to_json(keys)))


@contextlib.contextmanager
def open_task(job: Job[Any], task: Task | Files, parts: Parts) -> Iterator[OpenTask]:
    handle = _load(task, parts)
    try:
        for name, value in task.options if isinstance(task, Files) else []:
            c.task_set_option(handle, name, value)
        opened = OpenTask(job, handle)
        opened.use(parts)
        yield opened
    finally:
        c.task_free(handle)
