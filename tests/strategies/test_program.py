"""`program`: a scripted model writes the programs, and the real sandbox runs them."""

import json
import subprocess
import sys

import pytest
from support.builtins import INPUTS
from support.program import BUILD, ROOT
from support.server import choice, in_turn
from support.serving import question

CRASH = "total = 1\nprint(total / 0)"


def block(code):
    return f"Here it is.\n```python\n{code}\n```"


def role(request):
    if "This program failed" in request.prompt:
        return "fix"
    return "chain" if "step by step" in request.prompt else "program"


def writing(first, *others, fix="pass", chain="No idea."):
    """`first` is the greedy program, and the others are sampled in turn."""
    sampled = in_turn(*others or [first])

    def script(request):
        if role(request) != "program":
            return block(fix) if role(request) == "fix" else chain
        if request.body["temperature"] == 0:
            return block(first)
        return [block(sampled(request)) for _ in range(request.n)]

    return script


def roles(server):
    return sorted(map(role, server.requests))


def task_of(reckon, answer, **keys):
    return reckon.write("own.yaml", {"description": "Work it out.", "answer": answer} | keys)


def test_the_commonest_output_wins_and_its_program_is_the_working(reckon, serve):
    server = serve(writing("print(17)", "print(6 * 3)", "print(36 / 2)"))
    result = reckon.solve(server, "math", "q", "program")
    assert (result["answer"], result["status"]) == ("18", "unverified")
    assert (result["working"], result["agreement"]) == ("print(6 * 3)", {"votes": 2, "of": 3})
    assert result["strategy"] == "program:n=3,early=off"
    assert sorted((r.n, r.body["temperature"]) for r in server.requests) == [(1, 0), (2, 0.7)]
    again = reckon.solve(server, "math", "q", "program", "--replay", env={"PATH": "/nowhere"})
    assert (again["graph"], again["working"]) == (result["graph"], result["working"])


def test_a_temperature_of_the_users_holds_for_every_request(reckon, serve):
    own = task_of(reckon, "number", temperature=0.4)
    for task, words in [("math", ["--temperature", 0.4]), (own, [])]:
        server = serve(writing("print(1)"))
        reckon.solve(server, task, "q", "program:early=on", *words)
        assert {request.body["temperature"] for request in server.requests} == {0.4}


READINGS = {
    "number": {
        "x = 6\nx * 3": "18",
        "def solve():\n    return 18\nsolve()": "18",
        "def main():\n    print(18)\n    return 0\nmain()": "18",
        "import sys\nsys.stdout.write('18')": "18",
        "print(18)\n'That is all: 5'": "18",
        "print(18)\nexit()": "18",
        "if __name__ == '__main__':\n    print(1)\n    print(18)\n    print()": "18",
        "print(f'Total cost for 3 days: ${18:.2f}')": "18",
        "print('The answer is', 18)": "18",
        "print('She makes', 18.0, 'dollars.')": "18",
        "print(18)\nprint('-' * 20)": "18",
        "print({'x1': 18.0})": "18",
        "print((18,))": "18",
        "print('Answer:', 160, 300)": None,
        "print(17.999999999999996)": "18",
        "print(100.1 - 100)": "0.1",
        "print(-0.0)": "0",
        "print(1.2e16)": "12000000000000000",
        "print(3**50)": str(3**50),
        "print(10**27 + 1)": str(10**27 + 1),
        "print(1e15 + 1)": "1000000000000001",
        "print(10000000000001.5)": "10000000000001.5",
        "print(2.5e-12)": "0.0000000000025",
        "print(2 ** 0.5)": "1.4142135623730951",
        "from fractions import Fraction\nprint([Fraction(3, 4)])": "0.75",
        "from decimal import Decimal\nprint(Decimal(1) / 3 * 3)": "1",
        "from decimal import Decimal\nprint(repr(Decimal('1.2E+3')))": "1200",
        "for i in range(50000):\n    print(i)": "49999",
        "import os\nos.write(1, b'5')\nprint(18)": "18",
    },
    "math": {
        "from fractions import Fraction\nFraction(1, 3)": "1/3",
        "print([2.0, 3.0])": "2, 3",
        "print('x**2 + 2*x**3')": "x**2 + 2*x**3",
    },
    "text": {
        "name = 'Ann'\nprint(f'The oldest: {name}')": "Ann",
        "print('Alien: Resurrection')": "Alien: Resurrection",
        "print('The answer is Oslo')": "Oslo",
        "'olleh'[::-1]": "hello",
        "print(sorted(['b', 'a']))": "a, b",
        "print('Answer:', 3 > 2)": "True",
        "print(36 / 2)": "18",
        "total = 18\nprint(f'{total = }')": "18",
        "print('1.0.0 at 12:30')": "1.0.0 at 12:30",
    },
    "list": {
        "print('Sorted:', ['a', \"it's\"])": '["a","it\'s"]',
        "print((0.1 + 0.2, 2.0))": "[0.3,2]",
        "print({10, 9})": "[9,10]",
        "print([])": "[]",
    },
    "json": {
        "print('Answer:', {'a': True, 'b': None, 'v': '1.0'})": '{"a":true,"b":null,"v":"1.0"}',
        "import json\nprint(json.dumps({'a': [1, 2]}, indent=2))": '{"a":[1,2]}',
    },
    "choice": {"print('Answer:', '(B)')": "B", "print('c')": "C"},
}


@pytest.mark.parametrize("answer", READINGS)
def test_what_a_program_prints_is_read_as_the_tasks_answer(reckon, serve, answer):
    programs = list(READINGS[answer])
    server = serve(writing(*programs))
    result = reckon.solve(server, task_of(reckon, answer), "q", f"program:n={len(programs)}")
    read = {result["graph"][t["parents"][0]]["text"]: t["answer"] for t in result.thoughts()}
    assert {program: read.get(program) for program in programs} == READINGS[answer]
    assert "fix" not in roles(server)


def test_a_truth_value_picks_a_choice_and_a_pattern_sees_the_label(reckon, serve):
    task = task_of(reckon, "choice", input=["question", "choices"])
    fields = json.dumps({"question": "Is it?", "choices": ["Yes", "No"]})
    assert reckon.solve(serve(writing("1 > 2")), task, fields, "program:n=1")["answer"] == "B"
    task = task_of(reckon, {"regex": r"code: (\w+)"})
    assert reckon.solve(serve(writing("print('code:', 7)")), task, "q", "program")["answer"] == "7"


@pytest.mark.parametrize(
    ("printed", "votes"),
    [
        (["1 / 3", "1 - 2 / 3", "'1/3'"], 3),
        (["17.999999999999996", "18", "18.0"], 3),
        (["10**20", "10**20 + 1", "10**20 + 2"], 1),
        (["1e-20", "2e-20", "0"], 1),
        (["6.6e-34", "6.6e-34 * 3 / 3", "6.7e-34"], 2),
    ],
)
def test_only_rounding_error_is_overlooked_in_the_vote(reckon, serve, printed, votes):
    server = serve(writing(*(f"print({value})" for value in printed)))
    result = reckon.solve(server, "math", "q", "program")
    assert result["agreement"] == {"votes": votes, "of": 3}


FAILURES = {
    CRASH: "line 2: print(total / 0)\nZeroDivisionError",
    "print(5)\nx = (": "line 2: x = (\nSyntaxError",
    "def solve():\n    return 5": "printed no answer",
    "print(int(input('How many?')))": "no input to read",
    "import not_installed": "Use only the standard library",
    "def f():\n    print(5)\nprint('Total:', f())": "printed Total: None",
    "print(float('nan'))": "printed nan",
    "print('Answer:', -1e999)": "printed Answer: -inf",
    "def f():\n    return 5\nprint(f)": "printed <function f>",
    "while True:\n    print('5' * 999)": "more than 1 MiB",
    "print(9**99999)": "over 16 KiB",
    "print(5)\nraise SystemExit(3)": "SystemExit: 3",
    "import os\nos._exit(0)": "exited with 0 before it gave an answer",
}


def test_a_program_with_no_answer_goes_back_with_the_reason(reckon, serve):
    server = serve(writing(*FAILURES, fix="print(18)"))
    result = reckon.solve(server, "math", "q", f"program:n={len(FAILURES)}")
    assert (result["answer"], result["working"]) == ("18", "print(18)")
    assert result["agreement"] == {"votes": len(FAILURES), "of": len(FAILURES)}
    for program, reason in FAILURES.items():
        (prompt,) = [prompt for prompt in server.prompts if f"\n{program}\n```" in prompt]
        assert reason in prompt


def test_it_goes_back_only_once_and_a_chain_is_never_the_answer(reckon, serve):
    server = serve(writing(CRASH, fix=CRASH, chain="Answer: 5"))
    result = reckon.solve(server, "math", "q", "program:n=2,early=on")
    assert (result.code, result["answer"], result["working"]) == (1, None, None)
    assert roles(server) == ["chain", "fix", "fix", "program", "program"]
    assert "no program gave an answer: line 2" in result.err


def test_a_time_out_prose_and_a_cut_reply_have_no_vote_and_do_not_go_back(reckon, serve):
    others = ["Answer: 5", choice("```python\nprint(5", "length"), block("print('five?!')")]
    server = serve(lambda r: others if r.n > 1 else block("print(5)\nwhile True: pass"))
    task = task_of(reckon, {"regex": r"\d+"}, check_timeout=2)
    result = reckon.solve(server, task, "q", "program:n=4")
    assert (result["answer"], roles(server)) == (None, ["program"] * 2)
    statuses = [thought["status"] for thought in result.thoughts()]
    assert statuses == ["invalid", "unreadable", "truncated", "kept", "unreadable"]
    assert "timed out after 2 s" in result.thoughts()[0]["reason"]


def test_equal_programs_run_once(reckon, serve):
    server = serve(writing("import os\nprint(int.from_bytes(os.urandom(8), 'big'))"))
    assert reckon.solve(server, "math", "q", "program")["agreement"] == {"votes": 3, "of": 3}


@pytest.mark.parametrize(
    ("printed", "chain", "answer", "votes", "drawn"),
    [
        ([1, 2, 3], "Answer: 1", "1", 1, 1),
        ([1, 2, 3], "Answer: 2", "2", 1, 2),
        ([1, 1, 2], "Answer: 2", "1", 2, 2),
        ([1, 2, 2], "Answer: 9", "2", 2, 3),
        ([1, 1, 2], "", "1", 2, 2),
        ([True, False], "Answer: Yes.", "True", 1, 1),
    ],
)
def test_early_stops_when_the_chain_agrees_or_the_leader_is_out_of_reach(
    reckon, serve, printed, chain, answer, votes, drawn
):
    server = serve(writing(*(f"print({value})" for value in printed), chain=chain))
    result = reckon.solve(server, "ask", "q", "program:early=on")
    assert (result["answer"], result["agreement"]) == (answer, {"votes": votes, "of": drawn})
    assert roles(server) == ["chain"] + ["program"] * drawn
    assert [request.body["temperature"] for request in server.requests[:2]] == [0, 0]


@pytest.mark.parametrize("spec", ["program:n=4", "program:early=on", "program:n=1,early=on"])
def test_a_dry_run_counts_the_worst_case(reckon, serve, spec):
    server = serve(writing(CRASH, fix=CRASH))
    plan = reckon("solve", "math", "q", "-s", spec, *server.flags, "--json", "--dry-run")
    assert server.requests == []
    reckon.solve(server, "math", "q", spec, "-j", 1)
    assert plan["first_requests"][0]["messages"] == server.requests[0].body["messages"]
    assert plan["most_calls"] == len(server.requests)
    assert plan["most_samples"] == sum(request.n for request in server.requests)


def test_a_spent_budget_leaves_the_answer_that_was_paid_for(reckon, serve):
    result = reckon.solve(serve(writing("print(4)")), "math", "q", "program", "--budget", "calls=1")
    assert (result["answer"], result["stop"], result["working"]) == ("4", "budget", "print(4)")


@pytest.mark.parametrize(
    ("task", "code", "status"),
    [
        ("sort", "sorted([3, 1, 2])", "solved"),
        ("sort", "[3, 1, 2]", "unsolved"),
        ("game24", "print('4 * 6 * 1 * 1')", "solved"),
        ("game24", "print('4 * 6')", "unsolved"),
        ("keywords", "{'Peru': 1}", "unverified"),
    ],
)
def test_only_the_tasks_own_check_gives_solved(reckon, serve, task, code, status):
    result = reckon.solve(serve(writing(code)), task, INPUTS[task], "program:n=1")
    assert result["answer"] and result["status"] == status


def test_an_output_that_does_not_fit_the_schema_has_no_vote(reckon, serve):
    task = task_of(reckon, {"schema": {"type": "object", "required": ["a"]}})
    result = reckon.solve(serve(writing("{'b': 1}", "{'b': 1}", "{'a': 1}")), task, "q", "program")
    assert (result["answer"], result["agreement"]["votes"]) == ('{"a":1}', 1)


@pytest.mark.parametrize("task", ["code", "writing", "chat"])
def test_a_task_whose_answer_is_no_value_is_refused(reckon, serve, task):
    server = serve("")
    result = reckon.solve(server, task, "It rained.", "program")
    assert (result.code, server.requests) == (2, []) and "prints on one line" in result.err


def test_a_task_can_replace_the_prompts_which_are_shown_with_the_generic_ones(reckon, serve):
    server = serve(writing("print(1)"))
    own = task_of(reckon, "number", prompts={"program": "Code: {{input}}"})
    reckon.solve(server, own, "q", "program:n=1")
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "Code: q"}]
    generic = reckon("tasks", "--generic").out
    copy = reckon.write("copy.yaml", "description: d\n" + generic)
    assert "\n  program_fix:" in generic and reckon.solve(server, copy, "q", "program").code == 0


def reading(reckon):
    """A program that says whether it could read a file of the test's own."""
    secret = reckon.write("lent/secret.txt", "open")
    return f"try:\n    print(open({str(secret)!r}).read())\nexcept OSError:\n    print('confined')"


def test_programs_are_confined_wherever_that_can_be_done(reckon, serve):
    server = serve(writing(reading(reckon)))
    task = task_of(reckon, "text", sandbox={"read": ["lent"]})
    for words in [], ["--no-sandbox"]:
        assert reckon.solve(server, task, "q", "program:n=1", *words)["answer"] == "confined"


def test_without_python_or_a_sandbox_it_fails_before_any_call(reckon, serve):
    server = serve(writing(reading(reckon)))
    result = reckon.solve(server, "ask", "q", "program", env={"PATH": "/nowhere"})
    assert result.code == 3 and "python3 on PATH; install one" in result.err

    def without_sandbox(*words, stdin=""):
        wrapper = [sys.executable, ROOT / "tests/support/without_landlock.py", BUILD / "reckon"]
        environment = reckon.environment | {"PATH": str(reckon.home / "bin")}
        options = {"env": environment, "input": stdin, "capture_output": True, "text": True}
        return subprocess.run([*wrapper, *words, *server.flags], **options)

    (reckon.home / "bin").mkdir()
    (reckon.home / "bin/python3").symlink_to("/usr/bin/python3")
    refused = without_sandbox("solve", "ask", "q", "-s", "program")
    assert refused.returncode == 2 and "cannot confine" in refused.stderr
    config = reckon.write("config.yaml", {"defaults": {"no-sandbox": True}})
    arguments = {"task": "ask", "input": "q", "strategy": "program"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "solve", "arguments": arguments}
    served = without_sandbox("mcp", "--config", config, stdin=json.dumps(call) + "\n")
    assert "cannot confine" in served.stdout and server.requests == []
    lifted = without_sandbox("solve", "ask", "q", "-s", "program", "--config", config)
    assert lifted.stdout == "open\n" and "unconfined" in lifted.stderr


def test_people_see_the_working_as_harmless_text(reckon, serve):
    server = serve(writing("x = 6  # \x1b[2J\nprint(x * 3)"))
    result = reckon("solve", "math", "q", "-s", "program", *server.flags)
    shown = reckon("show", reckon.solve(server, "math", "q", "program")["run"]).out
    assert result.out == "18\n" and result.err.count("print(x * 3)") == 1
    for text in result.err, shown:
        assert "x = 6  # " in text.split("working:\n")[1] and "\x1b" not in text
    assert reckon.solve(server, "math", "q", "cot")["working"] is None


@pytest.mark.parametrize(("second", "working"), [("print(9)", "print(9)"), (CRASH, "print(1)")])
def test_under_escalation_the_working_is_that_of_the_answer(reckon, serve, second, working):
    scripts = {"scripted": writing("print(1)", "print(2)", "print(3)"), "big": writing(second)}
    server = serve(lambda request: scripts[request.body["model"]](request))
    result = reckon.solve(server, "math", "q", "program", "--escalate", "big")
    assert (result["escalated"], result["working"]) == (True, working)


def test_a_server_runs_programs_confined_and_gives_the_working(reckon, serve, service):
    program = reading(reckon)
    reply = service(*serve(writing(program)).flags).ask(question("program:n=1"))
    assert (reply.content, reply["reckon"]["working"]) == ("confined", program)


def test_python_gets_the_working(serve, engine):
    result = engine(serve(writing("print(6 * 3)"))).solve("math", "q", strategy="program")
    assert (result.value, result.working) == (18, "print(6 * 3)")
