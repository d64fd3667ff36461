"""A plug-in of pytest that tries many one-line changes in one run. PYTEST_DONT_REWRITE

Standard input has the changes, as a JSON list of [path, line number, new line]. Once the tests are
collected, each change gets a forked process, which swaps the code of the changed function and runs
the failing test. That takes milliseconds, where a new run of pytest takes most of a second. No
verdict passes a candidate: it only says which ones deserve the real check.
"""

from __future__ import annotations

import ast
import functools
import gc
import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from _pytest.runner import runtestprotocol

# The verdicts, as in src/kinds/files/trials.h.
UNKNOWN, SAME, OTHER, FURTHER, PASSES = range(5)

SECONDS = float(os.environ.pop("RECKON_WATCH_SECONDS", "0"))  # 0 in the programs that tests start
FAILING = os.environ.get("RECKON_FAILING", "").split()
FEWEST_TESTS = 20  # a smaller suite is too easily passed by luck
SECONDS_AFTER_A_PASS = 3  # to find a smaller change that passes too
CHANGES = json.loads(sys.stdin.read() or "[]") if SECONDS else []
ERRORS = os.dup(2)  # pytest captures the stream

# A swap cannot undo what a function has already done, on import or during collection.
LOADED_EARLY = {getattr(it, "__file__", None) for it in sys.modules.values()}
has_run: set[CodeType] = set()
if CHANGES:
    sys.settrace(lambda frame, event, argument: has_run.add(frame.f_code))

Failure = tuple[int, str]  # the test's line, and what was raised there


@functools.cache
def parsed(path: str) -> tuple[list[str], ast.Module]:
    with open(path, encoding="utf-8-sig") as file:
        text = file.read()
    return text.split("\n"), ast.parse(text)


def around(path: str, number: int) -> list[Any]:
    """The classes that hold the line, and last its outermost function; or nothing."""
    found: list[Any] = []
    node: Any = parsed(path)[1]
    while node and not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        inner = (it for it in ast.iter_child_nodes(node) if hasattr(it, "body"))
        node = next((it for it in inner if line_is_in(number, it)), None)
        found += [node] if hasattr(node, "decorator_list") else []
    return found if node and number >= node.body[0].lineno > node.lineno else []


def line_is_in(number: int, node: Any) -> bool:
    return bool(getattr(node, "lineno", number + 1) <= number <= node.end_lineno)


def compiled(path: str, number: int, text: str) -> CodeType:
    """Of the function with that line. Its classes stay around it, for `super()` and `__names`."""
    *classes, function = nodes = around(path, number)
    lines = parsed(path)[0]
    heads = [" " * depth + f"class {it.name}:" for depth, it in enumerate(classes)]
    heads = heads or ["if 1:"] * bool(function.col_offset)
    body = [*lines[function.lineno - 1 : number - 1], text, *lines[number : function.end_lineno]]
    code = compile("\n".join(heads + body), path, "exec")
    for node in nodes:
        code = next(it for it in code.co_consts if getattr(it, "co_name", None) == node.name)
    return code


def live_functions(paths: set[str]) -> dict[tuple[str, int], list[FunctionType]]:
    """By their files, and their first lines with any decorators."""
    found: dict[tuple[str, int], list[FunctionType]] = {}
    real = functools.cache(os.path.realpath)
    for it in gc.get_objects():
        if type(it) is FunctionType and real(it.__code__.co_filename) in paths:
            place = real(it.__code__.co_filename), it.__code__.co_firstlineno
            found.setdefault(place, []).append(it)
    return found


def failure_of(item: Any) -> Failure | None:
    """Runs the test. pytest's own report of a failure would take longer than most tests."""
    said: list[Failure] = []

    def note(caught: Any, style: object = None) -> str:
        lines = [it.lineno for it in caught.traceback if it.path == item.path]
        said.append(([0, *lines][bool(lines)], re.sub("0x\\w+", "", repr(caught.value)[:500])))
        return ""

    item.repr_failure = note
    has_failed = any(it.failed for it in runtestprotocol(item, log=False))
    return [*said, (0, "")][0] if has_failed else None


def in_child(work: Callable[[], Any], seconds: float) -> Any:
    """What it returns, or None if it crashes or takes too long."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, seconds)
            os.write(writing, json.dumps(work()).encode())
        finally:
            os._exit(0)
    os.close(writing)
    said = os.read(reading, 1 << 16)
    os.close(reading)
    os.waitpid(child, 0)
    return json.loads(said or "null")


class Trials:
    def __init__(self, items: list[Any]) -> None:
        self.items = sorted(items, key=lambda it: it.name.split("[")[0] not in FAILING)
        self.functions = live_functions({os.path.realpath(it[0]) for it in CHANGES})

    def find_failing_test(self) -> bool:
        def first_failing() -> int:
            return next(at for at, item in enumerate(self.items) if failure_of(item))

        position = in_child(first_failing, SECONDS / 2)
        if position is None:
            return False
        self.test = self.items.pop(position)
        self.items.sort(key=lambda it: it.path != self.test.path)
        started = time.monotonic()
        self.failure = in_child(lambda: failure_of(self.test), SECONDS / 4)
        self.patience = 0.3 + 5 * (time.monotonic() - started)
        return self.failure is not None

    def verdict(self, name: str, number: int, text: str) -> int:
        path = os.path.realpath(name)
        if not around(path, number):
            return UNKNOWN
        node = around(path, number)[-1]
        first = min(it.lineno for it in [node, *node.decorator_list])
        functions = [
            it for it in self.functions.get((path, first), []) if it.__code__.co_name == node.name
        ]
        try:
            code = compiled(path, number, text.rstrip("\n"))
        except SyntaxError:
            return OTHER
        if not functions or code.co_freevars != functions[0].__code__.co_freevars:
            return UNKNOWN

        def run(items: list[Any]) -> Any:
            for function in functions:
                function.__code__ = code
            return next(filter(None, map(failure_of, items)), "passed")

        failure = in_child(lambda: run([self.test]), self.patience)
        if failure == "passed":
            is_telling = len(self.items) >= FEWEST_TESTS
            return (
                PASSES
                if is_telling and in_child(lambda: run(self.items), SECONDS / 2) == "passed"
                else FURTHER
            )
        if failure and self.failure[0] and failure[0] > self.failure[0]:
            return FURTHER
        if functions[0].__code__ in has_run or path in LOADED_EARLY:
            return UNKNOWN
        return SAME if failure == self.failure else OTHER


def pytest_collection_finish(session: Any) -> None:
    if not CHANGES:
        return
    sys.settrace(None)
    end = time.monotonic() + SECONDS
    trials = Trials(session.items)
    gc.freeze()  # or each child would copy the pages that the collector touches
    for index, change in enumerate(CHANGES if trials.find_failing_test() else []):
        verdict = trials.verdict(*change)
        os.write(ERRORS, f"reckon-trial {index} {verdict}\n".encode())
        if verdict == PASSES:
            end = min(end, time.monotonic() + SECONDS_AFTER_A_PASS)
        if time.monotonic() > end:
            break
    os._exit(1)
