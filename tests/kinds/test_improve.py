"""`reckon improve`: the search, the winner, resuming and writing."""

import os
import random
import shutil
import signal
import time

import pytest
from support.program import ROOT, wait_until
from support.projects import BROKEN, MENDED, fenced, value
from support.server import STALL, in_turn

WRONG = fenced(BROKEN.replace("-", "*"))


@pytest.mark.parametrize("strategy", ["cot", "best-of-n", "refine", "consensus", "ab-mcts"])
def test_a_failing_test_is_mended_and_git_takes_the_diff(project, serve, strategy):
    server, before = serve(fenced(MENDED)), project.state()
    result = project.improve(server, "-s", strategy)
    assert (result.code, result["status"], result["start_score"]) == (0, "solved", None)
    assert all(text in server.prompts[0] for text in ("Mend it.", BROKEN, "add gave -1"))
    assert project.state() == before and not list(project.temporary.iterdir())
    assert project.applied(result) == MENDED


def test_standard_output_is_the_diff_alone(project, serve):
    words = [word for word in project.words(serve(fenced(MENDED))) if word != "--graph"]
    assert project.reckon(*words).out == (
        "--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n"
        " def add(a, b):\n-    return a - b\n+    return a + b\n"
    )


def test_a_draft_goes_back_as_its_files_with_its_own_feedback(project, serve):
    server = serve(in_turn(WRONG + fenced("pass\n", "test.py"), fenced(MENDED)))
    assert project.improve(server, "-s", "refine")["status"] == "solved"
    again = server.prompts[1]
    assert "a * b" in again and "add gave 6" in again and "@@" not in again
    assert "test.py was ignored" in again and "reckon-copies" not in again


def test_with_nothing_better_there_is_no_answer(project, serve):
    result = project.improve(serve(WRONG), "--write")
    assert (result.code, result["answer"]) == (1, None)
    assert (project.folder / "calc.py").read_text() == BROKEN


def test_what_passes_already_costs_no_call(project, serve):
    server = serve(WRONG)
    result = project.write({"calc.py": MENDED}).improve(server)
    assert (result["answer"], server.requests) == (None, []) and "already" in result["notes"][0]


@pytest.mark.parametrize(("words", "best"), [([], 9), (["--minimize"], 2)])
@pytest.mark.parametrize("strategy", ["best-of-n:n=4", "consensus:n=4", "ab-mcts:steps=4"])
def test_the_best_score_wins(project, serve, strategy, words, best):
    server = serve(lambda _: [value(n) for n in (7, 2, 9, 4)])
    result = project.scored().improve(server, "-s", strategy, *words)
    assert (result.code, result["score"], result["start_score"]) == (0, best, 5)
    assert project.applied(result) == f"VALUE = {best}\n"


@pytest.mark.parametrize("reply", [value(3), value("5.0"), fenced("raise SystemExit(0)\n")])
def test_a_lower_equal_or_missing_score_is_no_improvement(project, serve, reply):
    assert project.scored().improve(serve(reply), "-s", "cot")["answer"] is None


def counting(project, script):
    """Has the check, unconfined, log each candidate and then run the script."""
    log = project.reckon.write("checks.log", "")
    start = f"import calc, json\nopen({str(log)!r}, 'a').write(f'{{calc.VALUE}} ')\n"
    project.scored().write(
        {"test.py": f"{start}seen = open({str(log)!r}).read().split()\n{script}"}
    )
    return lambda: log.read_text().split()


@pytest.mark.parametrize("second", ["score = 1", "raise SystemExit(1)"])
def test_a_lucky_result_does_not_win(project, serve, second):
    script = f"score = calc.VALUE\nif score == 9 and seen.count('9') > 1: {second}\n"
    counting(project, script + "print(json.dumps({'score': score}))")
    server = serve(lambda _: [value(9), value(7)])
    assert project.improve(server, "-s", "best-of-n:n=2", "--no-sandbox")["score"] == 7


def test_the_same_command_repeats_no_call_and_only_the_checks_of_start_and_winner(project, serve):
    checked = counting(project, "print(json.dumps({'score': calc.VALUE}))")
    numbers = iter(range(6, 99))
    server = serve(lambda request: [value(next(numbers)) for _ in range(request.n)])
    words = ["-s", "ab-mcts:steps=6,width=1", "--no-sandbox"]
    stopped = project.improve(server, *words, "--budget", "calls=3")
    assert (stopped["stop"], stopped["score"]) == ("budget", 8)
    assert project.improve(server, *words)["score"] == 11 and len(server.requests) == 6
    assert " ".join(checked()) == "5 6 7 8 8 8 5 8 5 " + "5 9 10 11 11 11 5 11 5"
    project.write({"data.txt": "new"}).improve(server, *words)
    assert checked().count("6") == 2
    assert project.improve(server, *words, "--replay")["score"] == 11


def test_ctrl_c_gives_the_best_so_far(project, serve):
    server = serve(in_turn(value(8), STALL))
    process = project.reckon.start(*project.scored().words(server, "--write"))
    wait_until(lambda: len(server.requests) == 2)
    assert any(b"best score so far is 8" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    result = project.reckon.finish(process)
    assert (result.code, result["score"]) == (130, 8) and not list(project.temporary.iterdir())
    assert (project.folder / "calc.py").read_text() == "VALUE = 5\n"


def test_a_kill_at_any_moment_leaves_the_folder_as_it_was(project, serve):
    chance = random.Random(0)
    server = serve(lambda request: [value(chance.random()) for _ in range(request.n)])
    words = project.scored().words(server, "-s", "ab-mcts:steps=9999", "--fresh", "--write")
    before = project.state()
    for _ in range(8):
        with project.reckon.start(*words) as process:
            time.sleep(chance.uniform(0, 0.5))
            process.kill()
        assert project.state() == before
    project.improve(server, "-s", "cot")
    assert not list(project.temporary.glob("reckon-copies-*"))


def test_write_keeps_the_mode_and_goes_through_a_link_inside(project, serve):
    (project.folder / "calc.py").chmod(0o750)
    (project.folder / "alias.py").symlink_to("calc.py")
    assert project.improve(serve(fenced(MENDED)), "--write", files=["alias.py"]).code == 0
    assert (project.folder / "alias.py").is_symlink()
    assert (project.folder / "calc.py").read_text() == MENDED
    assert (project.folder / "calc.py").stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(project.folder)) == ["alias.py", "calc.py", "test.py"]


@pytest.mark.parametrize("becomes_link", [False, True])
def test_a_file_that_changed_meanwhile_is_not_written(project, serve, becomes_link):
    path, outside = project.folder / "calc.py", project.reckon.write("outside.py", BROKEN)

    def meddling(request):
        path.unlink()
        path.symlink_to(outside) if becomes_link else path.write_text("mine\n")
        return fenced(MENDED)

    result = project.improve(serve(meddling), "--write")
    assert result.code == 3 and "calc.py has changed" in result.err and result["answer"]
    assert path.read_text() == (BROKEN if becomes_link else "mine\n")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no/nope.py", "cannot read no/nope.py"),
        ("out.py", "outside"),
        ("..", "outside"),
        ("open.py", "open.py:2: RECKON-BEGIN has no RECKON-END"),
        ("binary", "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_rewritten_is_refused(project, serve, name, message):
    project.write({"open.py": "a\n# RECKON-BEGIN\n", "binary": b"\xff"})
    (project.folder / "out.py").symlink_to(project.reckon.write("outside.py", BROKEN))
    server = serve(WRONG)
    result = project.improve(server, files=[name])
    assert (result.code, server.requests) == (2, []) and message in result.err


def test_a_tree_search_is_refused(project, serve):
    result = project.improve(serve(WRONG), "-s", "tot-bfs")
    assert result.code == 2 and "cannot rewrite files" in result.err


def test_the_examples_work(project, serve):
    shutil.copytree(ROOT / "examples/mend", project.folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/packing", project.folder, dirs_exist_ok=True)
    reply = fenced((project.folder / "roman.py").read_text().replace("<=", "<"))
    assert (
        project.improve(
            serve(reply), files=["roman.py"], check="python3 -m unittest test_roman"
        ).code
        == 0
    )
    source = (project.folder / "pack.py").read_text()
    cheat = "print('{\"score\": 0}')\ndef pack(sizes):\n    return [sizes]\n"
    better = source.replace(
        "in sizes:", "in [s for p in zip(sorted(sizes)[:30], sorted(sizes)[:29:-1]) for s in p]:"
    )
    server = serve(lambda _: [fenced(cheat), fenced(better)])
    result = project.improve(
        server, "--minimize", "-s", "best-of-n:n=2", files=["pack.py"], check="python3 score.py"
    )
    assert 0 < result["score"] < result["start_score"]
    assert "more than 100" in result.thoughts()[0]["reason"]


@pytest.mark.slow
def test_python_improves_and_writes(project, serve, engine):
    project.scored()
    result = engine(serve(value(1))).improve(
        "Lower it.",
        "calc.py",
        "python3 test.py",
        "cot",
        dir=project.folder,
        minimize=True,
        write=True,
    )
    assert (result.start_score, result.score) == (5, 1) and "+VALUE = 1" in result.answer
    assert (project.folder / "calc.py").read_text() == "VALUE = 1\n"


def test_python_logs_a_best_score_once(project, serve, engine, monkeypatch, capsys):
    monkeypatch.setattr("reckon._watching.SECONDS_IN_A_LOG", 0)
    project.scored()
    engine(serve(value(7))).improve(
        "Raise it.", "calc.py", "python3 test.py", "refine:rounds=5", dir=project.folder
    )
    assert capsys.readouterr().err.count("the best score so far is 7\n") == 1


def test_reuse_checks_serves_any_task_while_its_folder_is_the_same(reckon, serve, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "checks"
    script = log.with_name("check.sh")
    script.write_text(f"tee -a {log} | grep -q yes")
    server = serve(lambda _: ["Answer: no", "Answer: yes"])

    def checks(*words):
        log.write_text("")
        check = ["--check", f"sh {script}"]
        assert reckon.solve(server, "ask", "q", "best-of-n:n=2", *check, *words)["answer"] == "yes"
        return len(log.read_text().splitlines())

    assert [checks("--reuse-checks"), checks("--reuse-checks"), checks()] == [3, 1, 2]
    reckon.write("data.txt", "new")
    assert checks("--reuse-checks") == 3
    script.write_text(f"tee -a {log} | grep -qi yes")
    assert checks("--reuse-checks") == 3
