"""Quick trials of small changes, in one run of pytest."""

import json
import os
import subprocess
import sys

from support.program import ROOT

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -x -q -p no:cacheprovider"
UNKNOWN, SAME, OTHER, FURTHER, PASSES = range(5)
CODE = """import functools
LIMIT = 3
def at_import():
    return 5
FIVE = at_import()
class Base:
    def size(self):
        return 1
class Box(Base):
    __spare = 2
    @functools.cache
    def size(self, extra=0):
        unused = 7
        def inner():
            return super(Box, self).size() - self.__spare
        while extra < 0:
            pass
        return inner() + extra
"""
TESTS = """from box import *
import pytest
@pytest.mark.parametrize("n", range(25))
def test_others(n):
    assert Box().size(n + 1) == Box().size(n) + 1
def test_size():
    assert Box().size() == 3
    assert Box().size(1) == 4
"""
SUM = "            return super(Box, self).size() %s"
TRIALS = [
    (2, "LIMIT = 4", UNKNOWN),
    (4, "    return 6", UNKNOWN),
    (12, "    def size(self, extra=4):", UNKNOWN),
    (13, "        unused = 8", SAME),
    (13, "        unused = (", OTHER),
    (15, SUM % "* self.__spare", OTHER),
    (16, "        while extra == 0:", OTHER),
    (18, "        return inner() + 4", FURTHER),
    (18, "        return inner() + extra + 4 * (extra < 2)", FURTHER),
    (15, SUM % "+ self.__spare", PASSES),
]


def test_each_change_gets_its_verdict(tmp_path):
    (tmp_path / "box.py").write_text(CODE)
    (tmp_path / "test_box.py").write_text(TESTS)
    watch = {"PYTHONPATH": ROOT / "tasks/base/watch", "PYTEST_PLUGINS": "trials"}
    watch |= {"RECKON_WATCH_SECONDS": "100", "RECKON_FAILING": "test_size"}
    said = subprocess.run(
        PYTEST,
        shell=True,
        cwd=tmp_path,
        env=os.environ | watch | {"PYTHONDONTWRITEBYTECODE": "1"},
        input=json.dumps([["box.py", number, text] for number, text, _ in TRIALS]),
        capture_output=True,
        text=True,
    )
    assert said.stderr.splitlines() == [
        f"reckon-trial {at} {it[2]}" for at, it in enumerate(TRIALS)
    ]


def mend(project, server, code, *words):
    project.write({"box.py": code, "test_box.py": TESTS})
    return project.improve(server, *words, files=(), strategy=None, check=PYTEST + " test_box.py")


def test_a_change_that_passes_its_trial_needs_no_model_and_replays(project, serve):
    server = serve("")
    result = mend(project, server, CODE)
    assert project.applied(result, "box.py") == CODE.replace(") - self", ") + self")
    assert (result["places"][0]["first"], result["tests_run"], server.requests) == (15, 26, [])
    assert mend(project, server, CODE, "--replay")["answer"] == result["answer"]


def test_what_the_trials_ruled_out_is_told(project, serve):
    code = CODE.replace("- self.__spare", "- 40")
    result = mend(project, serve(""), code, "-s", "line-search:mutate=only,places=1")
    assert result["answer"] is None
    assert any(note.endswith("small changes failed a quick trial") for note in result["notes"])
