"""Answers that are one of a task's choices, and votes on the fields of an object."""

import json
import math

import pytest
from support import tiny_model

CHOICES = ["--choices", "card_arrival,refund,refund request,no"]
TOPICS = {
    "food": ["I ate {} pancakes.", "The soup needs {} carrots.", "Bake the bread for {} minutes."],
    "sport": ["We won the match by {} goals.", "She ran {} laps.", "The team scored {} points."],
}


def test_a_reply_is_read_as_the_choice_that_it_settles_on(reckon, serve):
    replies = {
        "**Card arrival.**": "card_arrival",
        "Let me see.\nAnswer: `refund`": "refund",
        "This is a refund request.": "refund request",
        "Category: Refund (as it says)": "refund",
        "No, it is fine.": "no",
        "It is not a refund.": None,
        "refund or card_arrival": None,
        "card_arrival\nrefund\nno": None,
    }
    server = serve(lambda request: list(replies))
    done = reckon.solve(server, "ask", "q", f"classify:n={len(replies)}", *CHOICES)
    assert [thought["answer"] for thought in done.thoughts()] == list(replies.values())
    assert done["agreement"] == {"votes": 2, "of": 8} and done["confidence"] is None


def test_a_users_own_strategy_stands_and_is_told_the_choices(reckon, serve):
    server = serve("Answer: Refund")
    task = {"description": "Sort.", "answer": {"choices": ["bug", "refund"]}}
    assert reckon.solve(server, reckon.write("t.yaml", task), "q")["strategy"].startswith(
        "classify"
    )
    done = reckon.solve(server, reckon.write("t.yaml", task | {"strategy": "cot"}), "q")
    assert (done["strategy"], done["answer"]) == ("cot", "refund")
    assert "bug\nrefund" in server.requests[-1].prompt
    assert "takes no --choices" in reckon.solve(server, "game24", "1 1 4 6", None, *CHOICES).err


def test_eval_hides_the_label_and_shows_accuracy_against_coverage(reckon, serve):
    def script(request):
        votes = int(request.prompt.strip()[-1])
        return ["refund"] * votes + ["no"] * (5 - votes)

    server = serve(script)
    data = reckon.write("d.csv", "n,kind\n5,Refund\n15,refund\n4,refund\n3,no\n")
    words = ["ask", data, "--question", "Which?", *CHOICES, "--label-column", "kind"]
    curve = reckon.eval(server, *words)["strategies"][0]["by_coverage"]
    assert [(p["min_agreement"], p["coverage"], p["accuracy"]) for p in curve] == [
        (1, 0.5, 1),
        (0.8, 0.75, 1),
        (0.6, 1, 0.75),
    ]
    assert all("kind" not in request.prompt for request in server.requests)
    assert "COVERAGE" in reckon("eval", *words, *server.flags).out
    reckon.write("d.csv", "n,kind\n5,other\n")
    assert "d.csv:2: the label 'other' is none of the choices" in reckon.eval(server, *words).err


@pytest.mark.parametrize(
    ("rule", "expected"),
    [({}, {"a": 1, "b": 1}), ({"not": {"const": {"a": 1, "b": 1}}}, {"a": 1, "b": 2})],
)
def test_the_fields_winners_are_put_together_only_if_that_fits(reckon, serve, rule, expected):
    schema = reckon.write("s.json", {"properties": {"a": {}, "b": {}}, **rule})
    replies = [json.dumps({"a": a, "b": b}) for a, b in [(1, 2), (1, 3), (1, 4), (2, 1), (3, 1)]]
    done = reckon.solve(serve(lambda request: replies), "ask", "q", "cot-sc", "--schema", schema)
    assert json.loads(done["answer"]) == expected
    votes = 2 if expected["b"] == 1 else 1
    assert done["field_agreement"] == {"a": {"votes": 3, "of": 5}, "b": {"votes": votes, "of": 5}}
    assert done["agreement"] == {"votes": votes, "of": 5}


def test_annotations_are_passed_over_and_an_old_tuple_is_enforced(reckon, serve):
    items = [{"type": "string", "contentMediaType": "text/plain", "x-order": 1}, {"example": 2}]
    schema = reckon.write("s.json", {"items": items, "additionalItems": False, "discriminator": {}})
    for reply, status in (
        ('["a", 1]', "unverified"),
        ("[1, 1]", "unsolved"),
        ('["a", 1, 2]', "unsolved"),
    ):
        assert reckon.solve(serve(reply), "ask", "q", "io", "--schema", schema)["status"] == status


def topic_rows(numbers):
    lines = (
        f"{text.format(n)},{topic}\n" for n in numbers for topic in TOPICS for text in TOPICS[topic]
    )
    return "text,topic\n" + "".join(lines)


@pytest.mark.parametrize(("calibrate", "expected"), [("off", 0.9), ("on", 0.75)])
def test_half_of_a_leaning_that_any_input_gets_is_taken_out(reckon, calibrate, expected):
    rules = {None: {"x": 30 + math.log(9), "y": 30}}
    model = reckon.write("tiny.gguf", tiny_model.bigram_model(rules))
    words = ["-s", f"classify:calibrate={calibrate}", "--choices", "x,y", "--json"]
    done = reckon("solve", "ask", "q", *words, "-m", model, "--threads", 1)
    assert (done["answer"], done["confidence"]) == ("x", pytest.approx(expected, abs=0.01))


@pytest.mark.model
def test_in_process_the_instructions_are_read_once_and_nothing_is_written(reckon, small_model):
    data = reckon.write("d.csv", topic_rows([2]))
    words = ["ask", data, "--question", "What is the topic?", "--choices", "food,sport,sport news"]
    words += ["-m", small_model, "--threads", 1]
    reckon("eval", *words, "--label-column", "topic", "-o", "trials.jsonl")
    trials = reckon.rows("trials.jsonl")
    usage = [trial["usage"] for trial in trials]
    prefilled = sum(each["prompt_tokens"] - each["reused_prompt_tokens"] for each in usage)
    assert prefilled < usage[0]["prompt_tokens"] + 30 * len(trials)
    assert sum(each["calls"] for each in usage) == len(trials) + 1
    assert not any(each["completion_tokens"] for each in usage)
    assert all(1 / 3 <= trial["confidence"] <= 1 and not trial["agreement"] for trial in trials)
    done = reckon("batch", *words, "--input-column", "text", "-o", "out.jsonl", "--json")
    assert done["calls"] == 0
    assert [(row["answer"], row["agreement"]) for row in reckon.rows("out.jsonl")] == [
        (trial["answer"], round(trial["confidence"], 6)) for trial in trials
    ]


@pytest.mark.model
@pytest.mark.slow
def test_a_judge_learned_from_labelled_rows_answers_a_batch(reckon, small_model):
    model = ["-m", small_model, "--threads", 1]
    ask = ["--question", "Which?", "--choices", "food,sport", "--label-column", "topic"]
    data = reckon.write("d.csv", topic_rows(range(2, 6)))
    learned = reckon("learn", "ask", data, *ask, "-o", "t.yaml", "--json", *model)
    assert learned["strategy"] == "classify:evaluate=learned"
    words = ["batch", "t.yaml", reckon.write("new.csv", topic_rows([9])), "--input-column", "text"]
    assert reckon(*words, "-o", "out.jsonl", *model).code == 0
    assert all(
        r["answer"] == r["topic"] and 0.5 < r["agreement"] < 1 for r in reckon.rows("out.jsonl")
    )
    assert "run `reckon learn` again" in reckon(*words, "-o", "-", "--choices", "a,b", *model).err
