"""Runs `reckon improve` on HumanEvalFix, one row at a time, and judges by the hidden tests.

Usage: humanevalfix.py FOLDER/LANGUAGE.jsonl FIRST-LAST OUTCOMES.jsonl [-s SPEC]... [NAME=VALUE]...

Only rows whose example test fails count, and FIRST-LAST picks among those, from 1. Python's first
16 were used to choose the prompts. Rust's rows have no example, so their first assertion serves as
one. NAME=VALUE are the engine's options. It runs what OUTCOMES lacks, and prints the totals.
"""

import argparse
import itertools
import json
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import reckon

from bench.repair.outcomes import Outcome, Outcomes

SECONDS = 60
STRATEGIES = ["line-search", "best-of-n:n=99,early=on", "line-search:mutate=only"]
Row = dict[str, Any]

# Stands in for the part of testify that the Go rows use, as checks have no network.
GO_ASSERT = """
type asserter struct{ t *testing.T }
func (a asserter) Equal(want, got interface{}, _ ...interface{}) {
	a.t.Helper()
	if !reflect.DeepEqual(want, got) { a.t.Fatalf("expected %v, got %v", want, got) }
}
func (a asserter) True(got bool, _ ...interface{}) { a.t.Helper(); a.Equal(true, got) }
"""
JS_START = """console.assert = require("assert");
const { %(name)s } = require("./solution.js");
"""


class Language(NamedTuple):
    source: str
    check: str
    code: Callable[[Row, str], str]  # from a function's body
    tests: Callable[[Row, str], dict[str, str]]
    check_seconds: int = 20


def whole(row: Row, body: str) -> str:
    return str(row["prompt"] + body)


def go_tests(row: Row, test: str) -> dict[str, str]:
    used = [
        it for it in ("fmt", "math", "math/rand", "sort", "time") if f"{it.split('/')[-1]}." in test
    ]
    imports = "".join(f'import "{it}"\n' for it in ("reflect", "testing", *used))
    text = f"package main\n{imports}{test.replace('assert.New(t)', 'asserter{t}')}{GO_ASSERT}"
    return {"solution_test.go": text, "go.mod": "module solution\ngo 1.18\n"}


LANGUAGES = {
    "python": Language(
        "solution.py",
        "python3 check.py",
        whole,
        lambda _, test: {"check.py": f"from solution import *\n{test}"},
        check_seconds=5,
    ),
    "js": Language(
        "solution.js",
        "node check.js",
        lambda row, body: f"{whole(row, body)}module.exports = {{ {row['entry_point']} }};\n",
        lambda row, test: {"check.js": JS_START % {"name": row["entry_point"]} + test},
        check_seconds=5,
    ),
    "cpp": Language(
        "solution.cpp",
        "g++ check.cpp -o check && ./check",
        lambda row, body: "#include <algorithm>\n#include <math.h>\n" + whole(row, body),
        lambda _, test: {"check.cpp": f'#include "solution.cpp"\n{test}'},
    ),
    "java": Language(
        "Solution.java",
        "javac Main.java Solution.java && java Main",
        whole,
        lambda _, test: {"Main.java": f"import java.util.*;\n{test}"},
    ),
    "go": Language(
        "solution.go", "go test", lambda row, body: "package main\n" + whole(row, body), go_tests
    ),
    "rust": Language(
        "solution.rs",
        "rustc -A warnings --edition 2021 --test check.rs && ./check",
        lambda row, body: re.sub(r"use (rand|regex|md5)\b.*\n", "", whole(row, body)),
        lambda _, test: {"check.rs": f'include!("solution.rs");\n{test}'},
    ),
}


def example_of(row: Row) -> str:
    if row["example_test"] != "None":
        return str(row["example_test"])
    start = re.search(r"(?s).*?\bassert\w*!.*?\);", row["test"])
    return f"{start[0]}\n}}\n}}\n" if start else ""


def write(folder: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(folder, name).write_text(text)


def passes(language: Language, row: Row, code: str, test: str) -> bool:
    """In the sandbox of `improve`, by a reply that writes the code into an empty file."""
    with tempfile.TemporaryDirectory() as folder:
        write(folder, language.tests(row, test) | {language.source: ""})
        result = reckon.improve(
            "Write it.",
            language.source,
            language.check,
            "io",
            dir=folder,
            check_timeout=language.check_seconds,
            model=lambda _: f"````\n{code}\n````",
            no_store=True,
        )
    return bool(result.status == "solved")


def counts(language: Language, row: Row) -> bool:
    """Its example fails, and this machine can run its tests at all."""
    right, wrong = (language.code(row, row[f"{it}_solution"]) for it in ("canonical", "buggy"))
    return (
        bool(example_of(row).strip())
        and not passes(language, row, wrong, example_of(row))
        and passes(language, row, right, row["test"])
    )


def mend(engine: reckon.Engine, language: Language, row: Row, strategy: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        code = language.code(row, row["buggy_solution"])
        write(folder, language.tests(row, example_of(row)) | {language.source: code})
        started = time.monotonic()
        result = engine.improve(
            "Fix the bug.",
            language.source,
            language.check,
            strategy,
            dir=folder,
            write=True,
            check_timeout=language.check_seconds,
            problem_budget={"seconds": SECONDS},
        )
        seconds = round(time.monotonic() - started, 1)
        code = Path(folder, language.source).read_text()
    is_mended = result.status == "solved" and passes(language, row, code, row["test"])
    facts = {"row": row["task_id"], "strategy": strategy, "status": result.status}
    return facts | {"mended": is_mended, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows")
    parser.add_argument("outcomes", type=Path)
    parser.add_argument("options", nargs="*")
    parser.add_argument("-s", dest="strategies", action="append")
    given = parser.parse_intermixed_args()
    language = LANGUAGES[given.data.stem]
    first, last = map(int, given.rows.split("-"))
    options: dict[str, Any] = dict(word.split("=", 1) for word in given.options)
    outcomes = Outcomes(given.outcomes)
    known = {it["row"] for it in outcomes.all()}
    rows = (
        it
        for it in map(json.loads, given.data.read_text().splitlines())
        if it["task_id"] in known or counts(language, it)
    )
    with reckon.Engine(**options) as engine:
        for row in itertools.islice(rows, first - 1, last):
            for strategy in given.strategies or STRATEGIES:
                if not outcomes.has(row["task_id"], strategy):
                    outcomes.add(mend(engine, language, row, strategy))
    outcomes.print_totals("mended")


if __name__ == "__main__":
    main()
