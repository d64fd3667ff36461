"""`auto` among a program, constraints and a chain: what it picks, and what it falls back to."""

import json
import re

import pytest
from support.puzzles import PUZZLE, QUESTION, SECOND, role, roles, translator
from support.server import error
from support.serving import question

SUM = "A crate holds 48 jars. How many are in 3 crates?"
NO_SOLVER = {"RECKON_Z3": "/nowhere.so"}


def calculator(program="print(48 * 3)", **replies):
    replies = {"route": "Calculation.", "chain": "Answer: 144"} | replies
    return translator(program=f"```python\n{program}\n```", **replies)


@pytest.mark.parametrize(
    ("script", "text", "strategy", "answer"),
    [
        (translator(), PUZZLE, "constraints:", "Bob"),
        (calculator(), SUM, "program:n=3,early=on", "144"),
        (translator(route="other"), PUZZLE, "cot", "chain"),
        (translator(route="It is not a puzzle."), PUZZLE, "cot", "chain"),
        (
            translator(route=error(400, "prompt was flagged", code="content_filter")),
            PUZZLE,
            "cot",
            "chain",
        ),
    ],
    ids=["puzzle", "sum", "other", "unreadable", "refused"],
)
def test_the_models_word_picks_the_strategy(reckon, serve, script, text, strategy, answer):
    server = serve(script)
    plan = reckon("solve", "ask", text, *server.flags, "--json", "--dry-run")
    result = reckon.solve(server, "ask", text)
    assert result["strategy"].startswith(strategy) and result["answer"] == answer
    assert plan["first_requests"][0]["messages"] == server.requests[0].body["messages"]
    assert roles(server)[0] == "route" and len(server.requests) <= plan["most_calls"]


def test_when_programs_fail_the_chain_that_was_drawn_beside_them_answers(reckon, serve):
    server = serve(calculator("1 / 0"))
    result = reckon.solve(server, "math", SUM)
    assert (result["strategy"], result["answer"], result["working"]) == ("cot", "144", None)
    assert roles(server).count("chain") == 1 and "so a chain was tried" in result["warnings"][-1]


@pytest.mark.parametrize(
    ("printed", "strategy", "answer"), [((1, 2, 3), "cot", "144"), ((1, 2, 2), "program", "2")]
)
def test_the_chain_answers_only_where_no_two_programs_agree(
    reckon, serve, printed, strategy, answer
):
    programs, script = iter(printed), calculator()

    def reply(request):
        is_program = role(request) == "program"
        return f"```python\nprint({next(programs)})\n```" if is_program else script(request)

    result = reckon.solve(serve(reply), "math", SUM)
    assert (result["strategy"].partition(":")[0], result["answer"]) == (strategy, answer)


@pytest.mark.parametrize(
    ("working", "answer"),
    [
        ("It is 48 * 3 = 144.", "144"),
        ("- \\( \\$40 \\times 3 + 24 = \\$144 \\), and 1,000 ÷ 3 = 333.33", "144"),
        ("(40 + 8) * 2 + 48 = 144, and 9 - 2 = 7", "144"),
        ("48 jars * 3 crates = 144 jars", "144"),
        ("x = 288 / 2\nx = 144", "144"),
        ("48 jars * 2 crates = 144 jars", "7"),
        ("It is 48 * 2 = 144.", "7"),
        ("So 2 + 2 = 4, and \\frac{432}{4} = 144.", "7"),
        ("It is clear.", "7"),
        ("1,234,567 - 1 = 1,234,566", "7"),
    ],
)
def test_a_chain_whose_sums_hold_beats_programs_that_disagree(reckon, serve, working, answer):
    server = serve(calculator("print(7)", chain=f"{working}\nAnswer: 144"))
    assert reckon.solve(server, "math", SUM)["answer"] == answer
    assert reckon.solve(server, "math", SUM, "program:early=on")["answer"] == "7"


def test_when_the_translation_fails_a_chain_answers(reckon, serve):
    result = reckon.solve(serve(translator({QUESTION: "Eh?"})), "ask", PUZZLE)
    assert (result["strategy"], result["answer"], result["working"]) == ("cot", "chain", None)


def test_no_chain_guesses_at_a_puzzle_that_has_several_answers(reckon, serve):
    server = serve(translator())
    result = reckon.solve(server, "ask", PUZZLE.replace(SECOND, ""))
    assert (result.code, result["answer"]) == (1, None) and "chain" not in roles(server)
    assert "several answers" in result["warnings"][0]


@pytest.mark.parametrize(
    ("script", "text", "env"),
    [(translator(), PUZZLE, NO_SOLVER), (calculator(), SUM, {"PATH": "/nowhere"})],
    ids=["solver", "python"],
)
def test_a_missing_tool_gives_a_chain_and_so_does_the_replay(reckon, serve, script, text, env):
    server = serve(script)
    assert reckon.solve(server, "ask", text, env=env)["strategy"] == "cot"
    assert reckon.solve(server, "ask", text, None, "--replay")["strategy"] == "cot"


def test_a_replay_follows_the_run_on_a_machine_without_its_tools(reckon, serve):
    server = serve(calculator())
    first = reckon.solve(server, "math", SUM)
    again = reckon.solve(server, "math", SUM, None, "--replay", env={"PATH": "/nowhere"})
    assert again["working"] == first["working"] == "print(48 * 3)"
    server = serve(translator())
    reckon.solve(server, "ask", PUZZLE)
    assert "libz3-4" in reckon.solve(server, "ask", PUZZLE, None, "--replay", env=NO_SOLVER).err


def test_stored_replies_answer_again_under_a_budget_of_no_calls(reckon, serve):
    server = serve(translator())
    for words in [], ["--budget", "calls=0"]:
        assert reckon.solve(server, "ask", PUZZLE, None, *words)["answer"] == "Bob"


@pytest.mark.parametrize(
    ("keys", "text", "words"),
    [
        ({}, SUM, ["--budget", "calls=1"]),
        ({}, SUM, ["--problem-budget", "tokens=2000"]),
        ({}, SUM, ["--think", "on"]),
        ({}, SUM, ["--check", "true"]),
        ({}, SUM, ["--field", "document=Crates vary."]),
        ({}, "What is the capital of Peru?", []),
        ({}, SUM * 100, []),
        ({"description": "Put the question in French."}, SUM, []),
        ({"prompts": {"reason": "Think. {{input}}"}}, SUM, []),
        ({"examples": [{"input": "1 + 1?", "answer": "2"}]}, SUM, []),
    ],
    ids=[
        "calls",
        "tokens",
        "think",
        "check",
        "document",
        "fact",
        "long",
        "description",
        "prompt",
        "examples",
    ],
)
def test_where_only_a_chain_will_do_nothing_is_asked(reckon, serve, keys, text, words):
    server = serve(calculator())
    task = reckon.write("own.yaml", {"extends": "ask"} | keys)
    result = reckon.solve(server, task, text, None, *words)
    assert (result["answer"], roles(server)) == ("144", ["chain"])


def test_a_task_with_its_own_words_is_routed_where_auto_is_named(reckon, serve):
    own = {"extends": "math", "description": "Count."}
    for keys, strategy in (own, "auto"), (own | {"strategy": "auto"}, None):
        result = reckon.solve(serve(calculator()), reckon.write("own.yaml", keys), SUM, strategy)
        assert result["strategy"].startswith("program")


def test_a_client_is_routed_unless_it_sends_a_conversation(serve, service):
    server = serve(calculator())
    front = service(*server.flags)
    assert front.ask(question("math/auto", SUM))["reckon"]["working"] == "print(48 * 3)"
    body = json.loads(question("math/auto", SUM))
    body["messages"][:0] = [
        {"role": "user", "content": "Hello."},
        {"role": "assistant", "content": "Hello."},
    ]
    server.requests.clear()
    assert (front.ask(json.dumps(body)).content, roles(server)) == ("144", ["chain"])


def test_the_second_model_takes_over_the_route(reckon, serve):
    scripts = {"scripted": translator({SECOND: "skip"}), "big": translator()}
    server = serve(lambda request: scripts[request.body["model"]](request))
    plan = reckon("solve", "ask", PUZZLE, *server.flags, "--escalate", "big", "--json", "--dry-run")
    result = reckon.solve(server, "ask", PUZZLE, None, "--escalate", "big")
    assert (result["escalated"], result["answer"]) == (True, "Bob")
    assert roles(server).count("route") == 1 and len(server.requests) <= plan["most_calls"]


def test_an_equal_budget_that_is_too_small_for_a_route_buys_a_chain(reckon, serve):
    rows = reckon.write("rows.jsonl", json.dumps({"question": SUM, "answer": "144"}))
    for tokens, first in (2000, "chain"), (20000, "route"):
        server = serve(calculator())
        summary = reckon.eval(server, "math", rows, "--equal-budget", tokens)
        assert (summary["strategies"][0]["correct"], roles(server)[0]) == (1, first)


def test_tune_tries_it_beside_one_chain(reckon, serve):
    rows = [json.dumps({"question": f"{SUM} {i}", "answer": "144"}) for i in range(12)]
    server = serve(calculator(chain="Answer: 1"))
    words = ["math", reckon.write("rows.jsonl", "\n".join(rows)), "--budget", "tokens=900000"]
    table = reckon("tune", *words, *server.flags).out
    accuracies = dict(re.findall(r"(?m)^(\S+) +\d+ +([\d.]+)%", table))
    assert (accuracies["auto"], accuracies["cot"]) == ("100.0", "0.0")
