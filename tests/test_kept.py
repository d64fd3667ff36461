"""What earlier releases stored and built still works."""

import json
import shutil
import subprocess

import pytest
from support.program import BUILD, ROOT

KEPT = ROOT / "tests/kept"


def holds(now, then):
    """Whether all that was there then is there now."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture
def store(reckon):
    shutil.copytree(KEPT / "store-1", reckon.home, dirs_exist_ok=True)
    return ["--store", "store.db"]


def test_a_store_of_format_1_opens_whole(reckon, store):
    runs = json.loads((reckon.home / "runs.json").read_text())
    assert holds(reckon("runs", "--json", *store).json, [{"run": run["run"]} for run in runs])
    for run in runs:
        assert holds(reckon("show", run["run"], "--format", "json", *store).json, run)
        assert reckon("show", run["run"], "--format", "html", *store).code == 0


def test_a_store_of_format_1_still_answers_for_its_replies_and_checks(reckon, store):
    for run in json.loads((reckon.home / "runs.json").read_text()):
        words = ["-s", run["strategy"], "--store-as", "kept", "--replay", "--graph", *store]
        result = reckon("solve", "task.yaml", run["input"], *words)
        assert result["usage"]["cached_calls"] > 0
        assert holds(result.json, {key: run[key] for key in ("status", "answer", "graph")})


@pytest.mark.slow
def test_a_client_built_with_the_header_of_0_1_runs(reckon):
    source = KEPT / "client-0.1"
    command = [
        "cc",
        f"-I{source}",
        source / "client.c",
        f"-L{BUILD}",
        "-l:libreckon.so.0",
        f"-Wl,-rpath,{BUILD}",
    ]
    subprocess.run(command, cwd=reckon.home, check=True)
    subprocess.run(["./a.out"], cwd=reckon.home, env=reckon.environment, check=True)
