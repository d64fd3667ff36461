"""`constraints`: a scripted model translates, and the real solver judges."""

import json
import re

import pytest
from support import tiny_model
from support.puzzles import (
    DECLARATION,
    FIRST,
    OPENING,
    PUZZLE,
    QUESTION,
    RIGHT,
    SECOND,
    roles,
    translator,
)
from support.server import choice
from support.serving import question

WORKING = f"""{DECLARATION}

{OPENING}
    => no constraint
{FIRST}
    => Ann is left of Bob
{SECOND}
    => Cy is right of Bob
{QUESTION}
    => which of people is second?"""


def test_a_right_first_translation_is_the_result_and_replays(reckon, serve):
    server = serve(translator())
    result = reckon.solve(server, "ask", PUZZLE, "constraints")
    assert (result["answer"], result["status"], result["working"]) == ("Bob", "unverified", WORKING)
    assert roles(server) == ["declare"] + ["translate"] * 3
    assert {request.body["temperature"] for request in server.requests} == {0}
    again = reckon.solve(server, "ask", PUZZLE, "constraints", "--replay")
    assert (again["graph"], again["working"]) == (result["graph"], WORKING)


def test_a_reading_that_clashes_is_pruned(reckon, serve):
    server = serve(translator({SECOND: ["Bob is first and left of Cy", RIGHT[SECOND]]}))
    result = reckon.solve(server, "ask", PUZZLE, "constraints")
    assert (result["answer"], result["working"]) == ("Bob", WORKING)
    assert set(result.texts("pruned")) == {"Bob is first and left of Cy"}


def test_a_reading_that_gives_another_answer_is_outvoted(reckon, serve):
    server = serve(translator({SECOND: ["Cy is first and left of Bob", RIGHT[SECOND]]}))
    assert reckon.solve(server, "ask", PUZZLE, "constraints")["answer"] == "Ann"
    result = reckon.solve(server, "ask", PUZZLE, "constraints:early=off")
    assert result["answer"] == "Bob" and "1 of the 2 translations" in json.dumps(result["notes"])


def test_an_answer_that_only_a_rare_reading_gives_is_not_taken(reckon, serve):
    vague = "Cy is right of Bob or left of Bob"
    server = serve(translator({SECOND: [vague, RIGHT[SECOND], *[vague] * 4]}))
    assert reckon.solve(server, "ask", PUZZLE, "constraints")["answer"] is None


def test_an_even_vote_gives_no_answer(reckon, serve):
    server = serve(translator({SECOND: ["Cy is first and left of Bob", RIGHT[SECOND]]}))
    result = reckon.solve(server, "ask", PUZZLE, "constraints:n=2,early=off")
    assert result["answer"] is None and "agree on no answer" in result["warnings"][0]


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Cy is somewhere", "invalid"),
        ("Cy is left of Bob and right of Bob", "invalid"),
        ("Cy is last", "invalid"),
        ("Cy is last\n" * 5000, "invalid"),
        (choice("Cy is", "length"), "truncated"),
    ],
    ids=["prose", "absurd", "drops a name", "long", "cut"],
)
def test_an_unusable_reading_is_recorded_and_drawn_again(reckon, serve, reply, status):
    server = serve(translator({SECOND: [[reply], RIGHT[SECOND]]}))
    result = reckon.solve(server, "ask", PUZZLE, "constraints")
    assert (result["answer"], len(result.thoughts(status))) == ("Bob", 1)


def test_a_bad_declaration_gives_way_to_another(reckon, serve):
    result = reckon.solve(
        serve(translator(declare=["Hm.", DECLARATION])), "ask", PUZZLE, "constraints"
    )
    assert (result["answer"], result.texts("invalid")) == ("Bob", ["Hm."])
    never = reckon.solve(serve(translator(declare="Hm.")), "ask", PUZZLE, "constraints")
    assert never.code == 1 and "did not declare" in never["warnings"][0]


@pytest.mark.parametrize(
    ("text", "declared", "reason"),
    [
        (PUZZLE, f"{DECLARATION}, Di", "the problem has no 'Di'"),
        (f"There is a cat, a dog, a hen and a cow. {PUZZLE}", DECLARATION, "leaves out the list"),
    ],
    ids=["invented", "left out"],
)
def test_a_declaration_must_stay_with_the_text(reckon, serve, text, declared, reason):
    result = reckon.solve(serve(translator(declare=declared)), "ask", text, "constraints")
    assert result["answer"] is None and reason in result.thoughts("invalid")[0]["reason"]


def test_a_question_about_another_name_is_not_answered(reckon, serve):
    server = serve(translator({QUESTION: "which of people is immediately left of Bob?"}))
    assert reckon.solve(server, "ask", PUZZLE, "constraints")["answer"] is None


def test_a_question_that_no_clue_bears_on_is_not_answered(reckon, serve):
    server = serve(translator({QUESTION: "how many are second?"}))
    result = reckon.solve(server, "ask", PUZZLE, "constraints")
    assert result["answer"] is None
    assert result.thoughts("invalid")[0]["reason"] == "its answer does not depend on the clues"


@pytest.mark.parametrize("asked", ["Which day do I get?", "When do I go?"])
def test_a_question_for_a_day_is_not_answered_with_a_person(reckon, serve, asked):
    declared = "kind: schedule\nlist of people: me, Jo\nlist of days: Monday, Tuesday"
    clue = "Jo can't do Monday."
    for translated, answer in ("people is first", None), ("days is me", "Monday"):
        sentences = {clue: "Jo is not Monday", asked: f"which of {translated}?"}
        server = serve(translator(sentences, declare=declared))
        words = ["solve", "ask", f"{clue} {asked}", "-s", "constraints", "--no-store", "--json"]
        assert reckon(*words, *server.flags)["answer"] == answer


def test_readings_that_mean_the_same_are_one_step(reckon, serve):
    server = serve(translator({FIRST: ["Ann is left of Bob", "Bob is right of Ann"]}))
    result = reckon.solve(server, "ask", PUZZLE, "constraints:early=off")
    assert result["answer"] == "Bob"
    assert "Bob is right of Ann" not in [it["text"] for it in result.thoughts()]


def test_no_answer_is_given_while_a_sentence_is_untranslated(reckon, serve):
    extra = "Ann outweighs Cy."
    server = serve(translator({extra: "Ann is heavy"}))
    result = reckon.solve(server, "ask", PUZZLE.replace(SECOND, f"{SECOND} {extra}"), "constraints")
    assert result["answer"] is None
    assert result["warnings"][0] == f'this could not be translated: "{extra}"'


@pytest.mark.parametrize(("counted", "answer"), [("truthful", "Ann"), ("lying", None)])
def test_a_count_of_the_truthful_is_not_taken_for_one_of_liars(reckon, serve, counted, answer):
    sentences = {
        "Ann, Bob and Cy talk.": "skip",
        "Ann says Bob lies.": "Ann says Bob is lying",
        "Cy says Bob is honest.": "Cy says Bob is truthful",
        "Only one tells the truth.": f"exactly 1 is {counted}",
        "Who is honest?": "which of people is truthful?",
    }
    declared = "kind: liars\nlist of people: Ann, Bob, Cy\nhonesty: truthful, lying"
    server = serve(translator(sentences, declare=declared))
    assert reckon.solve(server, "ask", " ".join(sentences), "constraints")["answer"] == answer


def test_a_range_of_days_is_spelt_out(reckon, serve):
    sentences = {
        "Ann works after Monday.": "Ann is after Monday",
        "When is Bob?": "which of days is Bob?",
    }
    declared = "kind: schedule\nlist of people: Ann, Bob\nlist of days: Monday to Tuesday"
    server = serve(translator(sentences, declare=declared))
    assert reckon.solve(server, "ask", " ".join(sentences), "constraints")["answer"] == "Monday"


def test_it_names_the_sentences_that_clash(reckon, serve):
    extra = "Bob is left of Ann."
    server = serve(translator({extra: extra}))
    result = reckon.solve(server, "ask", PUZZLE.replace(SECOND, f"{SECOND} {extra}"), "constraints")
    assert (result.code, result["answer"]) == (1, None) and SECOND in result["working"]
    assert result["warnings"][0].endswith(f'these sentences clash: "{FIRST}" "{extra}"')


def test_it_lists_the_answers_that_remain(reckon, serve):
    result = reckon.solve(serve(translator()), "ask", PUZZLE.replace(SECOND, ""), "constraints")
    assert result["answer"] is None
    assert result["warnings"][0].endswith('several answers: "Ann", "Bob", "Cy"')


OPTIONS = {"Ann is first": "Ann is first", "Cy is first": "Cy is first"}


@pytest.mark.parametrize(
    ("asked", "answer"),
    [("which option must be true?", "A"), ("which option cannot be true?", "B"), ("Eh?", None)],
)
def test_options_are_put_to_the_solver(reckon, serve, asked, answer):
    task = reckon.write("choice.yaml", {"extends": "ask", "answer": "choice"})
    server = serve(translator(OPTIONS | {QUESTION: asked}))
    text = f"{PUZZLE}\n(A) Ann is first\n(B) Cy is first"
    assert reckon.solve(server, task, text, "constraints")["answer"] == answer


def test_an_option_that_is_a_name_is_matched_with_the_answer(reckon, serve):
    task = reckon.write("choice.yaml", {"extends": "ask", "answer": "choice"})
    server = serve(translator({"Ann": "skip", "Bob": "skip"}))
    assert reckon.solve(server, task, f"{PUZZLE}\n(A) Ann\n(B) Bob", "constraints")["answer"] == "B"


def test_a_budget_stops_it_and_no_guess_is_given(reckon, serve):
    server = serve(translator())
    result = reckon.solve(server, "ask", PUZZLE, "constraints", "--problem-budget", "calls=2")
    assert (result["answer"], result["stop"], len(server.requests)) == (None, "budget", 2)


def test_a_dry_run_bounds_the_worst_case(reckon, serve):
    declarations = [DECLARATION.replace("people", label) for label in ("a", "b", "c", "d", "e")]
    server = serve(translator(declare=declarations))
    plan = reckon("solve", "ask", PUZZLE, "-s", "constraints", *server.flags, "--json", "--dry-run")
    assert server.requests == []
    assert len(reckon.solve(server, "ask", PUZZLE, "constraints").texts("invalid")) == 2 * 6
    assert plan["first_requests"][0]["messages"] == server.requests[0].body["messages"]
    assert len(server.requests) <= plan["most_calls"]
    assert sum(request.n for request in server.requests) <= plan["most_samples"]


@pytest.mark.parametrize(
    ("task", "text", "env", "message"),
    [
        ("ask", PUZZLE, {"RECKON_Z3": "/nowhere.so"}, "install the package libz3-4"),
        ("ask", "x" * 4001, {}, "at most 4000 bytes"),
        ("ask", "Ann is here. " * 61, {}, "at most 60 sentences"),
        ("writing", "It rained.", {}, "not a name, a number"),
    ],
    ids=["solver", "bytes", "sentences", "task"],
)
def test_what_it_cannot_do_is_refused_before_any_call(reckon, serve, task, text, env, message):
    server = serve("")
    result = reckon.solve(server, task, text, "constraints", env=env)
    assert (result.code, server.requests) == (2, []) and message in result.err


def test_the_server_gives_the_answer_and_the_working(serve, service):
    reply = service(*serve(translator()).flags).ask(question("ask/constraints", PUZZLE))
    assert (reply.content, reply["reckon"]["working"]) == ("Bob", WORKING)


def test_mcp_gives_the_answer_and_the_working(reckon, serve):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "solve", "arguments": {"task": "ask", "input": PUZZLE}}
    reply = reckon("mcp", *serve(translator()).flags, stdin=json.dumps(call) + "\n")
    result = reply["result"]["structuredContent"]
    assert (result["answer"], result["working"]) == ("Bob", WORKING)


def test_python_gets_the_answer_and_the_working(serve, engine):
    result = engine(serve(translator())).solve("ask", PUZZLE)
    assert (result.answer, result.working) == ("Bob", WORKING)


PEOPLE = '\nlist of people: Ann, Zoë, "B\\'
CLUES = "\nlist of clues"
PROMPTS = ["order", "slots", "matching", "liars", "question", "numbers"]
DECLARATIONS = {
    "row": f"kind: row{PEOPLE}{CLUES}",
    "table": f"kind: round table{PEOPLE}, Di{CLUES}",
    "times": f"kind: schedule{PEOPLE}\nlist of times: 9am, 10am, 1pm, 2pm{CLUES}",
    "teams": f"kind: matching{PEOPLE}\nlist of teams: red, blue{CLUES}",
    "scale": f"kind: ranking{PEOPLE}\nscale: oldest (older than) to newest (newer than)",
    "liars": f"kind: liars{PEOPLE}\nhonesty: knight, knave",
    "guests": f"kind: who takes part{PEOPLE}\nany of them: invited",
    "numbers": "kind: equations\nnumbers: Ann, Zoë | 0 to 9",
}


@pytest.mark.parametrize("kind", DECLARATIONS)
def test_in_process_a_model_that_knows_nothing_is_held_to_the_language(reckon, kind):
    """The model knows the declaration as one token, and otherwise writes random bytes. A grammar
    that libllama refused would let those through."""
    declared = DECLARATIONS[kind]
    rules = {None: {declared: 30, tiny_model.END: 20}, declared: {tiny_model.END: 30}}
    model = reckon.write("tiny.gguf", tiny_model.bigram_model(rules))
    prompts = {name: "{{part}}" for name in ("declare", *(f"translate_{it}" for it in PROMPTS))}
    task = reckon.write("bare.yaml", {"extends": "ask", "prompts": prompts, "temperature": 1})
    text = "Ann is not by Zoë at 9am. Zoë and B are red, or at an end. If Ann is, Zoë is. Who?"
    text = f"Ann and Zoë and B and Di are blue. {text}"
    words = ["-m", model, "--threads", 1, "--max-tokens", 400, "--graph"]
    result = reckon("solve", task, text, "-s", "constraints:n=8,declarations=1,early=off", *words)
    first, *steps = result.thoughts()
    assert first["status"] == "kept" and declared.startswith(first["text"].split("\nonly")[0])
    allowed = re.compile(r'[\w "\\\n(),.;?<>=!%*/+-]+')
    assert [it for it in steps if it["kind"] == "step" and not allowed.fullmatch(it["text"])] == []
    assert any(it["status"] in ("kept", "pruned") for it in steps)
