"""What earlier releases stored and built still works."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest
from support import services, tiny_model
from support.program import BUILD, ROOT

KEPT = ROOT / "tests/kept"
DEFAULT_RUNS = json.loads((KEPT / "store-1-defaults/runs.json").read_text())
# The changelog's upgrade step.
FORMER_STRATEGIES = {"ask": ["-s", "cot"], "math": ["-s", "cot-sc:n=5"]}
TINY_SHA256 = "1a3b4ea341f388be14dc01317d0e2becdd1caad2db2f039c0d164308a8ec8a88"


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


@pytest.mark.parametrize("run", DEFAULT_RUNS, ids=lambda run: f"{run['task']}-{run['run']}")
def test_runs_of_0_1_at_the_default_limits_need_no_call(reckon, run):
    shutil.copytree(KEPT / "store-1-defaults", reckon.home, dirs_exist_ok=True)
    model = reckon.write("tiny.gguf", tiny_model.random_model())
    assert hashlib.sha256(model.read_bytes()).hexdigest() == TINY_SHA256
    keys = {key: services.KEY for _, key, _ in services.SERVICES.values() if key}
    words = ["solve", f"{run['task']}.yaml", run["input"], *run["words"], "--store", "store.db"]
    words += [] if "-s" in words else FORMER_STRATEGIES.get(run["task"], [])
    is_one_try = run["task"] in FORMER_STRATEGIES and bool({"io", "cot"} & set(words))
    sampled = ["--temperature", 0.7] if is_one_try else []
    for way in (["--replay"], ["--budget", "calls=0", *sampled]):
        result = reckon(*words, *way, "--json", env=run["env"] | keys)
        assert (result["status"], result["stop"]) == (run["status"], "done"), result.err
        usage = result["usage"]
        assert (usage["calls"], usage["cached_calls"]) == (0, run["calls"])
        assert usage["completion_tokens"] == run["completion_tokens"]


def test_the_upgrade_notes_task_replays_a_run_of_math(reckon):
    shutil.copytree(KEPT / "store-1-defaults", reckon.home, dirs_exist_ok=True)
    note = (ROOT / "CHANGELOG.md").read_text()
    reckon.write("math.yaml", note.split("```yaml\n")[1].split("```")[0])
    run = next(it for it in DEFAULT_RUNS if it["task"] == "math" and "tiny.gguf" not in it["words"])
    words = ["math.yaml", run["input"], *run["words"], "--store", "store.db", "--replay", "--json"]
    assert reckon("solve", *words, env=run["env"])["usage"]["cached_calls"] == run["calls"]


def test_a_store_of_0_2_opens_whole_and_replays(reckon):
    shutil.copytree(KEPT / "store-1-of-0.2", reckon.home, dirs_exist_ok=True)
    runs = json.loads((reckon.home / "runs.json").read_text())
    assert len(runs) == 4
    for run in runs:
        then = run["result"]
        assert holds(
            reckon("show", then["run"], "--format", "json", "--store", "store.db").json, then
        )
        again = reckon("solve", *run["words"], "--store", "store.db", "--replay", "--json")
        kept = {key: then[key] for key in ("status", "answer", "agreement", "escalated")}
        assert holds(again.json, kept) and again["usage"]["cached_calls"] == then["usage"]["calls"]


def test_a_store_of_format_2_opens_whole_and_replays(reckon):
    shutil.copytree(KEPT / "store-2", reckon.home, dirs_exist_ok=True)
    for run in json.loads((reckon.home / "runs.json").read_text()):
        then = run["result"]
        shown = reckon("show", then["run"], "--format", "json", "--store", "store.db")
        assert holds(shown.json, then)
        again = reckon("solve", *run["words"], "--store", "store.db", "--replay", "--json")
        assert (again["answer"], again["usage"]["cached_calls"]) == (then["answer"], 1)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.2", "0.3"])
def test_a_python_client_of_a_release_runs(reckon, release):
    env = reckon.environment | {"PYTHONPATH": str(BUILD / "python")}
    client = KEPT / f"client-{release}/client.py"
    subprocess.run([sys.executable, client], cwd=reckon.home, env=env, check=True)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1", "0.2", "0.3"])
def test_a_client_built_with_the_header_of_a_release_runs(reckon, release):
    source = KEPT / f"client-{release}"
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
