"""The graphs find, list and total; drop and reduce; sources; and several files as one input."""

import json
import re
import sys

import pytest
from support.documents import ask, document, limited, parts, reader, with_graph
from support.server import choice, completion, error

FIND, LIST, TOTAL = (["-s", f"got:graph={name},size=200"] for name in ("find", "list", "total"))


def facts(*values):
    return [f"Fact n{i} is {value}." for i, value in enumerate(values)]


def by_fact(**replies):
    """Replies to a part by the value of the first fact in it."""

    def script(request):
        fact = re.search(r"Fact \w+ is (\w+)", request.prompt)
        return replies.get(fact[1], reader(request)) if fact else "Answer: none"

    return script


def test_what_does_not_fit_is_split_unasked_and_the_source_is_named(reckon, serve):
    text = document(40_000, facts("Zürich"))
    server = serve(limited(reader))
    result = ask(reckon, server, text)
    assert (result.code, result["status"], result["answer"]) == (0, "unverified", "Zürich")
    assert result["strategy"].startswith("got:graph=find") and "split" in result["warnings"][0]
    (source,) = result["sources"]
    assert text.encode()[source["start"] : source["end"]].decode() == "Fact n0 is Zürich."
    line = text[: text.index("Fact")].count("\n") + 1
    assert (source["field"], source["file"], source["line"]) == ("document", "long.txt", line)
    plain = reckon("solve", "ask", "What?", "--field", "document=@long.txt", *server.flags)
    for shown in plain.err, reckon("show", result["run"]).out:
        assert f"long.txt:{line}: Fact n0 is Zürich." in shown


def test_what_fits_or_names_a_strategy_is_not_split(reckon, serve):
    server = serve(limited(reader))
    short = ask(reckon, server, document(1000, facts("x")))
    assert (short["strategy"], short["sources"], len(server.requests)) == ("cot", [], 1)
    assert ask(reckon, server, document(40_000, []), "-s", "cot").code == 3


def test_sources_count_the_bytes_of_the_file_as_it_was_saved(reckon, serve):
    saved = ("\ufeff\n\né\n" + document(5000, ["\nFact a\nis b.\n"])).replace("\n", "\r\n").encode()
    server = serve(lambda r: "Quote: Fact a is b.\nAnswer: b" if "Fact" in r.prompt else "none")
    (source,) = ask(reckon, server, saved, *FIND)["sources"]
    assert saved[source["start"] : source["end"]] == b"Fact a\r\nis b."
    assert source["line"] == saved[: source["start"]].count(b"\n") + 1


@pytest.mark.parametrize(
    "reply",
    [
        'Quote: "FACT  n0 is x"\nAnswer: x',
        "**Quote:** “Fact n0 is x.”\n\n**Answer:** x",
        "<think>Quote: no</think>- Quote: Fact ... is x\n- Answer: x",
        "Quote: Fact n0 is x. Answer: x",
        "Answer: x\nQuote: Fact n0 is x.",
    ],
)
def test_a_quotation_is_found_however_it_is_written(reckon, serve, reply):
    result = ask(reckon, serve(by_fact(x=reply)), document(5000, facts("x")), *FIND)
    assert result["answer"] == "x" and result["sources"][0]["text"].rstrip(".") == "Fact n0 is x"


def test_a_document_may_be_shorter_than_the_question(reckon, serve):
    result = ask(reckon, serve("Quote: x\nAnswer: y"), "x", *FIND)
    assert [source["field"] for source in result["sources"]] == ["document"]


@pytest.mark.parametrize(("reply", "answers"), [("", ["Oslo", "Rome"]), ("Answer: none", [None])])
def test_when_the_model_settles_nothing(reckon, serve, reply, answers):
    server = serve(lambda r: reply if "Quote:" in r.prompt else reader(r))
    assert ask(reckon, server, document(9000, facts("Oslo", "Rome")), *FIND)["answer"] in answers


def test_a_quotation_outranks_answers_without_one(reckon, serve):
    script = by_fact(a="Answer: wrong", b="Quote: Never written.\nAnswer: wrong")
    server = serve(script)
    result = ask(reckon, server, document(9000, facts("a", "b", "right")), *FIND)
    assert (result["answer"], result["missing_parts"]) == ("right", [])
    assert len(server.requests) == len(parts(result))


def test_an_invented_quotation_gives_no_source_and_a_warning(reckon, serve):
    server = serve(by_fact(a="Quote: What?\nAnswer: wrong"))  # the question's own words
    result = ask(reckon, server, document(5000, facts("a")), *FIND)
    assert result["sources"] == [] and "may be invented" in result["warnings"][0]


def test_parts_that_agree_need_no_model(reckon, serve):
    server = serve(reader)
    result = ask(reckon, server, document(9000, facts("Oslo", "Rome", "OSLO")), *FIND)
    assert (result["answer"], len(result["sources"]), result["missing_parts"]) == ("Oslo", 2, [])
    assert len(server.requests) == len(parts(result))


def test_the_model_settles_between_the_passages_that_disagree(reckon, serve):
    server = serve(lambda r: "Answer: Rome" if "Quote:" in r.prompt else reader(r))
    result = ask(reckon, server, document(9000, facts("Oslo", "Rome")), *FIND)
    assert (result["status"], result["answer"]) == ("unverified", "Rome")
    assert [source["text"] for source in result["sources"]] == ["Fact n1 is Rome."]
    assert len(server.requests) == len(parts(result)) + 1
    assert "Fact n0 is Oslo." in server.prompts[-1] and len(server.prompts[-1]) < 500


def test_versions_that_are_one_number_are_not_one_answer(reckon, serve):
    result = ask(reckon, serve(reader), document(9000, facts("3.1", "3.10", "3.10")), *FIND)
    assert (result["answer"], len(result["sources"])) == ("3.10", 2)


def test_a_true_quotation_is_solved_only_by_the_tasks_check(reckon, serve):
    text = document(5000, facts("Oslo"))
    for command, status in (("grep -q '\"Oslo\"'", "solved"), ("false", "unsolved")):
        assert ask(reckon, serve(reader), text, *FIND, "--check", command)["status"] == status


@pytest.mark.parametrize(("graph", "answer"), [(FIND, None), (LIST, "[]"), (TOTAL, "0")])
def test_when_no_part_holds_anything(reckon, serve, graph, answer):
    result = ask(reckon, serve(reader), document(5000, []), *graph)
    assert (result["answer"], result["missing_parts"], result["warnings"]) == (answer, [], [])
    assert result.code == (answer is None)


def test_a_list_is_the_union_with_a_source_for_each(reckon, serve):
    text = document(9000, [" ".join(facts("Oslo", "Rome")), "Fact c is oslo.", "Fact d is Bern."])
    result = ask(reckon, serve(reader), text, *LIST)
    assert json.loads(result["answer"]) == ["Oslo", "Rome", "Bern"] and len(result["sources"]) == 4


@pytest.mark.parametrize("answer_type", ["text", "number"])
def test_a_total_is_exact(reckon, serve, answer_type):
    values = ["0.1", "$0.2", "1,000", "-3", "12345678901234567890"]
    text = document(9000, [" ".join(facts(*values[:2])), *facts(*values[2:])])
    task = reckon.write("mine.yaml", {"extends": "ask", "answer": answer_type})
    assert ask(reckon, serve(reader), text, *TOTAL, task=task)["answer"] == "12345678901234568887.3"


@pytest.mark.parametrize(
    ("reply", "total"),
    [
        ("Quote: Fact n0\nAnswer: 2\nQuote: is x\nAnswer: 3\nAnswer: 5", "6"),
        ("Quote: Fact n0\nQuote: is x\nAnswer: 5 crates", "6"),
        ("Quote: Fact n0\nAnswer: 2\nQuote: Fact n0\nAnswer: 2", "3"),
        ("Answer: 5", "6"),
        ("Quote: Never written.\nAnswer: 5", None),
    ],
)
def test_what_a_part_adds_to_a_total(reckon, serve, reply, total):
    result = ask(reckon, serve(by_fact(x=reply)), document(5000, facts("x", 1)), *TOTAL)
    assert (result["answer"], bool(result["warnings"])) == (total, "Never" in reply)


@pytest.mark.parametrize(
    "reply",
    [error(500, "down"), "I would rather not say.", "", completion([choice("Quote: F", "length")])],
    ids=["failed", "unreadable", "blank", "cut off"],
)
@pytest.mark.parametrize("others", [[], [2]])
def test_a_part_that_failed_is_never_taken_for_an_empty_one(reckon, serve, reply, others):
    text = document(5000, facts("x", *others))
    result = ask(reckon, serve(by_fact(x=reply)), text, *TOTAL, "--retries", 0)
    assert (result.code, result["status"], len(result["missing_parts"])) == (1, "unsolved", 1)


def test_a_budget_leaves_the_rest_missing(reckon, serve):
    result = ask(
        reckon, serve(reader), document(9000, facts(1, 2, 4)), *TOTAL, "--budget", "calls=5"
    )
    assert (result["stop"], result["status"], result["answer"]) == ("budget", "unsolved", None)
    assert result["missing_parts"]


def test_a_part_with_more_findings_than_a_reply_holds_is_halved(reckon, serve):
    def brief(request):
        text = reader(request)
        return completion([choice(text, "length" if text.count("Quote") > 4 else "stop")])

    assert ask(reckon, serve(brief), " ".join(facts(*[1] * 60)), *TOTAL)["answer"] == "60"


def values_in(request):
    return re.findall(r"Fact \w+ is (\d)", request.prompt)


VALUES = [n * 7 % 10 for n in range(40)]
WHOLE_PARTS = {
    "sum": (lambda found: sum(map(int, found)), sum(VALUES)),
    "min": (min, 0),
    "max": (max, 9),
    "union": (lambda found: ", ".join(found), VALUES[:10]),
    "counts": (
        lambda found: json.dumps({value: found.count(value) for value in found}),
        {str(n): 4 for n in range(10)},
    ),
}


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize("reducer", WHOLE_PARTS)
def test_what_lies_in_an_overlap_counts_once(reckon, serve, reducer, samples):
    of_part, expected = WHOLE_PARTS[reducer]
    server = serve(lambda r: f"Answer: {of_part(values_in(r)) if values_in(r) else 'none'}")
    split = {"unit": "token", "size": 100, "overlap": 40}
    task = with_graph(
        reckon,
        {"split": split, "do": [{"ask": "solve", "n": samples}]},
        {"drop": "empty"},
        {"reduce": reducer},
    )
    result = ask(reckon, server, document(9000, facts(*VALUES)), "-s", "got", task=task)
    assert sum(len(values_in(request)) for request in server.requests) > len(VALUES)
    assert (json.loads(result["answer"]), result["missing_parts"]) == (expected, [])


def test_concat_keeps_the_order(reckon, serve):
    split = {"split": {"unit": "token", "size": 100, "overlap": 40}, "do": [{"ask": "list"}]}
    task = with_graph(reckon, split, {"reduce": "concat"})
    names = [f"v{n}" for n in range(30)]
    result = ask(reckon, serve(reader), document(6000, facts(*names)), "-s", "got", task=task)
    assert result["answer"].splitlines() == names


def reducing_by(reckon, program):
    split = {"split": {"unit": "token", "size": 100, "overlap": 40}, "do": [{"ask": "list"}]}
    reckon.write("tasks/merge.py", program)
    graph = [split, {"drop": "empty"}, {"reduce": [sys.executable, "merge.py"]}]
    return reckon.write("tasks/mine.yaml", {"extends": "ask", "graphs": {"mine": graph}})


def test_a_command_reduces(reckon, serve):
    program = "import json; r = json.loads(input()); print(r['input']['question'], *r['answers'])"
    words = [document(3000, facts(*"abcdefghij")), "-s", "got"]
    server, task = serve(reader), reducing_by(reckon, program)
    result = ask(reckon, server, *words, task=task)
    assert (result["answer"], len(result["sources"])) == ("What? a b c d e f g h i j", 10)
    reducing_by(reckon, "raise SystemExit('out of order')")
    assert ask(reckon, server, *words, "--replay", task=task)["answer"] == result["answer"]
    broken = ask(reckon, server, *words, task=task)
    assert broken.code == 3 and "out of order" in broken["error"]


@pytest.mark.parametrize(
    ("operation", "code", "message"),
    [
        ({"reduce": "summ"}, 2, "sum"),
        ({"drop": "all"}, 2, "empty"),
        ({"reduce": ["./nowhere"]}, 3, "the reduce command './nowhere' is missing"),
    ],
)
def test_a_wrong_operation_is_refused_before_any_call(reckon, serve, operation, code, message):
    server = serve(reader)
    result = ask(
        reckon, server, "text", "-s", "got", task=with_graph(reckon, {"ask": "list"}, operation)
    )
    assert (result.code, server.requests) == (code, []) and message in result.err


@pytest.mark.parametrize("given", [["notes"], ["notes/a.txt", "notes/old/b.md"]])
def test_a_folder_or_several_files_are_several_texts(reckon, serve, given):
    reckon.write("notes/a.txt", document(3000, ["Fact a is 1."]))
    reckon.write("notes/old/b.md", "\r\nFact b is 2.\r\n")
    reckon.write("notes/.hidden", "Fact c is 4.")
    reckon.write("notes/empty.txt", "")
    (reckon.home / "notes/loop").symlink_to(".")
    fields = [word for path in given for word in ("--field", f"document=@{path}")]
    result = reckon("solve", "ask", "q", *fields, *TOTAL, "--json", *serve(reader).flags)
    assert result["answer"] == "3"
    assert [source["file"] for source in result["sources"]] == ["notes/a.txt", "notes/old/b.md"]
    for source in result["sources"]:
        saved = (reckon.home / source["file"]).read_bytes()
        assert re.fullmatch(rb"Fact . is \d\.", saved[source["start"] : source["end"]])


def test_a_folder_with_no_text_is_refused(reckon):
    (reckon.home / "notes").mkdir()
    result = reckon("solve", "ask", "q", "--field", "document=@notes")
    assert result.code == 2 and "notes holds no text" in result.err


def test_eval_splits_the_rows_that_do_not_fit(reckon, serve):
    rows = [
        {"question": "q", "document": document(n, facts(n)), "answer": n} for n in (900, 30_000)
    ]
    path = reckon.write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    assert reckon.eval(serve(limited(reader)), "ask", path)["strategies"][0]["correct"] == 2


@pytest.mark.model
def test_a_reply_that_reorders_has_just_the_items_that_it_was_given(reckon, small_model):
    graph = [{"ask": "solve", "n": 4, "reorder": True}]
    task = reckon.write("mine.yaml", {"extends": "sort", "graphs": {"mine": graph}})
    items = [12, 1, -1, 120, 1, 7]
    result = reckon("solve", task, items, "-s", "got:early=off", "-m", small_model, "--graph")
    assert [sorted(json.loads(text)) for text in result.texts()] == [sorted(items)] * 4
    assert all(re.search(r"[\[ ]1, 1[\],]", text) for text in result.texts())


def test_what_is_left_out_of_a_merge_makes_it_unsolved(reckon, serve):
    split = {"split": {"unit": "token", "size": 200}, "do": [{"ask": "list"}]}
    task = with_graph(reckon, split, {"reduce": "concat"})
    server = serve(by_fact(x="Quote: Never written.\nAnswer: x"))
    result = ask(reckon, server, document(3000, facts("x", "y")), "-s", "got", task=task)
    assert (result["answer"], result["status"]) == ("y", "unsolved")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much was paid in total?", "3"),
        ("What is the sum of the payments?", "3"),
        ("Total paid?", "3"),
        ("How many deeds?", "3"),
        ("How much did we spend?", "3"),
        ("List all the sums.", "[1,2]"),
        ("Which ships sank?", "[1,2]"),
        ("Which invoices do I still owe?", "[1,2]"),
        ("List all the tips on how to pack.", "[1,2]"),
        ("How often does the mayor appear?", "3"),
        ("How many deeds does the register list?", "3"),
        ("How often did the pump fail?", "3"),
        ("How many letters does she get over the whole book?", "3"),
        ("What risks were raised across the quarterly reports?", "[1,2]"),
        ("Pull out everything that the tenant must do.", "[1,2]"),
        ("What laws are cited?", "[1,2]"),
        ("In which scenes does the light appear?", "[1,2]"),
        ("Extract the amount from each invoice.", "[1,2]"),
        ("Name everyone who is quoted.", "[1,2]"),
        ("What do they come to if you add them all together?", "3"),
        ("How many complaints does the folder hold?", "3"),
        ("How many errors does this log show?", "3"),
        ("Which claims were accepted?", "[1,2]"),
    ],
)
def test_a_question_about_all_of_a_long_text_is_not_answered_from_one_place(
    reckon, serve, question, answer
):
    words = [question, "--field", f"document={document(9000, facts(1, 2))}", "--context", 2000]
    assert reckon("solve", "ask", *words, *serve(reader).flags).out == f"{answer}\n"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many days of notice must I give?", "30"),
        ("How much is the fee?", "30"),
        ("Who runs Total?", "30"),
        ("How is the total worked out?", "30"),
        ("Which characters am I allowed to use in a tag?", "30"),
        ("My commit is stuck. How often does it retry?", "30"),
        ("How often are backups made?", "30"),
        ("How many threads does the server start?", "30"),
        ("How many logs are kept by default?", "30"),
        ("How many days off do I get?", "30"),
        ("Who lives across the street?", "30"),
        ("Why are the dates mentioned?", "30"),
        ("Which ports can we use?", "30"),
        ("Which formats does the importer support?", "30"),
        ("Which files are ignored by default?", "30"),
        ("How do I list all the tags?", "30"),
        ("I have two sheets. How can I get their total?", "30"),
        ("What command will show all the branches?", "30"),
        ("How many died?", None),
        ("How many died in all?", "60"),
    ],
)
def test_a_number_that_is_stated_twice_is_not_added_up_unasked(reckon, serve, question, answer):
    words = [question, "--field", f"document={document(9000, facts(30, 30))}", "--context", 2000]
    assert reckon("solve", "ask", *words, "--json", *serve(reader).flags)["answer"] == answer


@pytest.mark.parametrize(
    ("question", "stated", "answer", "cause"),
    [
        ("What is the average rent?", [], None, "averages figures"),
        ("Which is the largest?", [], None, "averages figures"),
        ("What is the average rent?", ["Fact average is 4."], "4", ""),
        ("What does it mean?", [], "2", ""),
        ("How many employees does Acme have?", [], "2", ""),
        ("How many employees did Acme have?", [], None, "the whole number"),
        ("How many people work at Acme?", [], None, "the whole number"),
        ("How many people work at Acme in all?", [], "12", ""),
    ],
)
def test_figures_in_several_parts_are_merged_only_as_asked(
    reckon, serve, question, stated, answer, cause
):
    text = document(20_000, facts(2, 8, 2) + stated)
    words = [question, "--field", f"document={text}", "--context", 2000, "--json"]
    result = reckon("solve", "ask", *words, *serve(reader).flags)
    assert (result["answer"], result.code) == (answer, answer is None)
    assert cause in result["notes"][0]


@pytest.mark.parametrize(
    ("stated", "answer"),
    [
        ("A name should be brief, and under 80 letters.", "80"),
        ("A name may not be longer than 80 letters.", "80"),
        ("One name was under 80 letters.", None),
    ],
)
def test_a_rule_that_sets_a_bound_states_a_maximum(reckon, serve, stated, answer):
    server = serve(
        lambda r: f"Quote: {stated}\nAnswer: 80" if stated in r.prompt else "Answer: none"
    )
    words = ["What is the maximum length of a name?", "--context", 2000, "--json", *server.flags]
    result = reckon("solve", "ask", *words, "--field", f"document={document(20_000, [stated])}")
    assert result["answer"] == answer


@pytest.mark.parametrize("words", [[], ["--context", 2000], ["-s", "got:graph=total"]])
def test_a_dry_run_gives_no_fewer_calls_than_the_run(reckon, serve, words):
    server, text = serve(limited(reader)), document(30_000, facts(1))
    given = ["solve", "ask", "q", "--field", f"document={text}", "--json", *words, *server.flags]
    plan = reckon(*given, "--dry-run")
    assert not server.requests and "that takes about" in plan["plan"]
    assert reckon(*given)["answer"] == "1" and plan["most_calls"] >= len(server.requests) > 1
