"""The shape of the source: its layers, and what adding to it takes."""

import graphlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import program
from support.program import BUILD, ROOT

FOLDERS = [
    *["base", "kernels", "thoughts", "store", "model", "process", "calls", "rules", "read", "task"],
    *[
        "index",
        "check",
        "search",
        "logic",
        "graphs",
        "papers",
        "kinds",
        "strategies",
        "config",
        "solve",
        "render",
    ],
    *[
        "export",
        "data",
        "eval",
        "batch",
        "tune",
        "learn",
        "api",
        "frontend",
        "server",
        "mcp",
        "cli",
    ],
]
FRONT_ENDS = {"frontend", "server", "mcp", "cli"}
SOURCE = ROOT / "src"


def folder_of(path):
    return Path(path).parts[0]


def includes():
    return {
        str(path.relative_to(SOURCE)): set(re.findall(r'#include "(\w+/[^"]+)"', path.read_text()))
        for path in SOURCE.rglob("*.[ch]")
    }


@pytest.fixture(scope="module")
def uses():
    """For each source file, the symbols that it takes from others, and the file of each."""
    homes, wanted = {}, {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        if Path(entry["file"]).is_relative_to(SOURCE):
            name = str(Path(entry["file"]).relative_to(SOURCE))
            built = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
            symbols = re.findall(
                r"(\w) (\w+)$", subprocess.check_output(["nm", "-g", built], text=True), re.M
            )
            homes |= {symbol: name for kind, symbol in symbols if kind != "U"}
            wanted[name] = {symbol for kind, symbol in symbols if kind == "U"}
    return {name: {s: homes[s] for s in symbols if s in homes} for name, symbols in wanted.items()}


def test_a_folder_uses_only_those_below_it(uses):
    for name, others in [
        *includes().items(),
        *((name, used.values()) for name, used in uses.items()),
    ]:
        rank = FOLDERS.index(folder_of(name))
        assert [other for other in others if FOLDERS.index(folder_of(other)) > rank] == [], name


def test_no_files_form_a_cycle(uses):
    for graph in includes(), {name: set(used.values()) for name, used in uses.items()}:
        assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 100


def test_the_front_ends_see_only_their_headers_the_options_and_plain_utilities(uses):
    def is_open(name):
        return folder_of(name) in FRONT_ENDS | {"base"} or name.startswith("config/options.")

    def is_front_end(name):  # the others are the library's side of the private headers
        return folder_of(name) in FRONT_ENDS and not re.match(
            r"frontend/(library|machine_\w+)\.c", name
        )

    for name, others in includes().items():
        assert not is_front_end(name) or all(map(is_open, others)), name
    public = (ROOT / "include/reckon.h").read_text()
    for name, used in uses.items():
        private = [s for s, home in used.items() if not is_open(home) and f"{s}(" not in public]
        assert not is_front_end(name) or private == [], name


def test_only_the_registry_and_a_few_constructors_know_a_kind(uses):
    constructors = {"api/task.c", "api/task_callbacks.c", "api/run.c"}
    for name, others in [
        *includes().items(),
        *((name, used.values()) for name, used in uses.items()),
    ]:
        if name not in constructors and name != "kinds/registry.c":
            kinds = {Path(other).parent for other in others if folder_of(other) == "kinds"}
            assert kinds <= {Path(name).parent}, name
            assert folder_of(name) == "papers" or "papers" not in map(folder_of, others), name


def blocks_in_guide(title):
    """The C and YAML blocks of one section of CONTRIBUTING.md."""
    section = (ROOT / "CONTRIBUTING.md").read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]
    return re.findall(r"```(?:c|yaml)\n(.*?)```", section, re.S)


ON_A_PART = """
#include "search/answers.h"
#include "search/run_strategy.h"
#include "strategies/strategies.h"

static void search_aside(Search *search) {
    g_autoptr(Problem) part = problem_part(search->problem, json_pack("{ss}", "input", "a part"));
    search_run_inside(search, &(Subsearch){&cot_strategy, NULL, "aside", part});
    answer_choose(search, search_run_inside(search, &(Subsearch){&io_strategy, NULL, "whole"}));
}

static void estimate_aside(CostEstimate *estimate) {
    estimate_count(estimate, 2, 1);
}

const Strategy aside_strategy = {"aside", search_aside, estimate_aside};
"""


@pytest.mark.slow
def test_the_examples_in_the_guide_take_only_the_steps_that_it_gives(reckon, serve, monkeypatch):
    copy = reckon.home / "copy"
    for folder in (
        "src",
        "include",
        "tasks",
        "web",
        "cmake",
        "packaging",
        "docs",
        "examples",
        "python",
    ):
        shutil.copytree(ROOT / folder, copy / folder)
    for file in ROOT.glob("*"):
        if file.is_file():
            shutil.copy(file, copy)
    (copy / "src/kinds/anagram").mkdir()
    for ending, text in zip(["c", "yaml"], blocks_in_guide("A new kind of job"), strict=True):
        (copy / f"src/kinds/anagram/anagram.{ending}").write_text(text)
    code, prompt = blocks_in_guide("A new strategy")
    (copy / "src/strategies/recheck.c").write_text(code)
    operation, graph = blocks_in_guide("A new graph operation")
    (copy / "src/graphs/ops/shorten.c").write_text(operation)
    (copy / "src/strategies/aside.c").write_text(ON_A_PART)
    for file, old, new in [
        ("src/kinds/registry.c", "EACH(files)", "EACH(anagram) \\\n EACH(files)"),
        ("src/strategies/strategies.h", "EACH(got)", "EACH(got) EACH(recheck) EACH(aside)"),
        ("tasks/base/generic.yaml", "prompts:\n", prompt[prompt.index("prompts:") :]),
    ]:
        (copy / file).write_text((copy / file).read_text().replace(old, new, 1))
    build = copy / "build"
    subprocess.run(["cmake", "-S", copy, "-B", build, "-DCMAKE_BUILD_TYPE=Debug"], check=True)
    subprocess.run(["cmake", "--build", build, "--target", "reckon", "-j2"], check=True)
    monkeypatch.setattr(program, "BUILD", build)

    server = serve(
        lambda request: "Answer: 2" if "Someone answered" in request.prompt else "Answer: 1"
    )
    result = reckon.solve(server, "math", "q", "recheck:looks=3")
    assert (result["strategy"], result["answer"]) == ("recheck:looks=3", "2")
    assert [request.n for request in server.requests] == [3, 1, 1, 1]
    assert result["path"] == ["Answer: 1"] + ["Answer: 2"] * 3

    wordy = serve(
        lambda request: (
            "Answer: 42" if "fewer words" in request.prompt else "Hm. " * 10 + "\nAnswer: 41"
        )
    )
    task = reckon.write("brief.yaml", graph)
    assert reckon.solve(wordy, task, "q")["answer"] == "42"
    assert sum("fewer words" in request.prompt for request in wordy.requests) == 3
    plan = reckon("solve", task, "q", "--dry-run", *wordy.flags)
    assert "shorten each thought of over 40 characters" in plan.out

    task = reckon.write("t.yaml", {"description": "d", "check": ["grep", "-q", "a part"]})
    result = reckon.solve(server, task, "q", "aside")
    assert [(t["kind"], t["scope"], t["parents"]) for t in result.thoughts()] == [
        ("part", "aside", [0]),
        ("answer", "aside", [1]),
        ("answer", None, [0]),
    ]
    assert result["status"] == "unsolved"  # only the part's answer passed

    server = serve(
        lambda request: "Answer: silent" if "other letters" in request.prompt else "Answer: lemon"
    )
    assert reckon.solve(server, "anagram", "listen")["status"] == "unsolved"
    result = reckon.solve(server, "anagram", "listen", "refine")
    assert (result["status"], result["answer"]) == ("solved", "silent")
