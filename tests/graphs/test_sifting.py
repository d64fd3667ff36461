"""`sift`: a yes or no for each sentence of the input, or each key of an answer."""

import json
import math
import re

import pytest
from support.documents import ask, document, reader
from support.server import choice, completion, error


def odds(yes):
    top = [{"token": t, "logprob": math.log(p)} for t, p in (("Yes", yes), ("No", 1 - yes))]
    return completion([choice("Yes", "length", logprobs={"content": [{"top_logprobs": top}]})])


def judging(rate, otherwise=reader):
    def script(request):
        if "logprobs" not in request.body:
            return otherwise(request)
        rating = rate(request.prompt)
        return odds(rating) if isinstance(rating, float) else rating

    return script


def by_fact(**chances):
    return lambda prompt: chances[m[1]] if (m := re.search(r"Fact (\w+) is", prompt)) else 0.1


def shown(server):
    return [r.prompt for r in server.requests if "logprobs" not in r.body]


TEXT = document(2000, ["Fact a is 1.", "Fact b is 2.", "Fact c is 4."])


def test_only_sentences_that_get_a_yes_are_read_and_each_is_read_alone(reckon, serve):
    server = serve(judging(by_fact(a=0.9, b=0.4, c=0.6)))
    result = ask(reckon, server, TEXT, "-s", "got:graph=total,sift=on")
    assert (result.code, result["answer"], result["missing_parts"]) == (0, "5", [])
    assert [source["text"] for source in result["sources"]] == ["Fact a is 1.", "Fact c is 4."]
    assert sorted(shown(server)) == [
        f"document: Fact {fact}.\n\nquestion: What?" for fact in ("a is 1", "c is 4")
    ]


@pytest.mark.parametrize(
    ("question", "total"),
    [("What does Acme owe in total?", "6020"), ("What is the total of sums over 100?", "6000")],
)
def test_lines_that_differ_only_in_their_numbers_are_added_alike(reckon, serve, question, total):
    def rate(prompt):
        return 0.9 if ",000" in prompt else 0.1

    def unquoted(request):
        return "Answer: " + re.search(r"owes (\S+)\.", request.prompt)[1]

    owed = [f"Acme owes ${amount}." for amount in ("1,000", "20", "5,000")]
    text = document(2000, [*owed, "Birch owes $7."])
    words = [question, "--field", f"document={text}", "-s", "got:graph=total,sift=on", "--json"]
    result = reckon("solve", "ask", *words, *serve(judging(rate, unquoted)).flags)
    assert result["answer"] == total
    assert [s["text"] for s in result["sources"]] == (owed if total == "6020" else owed[::2])


@pytest.mark.parametrize(("best", "total"), [(0.9, "1"), (0.6, "3"), (0.45, "3")])
def test_the_bar_comes_down_where_even_the_best_odds_are_low(reckon, serve, best, total):
    server = serve(judging(by_fact(a=best, b=0.42, c=0.33)))
    assert ask(reckon, server, TEXT, "-s", "got:graph=total,sift=on")["answer"] == total


@pytest.mark.parametrize(("second", "reads"), [(0.25, 1), (0.35, 2)])
def test_find_reads_the_likeliest_and_those_near_it(reckon, serve, second, reads):
    server = serve(judging(by_fact(a=second, b=0.4, c=0.2)))
    ask(reckon, server, TEXT, "-s", "got:graph=find,sift=on")
    read = [prompt for prompt in shown(server) if prompt.startswith("document")]
    assert len(read) == reads and any("Fact b" in prompt for prompt in read)


def test_find_also_reads_the_sentence_with_the_rare_words_of_the_question(reckon, serve):
    server = serve(judging(by_fact(a=0.2, b=0.7)))
    text = document(2000, ["Fact a is 1, for ZEBRAS.", "Fact b is 2."])
    words = ["What of zebras?", "--field", f"document={text}", "-s", "got:graph=find,sift=on"]
    reckon("solve", "ask", *words, *server.flags)
    read = [prompt for prompt in shown(server) if prompt.startswith("document")]
    assert sorted(re.search(r"Fact (\w)", prompt)[1] for prompt in read) == ["a", "b"]


def test_a_sentence_that_could_not_be_judged_is_read(reckon, serve):
    server = serve(judging(by_fact(a=0.9, b=error(400, "no"), c=0.1)))
    assert ask(reckon, server, TEXT, "-s", "got:graph=total,sift=on")["answer"] == "3"


def test_a_chosen_sentence_that_fails_is_missing(reckon, serve):
    def failing(request):
        return error(400, "no") if "Fact b" in request.prompt else reader(request)

    server = serve(judging(by_fact(a=0.9, b=0.9, c=0.1), failing))
    result = ask(reckon, server, TEXT, "-s", "got:graph=total,sift=on")
    assert result["status"] == "unsolved"
    assert [part["text"] for part in result["missing_parts"]] == ["Fact b is 2."]


def test_with_no_yes_the_total_is_nothing(reckon, serve):
    result = ask(reckon, serve(judging(lambda _: 0.1)), TEXT, "-s", "got:graph=total,sift=on")
    assert (result["answer"], result["missing_parts"]) == ("0", [])


def test_a_row_is_judged_whole_with_its_header(reckon, serve):
    rows = [f"n{i},Dr. X. Paid. Twice,{i}" for i in range(6)]
    server = serve(judging(lambda _: 0.1))
    ask(reckon, server, "\n".join(["name,note,sum", *rows]), "-s", "got:graph=list,sift=on")
    judged = {request.prompt.split("\n\n")[0] for request in server.requests}
    assert judged - {"name,note,sum"} == {f"name,note,sum\n{row}" for row in rows}


@pytest.mark.parametrize(("answer", "sources"), [("2", ["Fact b is 2."]), ("7", [])])
def test_a_reworded_sentence_is_the_source_of_an_answer_in_it(reckon, serve, answer, sources):
    reply = f"Quote: Two is what b is.\nAnswer: {answer}"
    server = serve(judging(by_fact(a=0.1, b=0.9, c=0.1), lambda _: reply))
    result = ask(reckon, server, TEXT, "-s", "got:graph=find,sift=on")
    assert [source["text"] for source in result["sources"]] == sources


def test_keys_that_get_a_no_are_struck_out(reckon, serve):
    def counting(request):
        return json.dumps(dict.fromkeys(re.findall(r"Peru|Lima|Chad", request.prompt), 1))

    server = serve(judging(lambda prompt: 0.1 if "Lima" in prompt else 0.9, counting))
    text = "Lima is in Peru. Chad is far from Peru."
    result = reckon(
        "solve", "keywords", text, "-s", "got:graph=tally,sift=on", "--json", *server.flags
    )
    assert json.loads(result["answer"]) == {"Peru": 2, "Chad": 1}


def test_over_http_nothing_is_sifted_unasked(reckon, serve):
    server = serve(reader)
    assert ask(reckon, server, TEXT, "-s", "got:graph=total")["answer"] == "7"
    assert len(server.requests) == 1


def test_a_name_that_one_sentence_gives_is_counted_in_all(reckon, serve):
    replies = {"Peru": '{"Peru": 1, "Mali": 2}', "New": '{"New Zealand": 1, "Zealand": 1}'}
    server = serve(lambda request: replies.get(request.prompt.split()[1], "{}"))
    text = "Peru is high. Rain fell on Peru, and Peru. New Zealand is far."
    result = reckon("solve", "keywords", text, "-s", "got:graph=tally", "--json", *server.flags)
    assert json.loads(result["answer"]) == {"Peru": 3, "New Zealand": 1}
