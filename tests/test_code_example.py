"""examples/code, under the real bubblewrap."""

import json
import subprocess
import sys

import pytest
from support.program import ROOT

EXAMPLE = ROOT / "examples/code"
LEAP_YEAR = json.loads((EXAMPLE / "problems.jsonl").read_text().splitlines()[4])


def block(code):
    return f"Answer:\n```python\n{code}\n```"


@pytest.mark.slow
def test_humanevals_own_solutions_all_grade_right(reckon, serve, data, rows):
    problems = rows("humaneval/humaneval.jsonl")

    def script(request):
        index, row = next(
            pair for pair in enumerate(problems) if pair[1]["prompt"].strip() in request.prompt
        )
        return block((row["prompt"] if index % 2 else "") + row["canonical_solution"])

    result = reckon.eval(
        serve(script), EXAMPLE / "task.yaml", data / "humaneval/humaneval.jsonl", "-s", "cot"
    )
    assert (result["strategies"][0]["correct"], result["rows"]) == (164, 164)


def test_the_check_sees_the_visible_tests_and_the_grade_the_hidden_ones(reckon, serve):
    server = serve(
        lambda request: block("return year % 4 == 0" if "gave" in request.prompt else "return True")
    )
    reckon.eval(
        server, EXAMPLE / "task.yaml", EXAMPLE / "problems.jsonl", "--rows", 5, "--out", "o.jsonl"
    )
    (row,) = reckon.rows("o.jsonl")
    assert (row["status"], row["correct"], row["failure"]) == ("solved", False, "passed_but_wrong")
    assert "is_leap_year(2023) gave True, not False" in server.prompts[1]
    assert "1900" not in str(server.prompts)


def check(code):
    answer = f"{code}\ndef is_leap_year(year):\n    return year % 4 == 0"
    case = json.dumps({"input": LEAP_YEAR, "answer": answer})
    command = [sys.executable, EXAMPLE / "run_tests.py", "visible"]
    return subprocess.run(command, input=case, text=True, capture_output=True)


def test_the_code_reaches_no_network_and_no_file(serve, tmp_path):
    server = serve("hello")
    (tmp_path / "private").write_text("x")
    assert check("").returncode == 0
    for code, complaint in [
        (
            f"import socket; socket.create_connection(('127.0.0.1', {server.server_port}))",
            "refused",
        ),
        (f"open('{tmp_path}/private')", "No such file"),
        ("open('/usr/new', 'w')", "Read-only"),
        ("hoard = bytearray(2 << 30)", "MemoryError"),
        ("import os; os._exit(0)", "ended before its tests"),
    ]:
        result = check(code)
        assert result.returncode == 1 and complaint in result.stdout, code
