"""Runs `reckon improve "Fix it"` with no PATH on bugs in releases from PyPI.

Usage: packages.py BUGS.jsonl FOLDER OUTCOMES.jsonl [-s SPEC]... [--only ID]... -- OPTIONS

A seeded bug replaces the characters `from` to `to` of one line by `text`. A real bug is a release
with the `tests` of the `next` one. FOLDER gets the releases, an environment for their tests, and
under diffs/ each change that passed, for review. OPTIONS go to `reckon improve`, and RECKON names
the program. `exact` means that the change restores the released line, white space aside.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bench.repair.outcomes import Outcome, Outcomes

SECONDS, BEST_PLACES = 480, 5
STRATEGIES = ["line-search", "line-search:mutate=only"]
Bug = dict[str, Any]


def environment(folder: Path) -> Path:
    """Returns the folder of its programs."""
    programs = folder / "venv" / "bin"
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        wanted = Path(__file__).with_name("requirements.txt")
        subprocess.run([programs / "pip", "install", "-q", "-r", wanted], check=True)
    return programs


def release(folder: Path, package: str, version: str) -> Path:
    unpacked = folder / "src" / f"{package}-{version}"
    if not unpacked.exists():
        with tempfile.TemporaryDirectory() as scratch:
            fetch = ["download", "-q", "--no-deps", "--no-binary", package, "-d", scratch]
            subprocess.run(
                [environment(folder) / "pip", *fetch, f"{package}=={version}"], check=True
            )
            shutil.unpack_archive(next(Path(scratch).iterdir()), Path(scratch, "unpacked"))
            unpacked.parent.mkdir(exist_ok=True)
            shutil.move(next(Path(scratch, "unpacked").iterdir()), unpacked)
    return unpacked


def plant(bug: Bug, folder: Path, project: Path) -> None:
    shutil.copytree(release(folder, bug["package"], bug["version"]), project)
    for name in bug.get("tests", []):
        newer = release(folder, bug["package"], bug["next"]) / name
        if newer.is_dir():
            shutil.rmtree(project / name, ignore_errors=True)
            shutil.copytree(newer, project / name)
        else:
            shutil.copy(newer, project / name)
    if "text" in bug:
        lines = (project / bug["file"]).read_bytes().decode().split("\n")
        line = lines[bug["line"] - 1]
        lines[bug["line"] - 1] = line[: bug["from"]] + bug["text"] + line[bug["to"] :]
        (project / bug["file"]).write_bytes("\n".join(lines).encode())


def rank_of(bug: Bug, places: list[dict[str, Any]]) -> int | None:
    first, last = bug.get("first", bug.get("line")), bug.get("last", bug.get("line"))
    for rank, place in enumerate(places, 1):
        if place["file"] == bug["file"] and place["first"] <= last and first <= place["last"]:
            return rank
    return None


def mend(bug: Bug, folder: Path, strategy: str, options: list[str]) -> Outcome:
    variables = os.environ | {"PATH": f"{environment(folder)}:{os.environ['PATH']}"}
    command = [os.environ.get("RECKON", "reckon"), "improve", "Fix it", "--check", bug["check"]]
    command += ["-s", strategy, "--budget", f"seconds={SECONDS}", "--write", "--json", *options]
    original = release(folder, bug["package"], bug["version"]) / bug["file"]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        plant(bug, folder, project)
        started = time.monotonic()
        run = subprocess.run(command, cwd=project, env=variables, capture_output=True, text=True)
        seconds = round(time.monotonic() - started, 1)
        is_restored = (project / bug["file"]).read_text().split() == original.read_text().split()
    result = json.loads(run.stdout) if run.stdout else sys.exit(run.stderr)
    if result["status"] == "solved":
        (folder / "diffs").mkdir(exist_ok=True)
        (folder / "diffs" / f"{bug['id']} {strategy}.diff").write_text(result["answer"])
    rank = rank_of(bug, result.get("places") or [])
    return {
        "row": bug["id"],
        "strategy": strategy,
        "status": result["status"],
        "exact": "text" in bug and is_restored,
        "rank": rank,
        "is_among_best": rank is not None and rank <= BEST_PLACES,
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("outcomes", type=Path)
    parser.add_argument("-s", dest="strategies", action="append")
    parser.add_argument("--only", action="append")
    words = [*sys.argv[1:], "--"]
    given, options = (
        parser.parse_args(words[: words.index("--")]),
        words[words.index("--") + 1 : -1],
    )
    outcomes = Outcomes(given.outcomes)
    for bug in map(json.loads, given.bugs.read_text().splitlines()):
        for strategy in given.strategies or STRATEGIES:
            if bug["id"] in (given.only or [bug["id"]]) and not outcomes.has(bug["id"], strategy):
                outcomes.add(mend(bug, given.folder.resolve(), strategy, options))
    outcomes.print_totals("exact", "is_among_best")


if __name__ == "__main__":
    main()
