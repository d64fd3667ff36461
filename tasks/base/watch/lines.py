"""Runs as `sitecustomize` and as a plug-in of pytest, inside a check. PYTEST_DONT_REWRITE

RECKON_FAILING names failing tests, and RECKON_FAILING_FILES their files. Only those tests run,
unless RECKON_WATCH_SECONDS is set. Then all tests run for at most that long, the failing ones
first, and each line gets its Ochiai score: high if failing tests ran it and passing ones did not.
"""

from __future__ import annotations

import atexit
import importlib.machinery
import importlib.util
import math
import os
import re
import sys
import threading
import time
import unittest
from collections import Counter
from typing import Any

MOST_LINES = int(os.environ.get("RECKON_MOST_LINES", "0"))
SET_UP_SHARE = 0.3  # of the score, for a line that a failing test runs only the first time
FAILING = os.environ.get("RECKON_FAILING", "").split()
FAILING_FILES = os.environ.get("RECKON_FAILING_FILES", "").split()
SECONDS = float(os.environ.pop("RECKON_WATCH_SECONDS", "0"))
FOLDER = os.getcwd() + os.sep
NOT_SOURCE = re.compile(r"(^|/)(tests?/|test_|conftest|\.)|_test\.py$|-packages/|^<")
if SECONDS:  # the programs that a traced test starts are left alone
    os.environ.update(RECKON_FAILING="", RECKON_FAILING_FILES="")


class Tracer:
    def __init__(self) -> None:
        self.errors = os.dup(2)  # a runner may capture the stream
        self.names: dict[str, str | None] = {}
        self.lines: set[tuple[str, int]] = set()
        self.failed: Counter[tuple[str, int]] = Counter()
        self.passed: Counter[tuple[str, int]] = Counter()
        self.rehearsed: set[tuple[str, int]] | None = None  # by the first test's first run
        self.failures = 0
        self.is_in_test = False
        self.is_under_pytest = False

    def on_call(self, frame: Any, event: str, argument: object) -> Any:
        path = frame.f_code.co_filename
        if path not in self.names:
            whole = os.path.abspath(path)
            name = whole[len(FOLDER) :]
            is_source = whole.startswith(FOLDER) and not NOT_SOURCE.search(name)
            self.names[path] = name if is_source else None
        return self.on_line if self.names[path] else None

    def on_line(self, frame: Any, event: str, argument: object) -> Any:
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self.on_line

    def begin_test(self) -> None:
        self.lines, self.is_in_test = set(), True
        sys.settrace(self.on_call)

    def end_test(self, has_failed: bool) -> None:
        lines, self.lines, self.is_in_test = self.lines.copy(), set(), False
        (self.failed if has_failed else self.passed).update(lines)
        self.failures += has_failed

    def report(self) -> None:
        sys.settrace(None)
        # A script with no runner is one failing test, and so is a test that never ends.
        if not self.failures and (self.is_in_test or not self.passed):
            self.end_test(True)
        scores = {
            line: count / math.sqrt(self.failures * (count + self.passed[line]))
            for line, count in self.failed.items()
        }
        if not scores:  # the first test fails only once
            scores = dict.fromkeys(self.rehearsed or (), 1.0)
        for line in (self.rehearsed or set()) - scores.keys():
            scores[line] = SET_UP_SHARE / math.sqrt(max(self.failures, 1) * (1 + self.passed[line]))
        for path, number in sorted(scores, key=lambda it: (-scores[it], it))[:MOST_LINES]:
            said = f"\nreckon-line {scores[path, number]:.4f} {number} {self.names[path]}\n"
            os.write(self.errors, os.fsencode(said))

    def end_in_time(self) -> None:
        time.sleep(SECONDS)
        self.report()
        os._exit(1)


def run_case(case: unittest.TestCase, result: Any = None, run: Any = unittest.TestCase.run) -> Any:
    if not tracer:
        return run(case, result) if case.id().split(".")[-1] in FAILING else result
    if tracer.is_under_pytest or not isinstance(result, unittest.TestResult):
        return run(case, result)
    result.failfast = False
    before = len(result.failures) + len(result.errors)
    tracer.begin_test()
    run(case, result)
    tracer.end_test(len(result.failures) + len(result.errors) > before)
    return result


def pytest_configure(config: Any) -> None:
    if tracer:
        tracer.is_under_pytest = True
        config.option.maxfail = 0


def pytest_ignore_collect(collection_path: Any) -> bool | None:
    is_other = collection_path.name not in [*FAILING_FILES, "__init__.py"]
    is_left_out = FAILING_FILES and not tracer and collection_path.suffix == ".py" and is_other
    return True if is_left_out else None


def pytest_collection_modifyitems(items: list[Any]) -> None:
    def is_other(item: Any) -> bool:
        return item.name.split("[")[0].split(".")[-1] not in FAILING

    if tracer:
        items.sort(key=lambda it: (is_other(it), it.path.name not in FAILING_FILES))
    elif FAILING:
        items[:] = [it for it in items if not is_other(it)]


def pytest_runtest_protocol(item: Any) -> None:
    """The first test runs twice, or it would take the blame for all that is set up on first use."""
    if tracer and tracer.rehearsed is None and hasattr(item, "originalname"):
        from _pytest.runner import runtestprotocol

        tracer.begin_test()
        runtestprotocol(item, log=False)
        tracer.rehearsed = tracer.lines.copy()


def pytest_runtest_logreport(report: Any) -> None:
    if tracer and (report.when == "call" or report.failed):
        tracer.end_test(report.failed)


def pytest_runtest_logstart() -> None:
    if tracer:
        tracer.begin_test()


def run_hidden_namesake() -> None:
    others = [it for it in sys.path if it != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


run_hidden_namesake()
tracer = Tracer() if SECONDS else None
if tracer or FAILING:
    setattr(unittest.TestCase, "run", run_case)  # noqa: B010
if tracer:
    threading.Thread(target=tracer.end_in_time, daemon=True).start()
    atexit.register(tracer.report)
    threading.settrace(tracer.on_call)
    sys.settrace(tracer.on_call)
