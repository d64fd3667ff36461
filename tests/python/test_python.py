"""The Python package: solving, with functions as checks, graders, rules and models."""

import json
import logging
import re
import sqlite3
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from pydantic import BaseModel, Field
from support import tasks
from support.package import counting, finish_program, package, start_program
from support.program import ROOT
from support.server import choice, error, in_turn

pytestmark = pytest.mark.slow  # a sanitizer's library cannot be loaded into plain Python

NUMBER = {"description": "Pick a number.", "answer": "number"}


def test_a_result_has_what_the_command_prints(reckon, engine, serve):
    server = serve("So it is 42.\nAnswer: 42")
    result = engine(server).solve("math", "6 times 7?", "cot")
    assert (result.status, result.answer, result.value) == ("unverified", "42", 42)
    assert (result.usage.calls, result.usage.completion_tokens) == (1, 5)
    printed = reckon.solve(server, "math", "6 times 7?", "cot")
    assert printed["usage"]["cached_calls"] == 1 == len(server.requests)
    assert set(printed.json) - set(result.json) == {"graph", "exchanges"}
    assert [thought["text"] for thought in result.graph[1:]] == printed.texts()


def test_a_task_is_a_name_a_path_or_a_dict(reckon, engine, serve):
    solver = engine(serve("Answer: 1,000"))
    path = reckon.write("number.yaml", NUMBER)
    assert [solver.solve(task, "q").value for task in ("math", path, str(path), NUMBER)] == [
        1000
    ] * 4


def test_options_have_the_names_of_the_flags(engine, serve):
    server = serve(counting)
    solver = engine(server, max_tokens=77, extra_body={"mine": [1]}, budget={"calls": 2})
    solver.solve("math", "q", "cot", temperature=0.25)
    body = server.requests[0].body
    assert (server.requests[0].limit, body["mine"], body["temperature"]) == (77, [1], 0.25)
    solver.solve("math", "another", "cot")
    assert solver.solve("math", "a third", "cot").stop == "budget"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "verdict",
    [lambda input, answer: answer == "3", lambda input, answer: package.Check(answer == "3")],
)
def test_a_function_is_the_check(engine, serve, verdict):
    result = engine(serve(counting)).solve(NUMBER, "q", "best-of-n:n=4", check=verdict)
    assert (result.status, result.value) == ("solved", 3)


def test_a_check_gives_scores_keys_and_feedback(reckon, engine, serve):
    def by_distance(input, answer):
        return package.Check(False, score=-abs(int(answer) - 2), feedback=f"not {answer}")

    def by_parity(input, answer):
        return package.Check(True, key=str(int(answer) % 2))

    solver = engine(serve(counting))
    near = solver.solve(NUMBER, "q", "best-of-n:n=4", check=by_distance)
    assert (near.status, near.answer, near.score, near.feedback) == ("unsolved", "2", 0, "not 2")
    voted = solver.solve(NUMBER, "q", "consensus:n=5,early=off", check=by_parity)
    assert (voted.key, voted.agreement) == ("1", {"votes": 3, "of": 5})


@pytest.mark.parametrize(
    ("keys", "given"),
    [
        ({}, "naïve\n text"),
        ({}, [3, 1, 2]),
        ({"input": ["limit", "names"]}, {"limit": 3, "names": ["a", "b"]}),
    ],
)
def test_a_check_gets_the_input_as_it_was_given(engine, serve, keys, given):
    seen = []
    engine(serve(counting)).solve(
        NUMBER | keys, given, "cot", check=lambda input, answer: not seen.append(input)
    )
    assert seen == [given]


def test_a_check_runs_on_the_callers_thread(engine, serve):
    database = sqlite3.connect(":memory:")  # which refuses any other

    def check(input, answer):
        return database.execute(f"SELECT {answer} = 2").fetchone() == (1,)

    assert engine(serve(counting)).solve(NUMBER, "q", "best-of-n:n=3", check=check).answer == "2"


def test_the_checks_of_several_problems_run_together_when_asked(engine, serve):
    meeting = threading.Barrier(3, timeout=60)
    report = engine(serve(counting), check_jobs=3).eval(
        NUMBER, ["a", "b", "c"], ["cot"], check=lambda *_: meeting.wait() >= 0
    )
    assert [row["status"] for row in report.rows] == ["solved"] * 3


def test_a_command_is_a_check_too(engine, serve):
    result = engine(serve(counting)).solve(NUMBER, "q", "best-of-n:n=3", check="grep -q '\"2\"'")
    assert (result.status, result.answer) == ("solved", "2")


class Mine(Exception):
    pass


def break_down(*arguments):
    raise Mine("as planned")


class Doubling:
    def start(self, input):
        return self.node(input, 1)

    def step(self, input, state, move):
        if move not in ("double", "add"):
            return {"illegal": "no such move"} if move == "halve" else None
        return self.node(input, state * 2 if move == "double" else state + 1)

    def node(self, goal, state):
        moves = ["double", "add"]
        return {"state": state, "moves": moves, "done": state >= goal, "solved": state == goal}


class BrokenRules(Doubling):
    step = break_down


@pytest.mark.parametrize(
    "parts",
    [
        {"check": break_down},
        {"grade": break_down, "label": 1},
        {"rules": BrokenRules()},
        {"strategy": lambda search: break_down(list(search.sample()))},
    ],
    ids=lambda parts: next(iter(parts)),
)
def test_an_exception_comes_out_and_the_replies_stay(engine, serve, parts):
    server = serve(counting)
    solver = engine(server)
    for _ in range(2):
        with pytest.raises(Mine, match="as planned") as caught:
            solver.solve({"description": "d"}, 6, **{"strategy": "cot"} | parts)
        assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "break_down"
    assert len(server.requests) == 1


@pytest.mark.parametrize("returned", [None, 0.5, "yes", 1, (True, 1)])
def test_a_check_that_returns_something_else_is_an_error(engine, serve, returned):
    with pytest.raises(TypeError, match="a check returns a bool or a reckon.Check"):
        engine(serve(counting)).solve(NUMBER, "q", "cot", check=lambda *_: returned)


def test_a_grader_sees_the_label_and_the_search_does_not(engine, serve):
    server, seen = serve(counting), []

    def grade(input, answer, label):
        return not seen.append((input, answer, label))

    assert engine(server).solve(NUMBER, "q", "cot", grade=grade, label="secret").grade["correct"]
    assert seen == [("q", "1", "secret")] and "secret" not in server.prompts[0]


def test_rules_serve_a_search_with_no_model_and_check_whole_answers(engine, serve):
    server = serve(in_turn("Answer:\ndouble\nhalve", "Answer:\nadd\nadd\ndouble"))
    solver, task = engine(server), {"description": "Reach the number."}
    found = solver.solve(task, 6, "tot-bfs:generate=moves,evaluate=rules", rules=Doubling())
    assert (found.status, len(found.path), server.requests) == ("solved", 3, [])
    refused = solver.solve(task, 6, "cot", rules=Doubling())
    assert refused.status == "unsolved" and "no such move" in refused.feedback
    assert solver.solve(task, 6, "io", rules=Doubling()).status == "solved"


def test_a_function_is_the_model(engine):
    requests = []

    def model(request):
        requests.append(request)
        return f"Answer: {len(requests)}"

    solver = engine(model, max_tokens=50, temperature=0.5)
    result = solver.solve(NUMBER, "which?", "best-of-n:n=3", check=lambda _, answer: answer == "3")
    assert result.status == "solved" and len({request.seed for request in requests}) == 3
    first = requests[0]
    assert "which?" in first and first.messages[-1] == {"role": "user", "content": first}
    assert (first.max_tokens, first.temperature) == (50, 0.5)


def test_two_functions_share_replies_only_under_one_name(engine):
    def answers(**options):
        models = [lambda _, text=text: text for text in ("Answer: 1", "Answer: 2")]
        return [engine(model, **options).solve(NUMBER, "q", "cot").answer for model in models]

    assert (answers(), answers(store_as="mine")) == (["1", "2"], ["1", "1"])


def test_what_a_model_raises_comes_out(engine):
    with pytest.raises(Mine):
        engine(break_down).solve(NUMBER, "q", "cot")
    with pytest.raises(TypeError, match="a model returns a string"):
        engine(lambda request: 7).solve(NUMBER, "q", "cot")


def test_each_run_gets_its_own_exception_though_they_read_alike(engine):
    both_raise, raised = threading.Barrier(2, timeout=20), {}

    def model(request):
        error = raised["first" in request] = Mine("as planned")
        both_raise.wait()
        raise error

    solver = engine(model, concurrency=2)
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(solver.solve, NUMBER, word, "cot") for word in ("first", "second")]
        assert [run.exception() for run in runs] == [raised[True], raised[False]]


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(ge=1, le=9)


class Dog(BaseModel):
    kind: Literal["dog"]


class Owner(BaseModel):
    name: str
    pet: Cat | Dog = Field(discriminator="kind")
    phone: str | None = None


@pytest.mark.parametrize("task", ["ask", {"description": "Extract."}])
def test_a_pydantic_model_is_the_schema(engine, serve, task):
    owner = {"name": "A", "pet": {"kind": "cat", "lives": 9}}
    result = engine(serve(json.dumps(owner))).solve(task, "q", "cot", schema=Owner)
    assert result.value == Owner(**owner)


def test_a_misfit_has_no_value(engine, serve):
    server = serve('{"kind": "cat", "lives": 10}')
    result = engine(server).solve("ask", "q", "cot", schema=Cat)
    assert (result.status, result.value) == ("unsolved", None) and "lives" in result.feedback


def test_a_json_schema_gives_parsed_json(engine, serve):
    schema = {"type": "array", "items": {"type": "integer"}}
    assert engine(serve("[1, 2]")).solve("ask", "q", "cot", schema=schema).value == [1, 2]


def test_errors_are_one_family_with_the_librarys_messages(reckon, engine, serve):
    def raised(kind, message, action):
        with pytest.raises(kind, match=message) as caught:
            action()
        assert isinstance(caught.value, package.Error)

    server = serve(counting)
    solver = engine(server)
    raised(package.InputError, "colour", lambda: engine(server, colour="red"))
    raised(package.InputError, "nowhere", lambda: solver.solve("nowhere", "q"))
    raised(package.InputError, "best-of-m", lambda: solver.solve("math", "q", "best-of-m"))
    raised(package.InputError, "NUL", lambda: solver.solve("math", "a\0b"))
    broken = NUMBER | {"check": tasks.check("sys.exit(9)")}
    raised(package.CheckError, "9", lambda: solver.solve(broken, "q", "cot"))
    refusing = engine(serve(error(401, "who are you")))
    raised(package.ModelError, "who are you", lambda: refusing.solve("math", "r"))
    short = engine(serve(error(400, "too long", code="context_length_exceeded")))
    raised(package.ContextError, "too long", lambda: short.solve("math", "s", "cot"))
    raised(package.StoreError, "replay", lambda: engine(server, replay=True).solve("math", "t"))
    solver.close()
    raised(package.Error, "closed", lambda: solver.solve("math", "q"))


def test_notices_go_to_the_logger(engine, serve, caplog):
    server = serve(in_turn(error(503, "busy", {"retry-after": "0"}), "Answer: 1"))
    with caplog.at_level(logging.INFO, "reckon"):
        assert engine(server).solve("math", "q", "cot").answer == "1"
    assert "busy" in caplog.text


def test_the_logger_says_why_there_is_no_answer(engine, serve, caplog):
    assert (
        engine(serve(lambda _: [choice("So", "length")])).solve("math", "q", "cot").answer is None
    )
    assert "cut off" in caplog.text


def test_a_notebook_shows_the_search_as_text(engine, serve):
    html = engine(serve("<script>alert(1)</script>")).solve("ask", "<b>q", "cot")._repr_html_()
    assert "&lt;script&gt;alert(1)" in html and "&lt;b&gt;q" in html and "<script" not in html


def test_the_readmes_example_is_short_and_runs(reckon, serve):
    (text,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert len(text.splitlines()) <= 10
    server = serve(lambda request: ["Answer: 12"] * (request.n - 1) + ["Answer: 84"])
    assert finish_program(start_program(reckon, server, text)) == (0, "solved 84\n", "")


def test_the_rows_of_a_query_are_saved(reckon, engine, serve):
    table = reckon.write("t.csv", "n\n" + "".join(f"{n}\n" for n in range(150)))
    given = {"question": "q", "database": str(table)}
    server = serve("SELECT n FROM t")
    with pytest.raises(package.InputError, match="would overwrite"):
        engine(server).solve("sql", given, "io", save_rows=table)
    assert not server.requests
    engine(server).solve("sql", given, "io", save_rows=reckon.home / "out.jsonl")
    assert reckon.rows("out.jsonl") == [{"n": n} for n in range(150)]
    failing, none = engine(serve("SELECT oops"), no_store=True), reckon.home / "none.csv"
    assert failing.solve("sql", given, "io", save_rows=none).status == "unsolved"
    assert not none.exists()


def test_the_package_has_the_version_of_the_command(reckon):
    assert package.__version__ in reckon("--version").out.split()
