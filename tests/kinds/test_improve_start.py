"""What `reckon improve` says of its check: before any call, and when nothing was better."""

import pytest
from support.projects import BROKEN, MENDED, TEST, fenced, value

WRONG = BROKEN.replace("-", "*")
NEEDS_URL = "import os\nprint('at', os.environ['SHOP_URL'])\n" + TEST

BLOCKED = {
    "program": ({}, "true && no-such-runner -x", "no-such-runner is not found", "not found"),
    "module": ({}, "python3 -m no_runner", "no_runner is not found", "No module named"),
    "script": ({}, "python3 tset.py", "--dir", "can't open file"),
    "variable": ({"test.py": NEEDS_URL}, "python3 test.py", "--env SHOP_URL=VALUE", "KeyError"),
    "own variable": ({}, "set -u; echo $MINE", "--env MINE passes it on", "MINE"),
    "no test": ({}, "python3 -m unittest calc", "finds no test", "Ran 0 tests"),
    "socket": ({}, "python3 -c 'import socket; socket.socket(1)'", "--no-sandbox", "Errno 1"),
    "build": ({}, "echo '[1/9] Building a.o'; sleep 99", "--check-timeout", "[1/9]"),
}


@pytest.mark.parametrize("case", BLOCKED)
def test_a_check_that_cannot_run_costs_no_call(project, serve, case):
    files, check, advice, output = BLOCKED[case]
    project.write(files).reckon.environment["MINE"] = "1"
    server, limit = serve(fenced(MENDED)), 1 if case == "build" else 60
    result = project.improve(server, "--check-timeout", limit, check=check)
    assert (result.code, server.requests) == (1, [])
    said, printed = result["notes"][0].split("It printed:")
    assert "cannot run" in said and advice in said and output in printed


@pytest.mark.parametrize(
    ("bug", "doubt"),
    [
        ("def add(a, b):\n    return a +\n", None),
        ("def add(a, b):\n    return {}['TOTAL']\n", None),
        ("def add(a, b):\n    return DEBUG\n", None),
        ("def add(a, b):\n    exit('run with `DEBUG=1` environment variable')\n", None),
        ("def add(a, b):\n    import mth\n", None),
        ("def add(a, b):\n    import os\n    return os.environ['OFFSET']\n", "--env OFFSET"),
        ("def add(a, b):\n    while True:\n        pass\n", "--check-timeout"),
    ],
)
def test_a_failure_that_may_be_the_bug_is_mended(project, serve, bug, doubt):
    limit = 3 if "while" in bug else 60
    project.write({"calc.py": bug}).reckon.environment["DEBUG"] = "1"
    result = project.improve(serve(fenced(MENDED)), "-s", "io", "--check-timeout", limit)
    assert result["status"] == "solved"
    assert doubt in result.err if doubt else "cannot run" not in result.err


def test_a_check_that_reads_the_original_is_not_told_to_borrow_it(project, serve):
    project.write({"test.py": f"exec(open({str(project.folder / 'calc.py')!r}).read())"})
    advice = project.improve(serve(fenced(MENDED)))["notes"][0]
    assert "reads the original" in advice and "--read" not in advice


@pytest.mark.parametrize("given", ["SHOP_URL", "SHOP_URL=db://a:hunter2-x9@shop"])
def test_env_passes_a_variable_and_no_credential_is_kept(project, serve, given):
    project.write({"test.py": NEEDS_URL})
    if "=" not in given:
        project.reckon.environment["SHOP_URL"] = "db://a:hunter2-x9@shop"
    server = serve(fenced(MENDED))
    result = project.improve(server, "-s", "io", "--env", given)
    assert result["status"] == "solved" and "at db://a:" in result["start_feedback"]
    stored = b"".join(path.read_bytes() for path in project.reckon.store.parent.iterdir())
    assert "hunter2" not in f"{stored}{server.prompts}{result.out}{result.err}"


def test_a_stored_check_does_not_outlast_a_variable(project, serve):
    project.write({"test.py": "import os, calc\nassert calc.add(2, 3) == int(os.environ['N'])\n"})
    server = serve(fenced(MENDED))
    statuses = [project.improve(server, "-s", "io", "--env", f"N={n}")["status"] for n in (7, 5)]
    assert statuses == ["unsolved", "solved"]


@pytest.mark.parametrize(("given", "message"), [("NOPE", "NOPE is not set"), ("=1", "NAME=VALUE")])
def test_a_bad_env_is_refused(project, serve, given, message):
    result = project.improve(serve(""), "--env", given)
    assert result.code == 2 and message in result.err


@pytest.mark.slow
def test_python_passes_variables(project, serve, engine):
    project.write({"test.py": NEEDS_URL})
    result = engine(serve(fenced(MENDED))).improve(
        "Fix it.", "calc.py", "python3 test.py", "io", dir=project.folder, env={"SHOP_URL": "here"}
    )
    assert result.status == "solved" and result.start_feedback.startswith("at here")


def test_the_end_says_what_was_tried_where_and_why_it_failed(project, serve):
    replies = [WRONG, WRONG.replace("a * b", "b * a"), WRONG.replace("b\n", "\n")]
    server = serve(lambda _: [*map(fenced, replies), fenced(BROKEN.replace("b)", "c)")), "Sorry."])
    assert project.improve(server, "-s", "best-of-n:n=5")["notes"][-4:] == [
        "at the start: AssertionError: add gave -1",
        "3 tried at calc.py:2, 2 with: AssertionError: add gave 6",
        "1 tried at calc.py:1: NameError: name 'b' is not defined",
        "1 gave no change to check: the reply has no fenced block under the name of a file "
        "to rewrite",
    ]


def test_a_check_that_passes_already_allows_an_unverified_change(project, serve):
    project.write({"calc.py": MENDED})
    documented = MENDED.replace(":\n", ':\n    """The sum."""\n')
    words = project.words(serve(lambda _: [fenced(WRONG), fenced(documented)]), "--write")
    words[1] = "Give add a docstring."
    result = project.reckon(*words, "-s", "best-of-n:n=2")
    assert (result.code, result["status"], result["answer_thought"]) == (0, "unverified", 2)
    assert (project.folder / "calc.py").read_text() == documented
    assert "passed before" in result["notes"][-1]


@pytest.mark.parametrize(("start", "words"), [("1e999", ["--minimize"]), ("-1e999", [])])
def test_any_number_beats_an_infinite_start(project, serve, start, words):
    server = serve(lambda _: [value(f"{start} # again"), value(3)])
    result = project.scored(start).improve(server, "-s", "best-of-n:n=2", *words)
    assert (result["score"], result["start_score"], len(result.thoughts())) == (3, None, 2)
    assert project.reckon("show", result["run"]).code == 0
