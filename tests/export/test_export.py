"""`reckon export`: what is taken for right or wrong, and what is left out."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from support import game24
from support.counting import classical, counting
from support.package import package
from support.program import ROOT
from support.projects import fenced
from support.server import calling, choice

FORMATS = ["sft", "dpo", "kto", "steps"]
SUMS = {
    "description": "Add up.",
    "answer": "number",
    "examples": [{"input": "1 + 1", "answer": "2"}],
    "prompts": {"reason": {"system": "You add with care.", "text": "{{input}}"}},
}
IS_FOUR = ["grep", "-q", '"answer":"4"']
RIGHT, WRONG = "Two and two.\nAnswer: 4", "Answer: 5"
CLOCK = {"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}


def export(reckon, format, *words):
    result = reckon("export", "--format", format, *words)
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def labels(reckon, *words):
    lines = export(reckon, "kto", *words)
    found = {line["completion"][0]["content"]: line["label"] for line in lines}
    assert len(found) == len(lines)
    return found


def paths(reckon, *words):
    return [(line["completions"], line["labels"]) for line in export(reckon, "steps", *words)]


def said(text):
    return {"role": "assistant", "content": text}


def sums(reckon, **keys):
    return reckon.write("sums.yaml", SUMS | keys)


def vote(reckon, serve, replies, *words):
    spec = f"cot-sc:n={len(replies)}"
    server = serve(replies)
    return server, reckon.solve(server, sums(reckon), "2 + 2", spec, "--label", "4", *words)


def copies(reckon, text):
    with contextlib.closing(sqlite3.connect(reckon.store)) as store:
        rows = store.execute("SELECT body FROM entries UNION ALL SELECT graph FROM runs")
        return sum(row[0].count(text) for row in rows)


def test_each_format_has_the_whole_prompt_as_it_was_sent(reckon, serve):
    server, _ = vote(reckon, serve, [RIGHT, RIGHT, WRONG, choice("Answer: 4", "length"), "Hm."])
    prompt = server.requests[0].body["messages"]
    assert [message["role"] for message in prompt] == ["system", "user", "assistant", "user"]
    assert export(reckon, "sft") == [{"messages": [*prompt, said(RIGHT)]}]
    assert export(reckon, "dpo") == [
        {"prompt": prompt, "chosen": [said(RIGHT)], "rejected": [said(WRONG)]}
    ]
    assert export(reckon, "kto") == [
        {"prompt": prompt, "completion": [said(RIGHT)], "label": True},
        {"prompt": prompt, "completion": [said(WRONG)], "label": False},
    ]
    assert reckon("export", "--format", "kto").err == "reckon: 2 lines from 1 run\n"
    assert "needs a tree search" in reckon("export", "--format", "steps").err
    assert "verified" not in reckon("show", "--format", "json").json


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_unverified_is_exported(reckon, serve, format):
    assert "holds no run" in reckon("export", "--format", format).err
    assert not reckon.store.exists()
    for strategy in "cot-sc:n=2", "tot-bfs:depth=1":
        assert reckon.solve(serve(RIGHT), sums(reckon), "2 + 2", strategy)["status"] == "unverified"
    result = reckon("export", "--format", format)
    assert (result.code, result.out) == (0, "") and "0 lines: in 2 runs, no" in result.err
    assert copies(reckon, "You add with care.") == 0


def test_a_sibling_that_was_not_checked_is_neither_right_nor_wrong(reckon, serve):
    again = "Again.\nAnswer: 4"
    reckon.solve(serve([RIGHT, WRONG, again]), sums(reckon, check=IS_FOUR), "2 + 2", "cot-sc:n=3")
    assert labels(reckon) == {RIGHT: True, again: True}
    assert "no prompt has both" in reckon("export", "--format", "dpo").err


@pytest.mark.parametrize(
    "keys",
    [
        {"check": ["sleep", "30"], "check_timeout": 0.1},
        {"check": ["sh", "-c", "echo Traceback >&2; exit 1"]},
        {"check": ["echo", '{"score": 3}'], "goal": "best"},
    ],
    ids=["slow", "crashing", "only scoring"],
)
def test_a_check_that_proves_nothing_labels_nothing(reckon, serve, keys):
    reckon.write("rows.jsonl", '{"input": "2 + 2"}')
    reckon.eval(serve(RIGHT), sums(reckon, **keys), "rows.jsonl", "-s", "cot")
    result = reckon("export", "--format", "kto")
    assert result.out == "" and "in 1 run, no reply is known" in result.err


def test_an_answer_on_which_the_check_and_the_label_differ_is_left_out(reckon, serve):
    task = sums(reckon, check=IS_FOUR)
    server = serve([WRONG, "Answer: 6", RIGHT])
    reckon.solve(server, task, "2 + 2", "best-of-n:n=3", "--label", "5")
    assert labels(reckon) == {"Answer: 6": False}


def test_runs_share_their_system_text_and_repeat_no_line(reckon, serve):
    runs = [
        vote(reckon, serve, [reply], "--seed", seed)[1]["run"]
        for seed, reply in enumerate([RIGHT, WRONG, RIGHT])
    ]
    assert copies(reckon, "You add with care.") == 1
    assert labels(reckon) == {RIGHT: True, WRONG: False}
    pairs = reckon("export", "--format", "dpo")
    assert pairs.out.count("\n") == 1 and "1 line from 2 runs, of 3 read" in pairs.err
    assert labels(reckon, runs[1][:8], runs[1]) == {WRONG: False}
    assert "every checked reply is wrong" in reckon("export", runs[1], "--format", "sft").err
    before = export(reckon, "sft")
    reckon("runs", "delete", runs[0], runs[1])
    assert reckon("runs", "merge", reckon.store, "--store", "other.db").code == 0
    assert export(reckon, "sft") == export(reckon, "sft", "--store", "other.db") == before
    reckon("runs", "delete", runs[2])
    assert copies(reckon, "You add with care.") == 0


def test_a_corrected_label_replaces_the_old_verdict(reckon, serve):
    server = serve(WRONG)
    for label in "5", "4":
        reckon.solve(server, sums(reckon), "2 + 2", "cot", "--label", label)
    assert labels(reckon) == {WRONG: False} and export(reckon, "sft") == []


@pytest.mark.parametrize("right, wrong, count", [(2, 2, 4), (3, 10, 16), (20, 1, 16)])
def test_the_pairs_of_a_prompt_are_bounded_and_varied(reckon, serve, right, wrong, count):
    replies = [f"Way {i}.\nAnswer: {4 if i < right else 5}" for i in range(right + wrong)]
    vote(reckon, serve, replies)
    pairs = [
        (p["chosen"][0]["content"], p["rejected"][0]["content"]) for p in export(reckon, "dpo")
    ]
    assert len(pairs) == len(set(pairs)) == count
    chosen, rejected = map(set, zip(*pairs, strict=True))
    assert (chosen, rejected) == (set(replies[:right][:16]), set(replies[right:]))


def test_a_program_is_graded_by_what_it_printed(reckon, serve):
    good, bad, crash = (f"```python\nprint({it})\n```" for it in ("2 + 2", "2 + 3", "1 / 0"))
    server = serve(lambda request: [bad, crash] if request.n == 2 else good)
    reckon.solve(server, sums(reckon), "2 + 2", "program:n=3", "--label", "4")
    lines = export(reckon, "kto")
    assert [(line["completion"], line["label"]) for line in lines] == [
        ([said(good)], True),
        ([said(bad)], False),
        ([said(good)], True),  # the correction, to a prompt of its own
    ]
    assert all(line["prompt"] in [r.body["messages"] for r in server.requests] for line in lines)


def test_the_second_models_replies_are_exported_too(reckon, serve):
    server = serve(lambda request: RIGHT if request.body["model"] == "large" else WRONG)
    words = ["-m", "openai/small", "--escalate", "openai/large", "-s", "cot"]
    task = sums(reckon, check=IS_FOUR)
    reckon("solve", task, "2 + 2", *words, env={"OPENAI_BASE_URL": server.url})
    assert labels(reckon) == {RIGHT: True, WRONG: False}


def test_an_answer_to_a_part_is_not_held_to_the_label_of_the_whole(reckon, serve):
    graph = [
        {"split": {"size": 1, "unit": "line"}, "do": [{"ask": "solve"}]},
        {"ask": "merge", "over": "all"},
    ]
    task = sums(reckon, graphs={"lines": graph})
    server = serve(lambda request: RIGHT if "Results:" in request.prompt else "Answer: 2")
    result = reckon.solve(server, task, "1 + 1\n2 + 0", "got", "--label", "4")
    assert result.texts().count("Answer: 2") == 2 and labels(reckon) == {RIGHT: True}


def test_a_trees_path_is_a_reply_to_the_prompt_of_a_chain(reckon, serve, game):
    proposals = {
        "4 9 10 13": "4 + 9 = 13\n13 - 9 = 4\n4 * 9 = 36\n7 + 7 = 14",
        "10 13 13": "10 + 13 = 23",
        "13 23": "13 + 23 = 36",
        "4 4 10": "4 + 4 = 8\n10 - 4 = 6",
        "8 10": "8 + 10 = 18",
        "4 6": "4 * 6 = 24",
    }
    server = serve(game24.from_table(proposals, {"10 13 36": "impossible"}))
    assert reckon.solve(server, game, "4 9 10 13", "tot-bfs:beam=3")["status"] == "solved"
    chain = serve("No idea.")
    reckon.solve(chain, game, "4 9 10 13", "cot")
    steps = ["13 - 9 = 4 (left: 4 4 10)", "10 - 4 = 6 (left: 4 6)", "4 * 6 = 24 (left: 24)"]
    reply = said("\n".join([*steps, "Answer: (13 - 9) * (10 - 4)"]))
    assert export(reckon, "sft") == [{"messages": [*chain.requests[0].body["messages"], reply]}]
    found = {tuple(s.split(" (")[0] for s in texts): marks for texts, marks in paths(reckon)}
    assert found["13 - 9 = 4", "10 - 4 = 6", "4 * 6 = 24"] == [True, True, True]
    assert found["13 - 9 = 4", "4 + 4 = 8", "8 + 10 = 18"] == [True, False, False]
    assert found["4 + 9 = 13", "10 + 13 = 23", "13 + 23 = 36"] == [False, False, False]
    assert found["7 + 7 = 14",] == [False]
    prompt = export(reckon, "steps")[0]["prompt"]
    assert prompt.startswith("Make 24") and prompt.endswith("\n\n4 9 10 13")


def test_a_step_that_could_have_led_to_a_solution_is_not_false(reckon, serve, game):
    proposals = {"4 9 10 13": "13 - 9 = 4\n4 + 9 = 13", "4 4 10": "10 - 4 = 6", "4 6": "4 + 6 = 10"}
    server = serve(game24.from_table(proposals, {"10 13 13": "impossible"}))
    assert reckon.solve(server, game, "4 9 10 13", "tot-bfs:beam=1")["status"] == "unsolved"
    assert paths(reckon) == [] and list(labels(reckon).values()) == [False]


def test_an_answer_that_a_trace_only_states_makes_no_step_true(reckon, serve):
    trace = "1. 4 + 9 = 13 (left: 10 13 13)\nAnswer: (13 - 9) * (10 - 4)"
    server = serve(trace)
    assert reckon.solve(server, "game24", "4 9 10 13", "aot:early=off")["status"] == "solved"
    assert not any(True in marks for _, marks in paths(reckon))
    assert export(reckon, "sft") == [
        {"messages": [*server.requests[0].body["messages"], said(trace)]}
    ]


def test_the_moves_of_a_users_rules_are_read_back_as_a_solution(reckon, serve):
    task = counting(reckon)
    classical(reckon, task, "4")
    assert paths(reckon) == [(["double"], [True]), (["add", "double"], [True, True])]
    (line,) = export(reckon, "sft")
    assert line["messages"][-1] == said("Answer:\nadd\ndouble")
    server = serve(line["messages"][-1]["content"])
    assert reckon.solve(server, task, "4", "cot")["status"] == "solved"
    assert server.requests[0].body["messages"] == line["messages"][:-1]


def test_a_tree_without_rules_is_labelled_by_its_answers(reckon, serve):
    def script(request):
        if "Judge" in request.prompt:
            return "sure"
        if "Finish from" in request.prompt:
            ends = {"Count": "Answer: 4", "Guess": "Answer: 5", "Muse": choice("Ans", "length")}
            return [next(end for step, end in ends.items() if step in request.prompt)]
        return "Count\nGuess\nMuse"

    spec = "tot-bfs:depth=1,generate=propose,k=3,evaluate=value"
    reckon.solve(serve(script), sums(reckon), "2 + 2", spec, "--label", "4")
    assert paths(reckon) == [
        (["Count", "Answer: 4"], [True, True]),
        (["Guess", "Answer: 5"], [False, False]),
    ]
    assert labels(reckon) == {"Count\nAnswer: 4": True, "Guess\nAnswer: 5": False}


def test_a_chat_keeps_its_tools_and_calls(reckon, serve):
    call = calling(("clock", {"zone": "CET"}))["message"]
    messages = [
        {"role": "user", "content": "Time?"},
        call,
        {"role": "tool", "tool_call_id": "call_0", "content": "9:00"},
        {"role": "user", "content": "And in London?"},
    ]
    server = serve([calling(("clock", {"zone": "EST"})), calling(("clock", {"zone": "UTC"}))])
    task = reckon.write(
        "t.yaml", {"extends": "chat", "goal": "pass", "check": ["grep", "-q", "UTC"]}
    )
    text = json.dumps({"messages": messages, "tools": [CLOCK]})
    assert reckon.solve(server, task, text, "best-of-n:n=2,by=check")["status"] == "solved"
    (pair,) = export(reckon, "dpo")
    assert pair["tools"] == [CLOCK]
    assert [message["role"] for message in pair["prompt"]] == ["user", "assistant", "tool", "user"]
    calls = [pair["prompt"][1], *pair["chosen"], *pair["rejected"]]
    assert [message["tool_calls"][0]["function"] for message in calls] == [
        {"name": "clock", "arguments": {"zone": zone}} for zone in ("CET", "UTC", "EST")
    ]


def test_a_run_that_is_not_stored_leaves_nothing(reckon, serve, service):
    served = service(*serve("Answer: (13 - 9) * (10 - 4)").flags)
    messages = [{"role": "user", "content": "4 9 10 13"}]
    assert served.chat("game24/cot", messages=messages, store=False).status == 200
    assert export(reckon, "sft") == [] and copies(reckon, "Make 24") == 0
    served.chat("game24/cot", messages=messages)
    assert len(export(reckon, "sft")) == 1


def test_a_masked_secret_stays_masked(reckon, project, serve):
    key = "zq8Kd02LmNb7Xc4Vt5"
    code = "KEY = '{}'\ndef add(a, b):\n    return a {} b\n"
    project.write({".env": f"PAY_KEY={key}\n", "calc.py": code.format(key, "-")})
    reply = fenced(code.format("[hidden: PAY_KEY]", "+"))
    assert project.improve(serve(reply), "-s", "io")["status"] == "solved"
    (line,) = export(reckon, "sft")
    assert line["messages"][-1] == said(reply) and key not in json.dumps(line)


def test_the_output_never_replaces_a_store(reckon, serve):
    vote(reckon, serve, [RIGHT])
    (reckon.home / "link").symlink_to(reckon.store)
    shutil.copy(reckon.store, reckon.home / "copy.db")
    for path in reckon.store, "link", f"{reckon.store}-wal", "copy.db":
        result = reckon("export", "--format", "sft", "-o", path)
        assert result.code == 2 and "would destroy" in result.err
    result = reckon("export", "--format", "sft", "--task", "sums", "-o", "out.jsonl")
    assert result.out == "" and reckon.rows("out.jsonl") == export(reckon, "sft") != []
    for words, code, message in [
        (["-o", "out.jsonl"], 2, "give --format"),
        (["--format", "sfd", "-o", "out.jsonl"], 2, "sft"),
        (["--format", "sft", "zz", "-o", "out.jsonl"], 2, "starts with 'zz'"),
        (["--format", "sft", "--task", "other"], 0, "no run is of the task 'other'"),
        (["--format", "sft", "-o", "/dev/full"], 3, "No space left"),
        (["--format", "sft", "-o", "no/such"], 3, "cannot write no/such"),
    ]:
        result = reckon("export", *words)
        assert (result.code, result.out) == (code, "") and message in result.err
    assert len(reckon.rows("out.jsonl")) == 1


def test_runs_of_earlier_releases_give_what_they_kept(reckon):
    for name in "store-1", "store-1-defaults", "store-1-of-0.2", "store-2":
        shutil.copy(ROOT / "tests/kept" / name / "store.db", reckon.home / name)
    old = ["--store", "store-1-defaults", "--task", "game24"]
    lines = export(reckon, "sft", *old)
    assert lines[0]["messages"][0] == {"role": "user", "content": "1 1 4 6"}
    assert lines[0]["messages"][1]["content"].endswith("(left: 24)\nAnswer: 4 * 6 * 1 * 1")
    assert [True] * 3 in [marks for _, marks in paths(reckon, *old)]
    assert "without a task's system text" in reckon("export", "--format", "sft", *old).err
    assert labels(reckon, "--store", "store-1-defaults", "--task", "math") == {}
    assert list(labels(reckon, "--store", "store-1-of-0.2").values()) == [False, True]
    found = labels(reckon, "--store", "store-1")
    assert found["Answer: Japan"] is False and "cut" not in found
    assert labels(reckon, "--store", "store-2") == {}


def test_python_returns_the_lines_or_writes_them(reckon, engine):
    solver = engine(lambda request: RIGHT)
    results = [solver.solve(SUMS, text, "cot", label="4") for text in ("2 + 2", "3 + 1")]
    own = {"format": "sft", "store": reckon.store, "config": "none"}
    assert package.export(**own) == export(reckon, "sft") and package.export([], **own) == []
    assert package.export(results[0], output=reckon.home / "one.jsonl", **own) is None
    assert [row["messages"][-2]["content"] for row in reckon.rows("one.jsonl")] == ["2 + 2"]
    with pytest.raises(package.InputError, match="would destroy the store"):
        package.export(output=reckon.store, **own)
