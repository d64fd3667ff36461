"""`retrieve` and `verify`: what `find` reads first, when it stops, and when it finds nothing."""

import math
import re

import pytest
from support import tiny_model
from support.documents import document, limited, reader, with_graph
from support.server import choice, completion, error

NOTHING = "Quote: none\nAnswer: none"
DRY = ("--dry-run", "--json")
LONG = 80_000  # bytes: twice what `find` reads by default


def find(reckon, server, question, text, keys="", *words):
    files = text if isinstance(text, dict) else {"long.txt": text}
    for name, content in files.items():
        reckon.write(f"texts/{name}", content)
    words = ["-s", f"got:graph=find{keys}", "--json", *server.flags, *words]
    return reckon("solve", "ask", question, "--field", "document=@texts", *words)


def test_the_matching_passage_is_read_with_its_file_its_heading_and_its_neighbours(reckon, serve):
    section = (
        "\n\n# Harbour dues\n\n" + document(3000, []) + " Ann came. Fact signing is x. Bo left."
    )
    server = serve(reader)
    text = document(LONG // 2, []) + section + "\n\n" + document(LONG // 2, [])
    result = find(reckon, server, "Who signed?", text)
    (prompt,) = server.prompts
    assert prompt.startswith("document: [long.txt]\n# Harbour dues\n")
    assert "Ann came. Fact signing is x. Bo left." in prompt
    assert (result.code, result["answer"], result["not_found"]) == (0, "x", False)
    assert 0.005 < result["read_share"] < 0.03 and "top=all" in result["notes"][-1]
    (source,) = result["sources"]
    assert text[source["start"] : source["end"]] == "Fact signing is x."


@pytest.mark.parametrize(
    ("question", "said", "answer"),
    [
        ("How do I get a test build quickly?", "to get a test build quickly", "Run make quick."),
        ("How do I get a test build quickly?", "run make for a test build", None),
        ("Is it a quick test build or a full one?", "a quick test build", None),
        ("Which build is the test build?", "the test build", None),
    ],
)
def test_an_answer_that_only_repeats_the_question_gives_way_to_its_source(
    reckon, serve, question, said, answer
):
    server = serve(f"Quote: Run make quick.\nAnswer: {said}")
    result = find(reckon, server, question, "You can get a test build. Run make quick.")
    assert result["answer"].rstrip(".") == (answer or said).rstrip(".")


@pytest.mark.parametrize(
    ("said", "stands"),
    [
        ("Each has a key. The size of the key is not specified in the text.", False),
        ("The document doesn't say.", False),
        ("not explicitly stated in the provided passages", False),
        ("2048 bits. The text does not say who decides.", True),
        ("2048 bits. The text does not say who makes the key.", True),
        ("Very big, but the text does not say who makes the key.", True),
    ],
)
def test_an_answer_that_says_the_text_is_silent_is_none_and_more_is_read(
    reckon, serve, said, stands
):
    server = serve(f"Quote: Each has a key.\nAnswer: {said}")
    result = find(reckon, server, "How big is a key?", document(LONG, ["Each has a key."]))
    assert (result["not_found"], len(server.requests) > 1) == (not stands, not stands)


def test_a_dry_run_times_what_is_read_and_not_the_whole_text(reckon):
    model = ["-m", reckon.write("tiny.gguf", tiny_model.random_model())]
    plans = [
        reckon("ask", "Who signed?", reckon.write("t.txt", document(size, [])), *model, *DRY)
        for size in (LONG, 10 * LONG)
    ]
    assert all(plan["strategy"].startswith("got:graph=find") for plan in plans)
    assert len(plans[0]["first_requests"][0]["messages"][-1]["content"]) < LONG / 4
    assert plans[0]["seconds"] == pytest.approx(plans[1]["seconds"], abs=1)


@pytest.mark.parametrize(("name", "fee"), [("Acme", "10"), ("Birch", "20")])
@pytest.mark.parametrize("named_by", ["file", "heading"])
def test_a_name_above_the_text_picks_among_equal_passages(reckon, serve, name, fee, named_by):
    texts = {who: document(6000, [f"Fact fee is {n}."]) for who, n in (("acme", 10), ("birch", 20))}
    files = {f"{who}.txt": text for who, text in texts.items()}
    if named_by == "heading":
        files = "\n\n".join(f"# {who}\n\n{text}" for who, text in texts.items())
    result = find(reckon, serve(reader), f"What is the fee of {name}?", files, ",top=1")
    assert result["answer"] == fee


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("谁签了合同？", "王先生昨天签署了这份合同。"),
        ("パスワードは何ですか", "新しいパスワードを決めた。"),
        ("ใครลงนามสัญญา", "สมชายลงนามสัญญาเมื่อวาน"),
        ("계약은 누가?", "민수가 계약을 했다."),
        ("किराया कितना?", "मकान का किराया दस है।"),
        ("Où est le CAFE?", "Un café ferme."),
        ("Which office?", "An of\ufb01ce shut."),
        ("Which contract?", "A con-\ntract ended."),
        ("Which lock file?", "A lockfile stays."),
        ('x" OR * NEAR(zebra, -', "A zebra ran."),
    ],
)
def test_words_are_matched_in_any_script_and_spelling(reckon, serve, question, sentence):
    server = serve(reader)
    find(reckon, server, question, document(20_000, [f"{sentence} Fact a is b."]), ",top=1")
    assert len(server.requests) == 1 and sentence in server.prompts[0]


def test_with_no_answer_it_widens_to_the_limit_and_says_what_it_searched(reckon, serve):
    server = serve(NOTHING)
    result = find(reckon, server, "Who carried the lantern?", document(LONG, []))
    assert (result.code, result["answer"], result["not_found"]) == (1, None, True)
    read = sum(map(len, server.prompts))
    assert 35_000 < read < 45_000 and result["read_share"] == pytest.approx(read / LONG, abs=0.02)
    words = ["Who carried the lantern?", "--field", "document=@texts", "-s", "got:graph=find"]
    said = reckon("solve", "ask", *words, *server.flags).err
    assert "searched the text for: carried, lantern" in said and len(said) < 700


def test_top_all_reads_what_the_limit_leaves_out(reckon, serve):
    text = document(LONG, []) + " Fact a is b."
    assert find(reckon, serve(reader), "Who won?", text)["not_found"]
    result = find(reckon, serve(reader), "Who won?", text, ",top=all")
    assert (result["answer"], result["read_share"]) == ("b", 1)
    assert ",top=all," in result["strategy"]


@pytest.mark.parametrize("top", [1, 3, 6])
def test_top_is_how_many_passages_come_first(reckon, serve, top):
    server = serve(reader)
    find(reckon, server, "Which zebra?", document(LONG, ["Fact zebra is x."] * 8), f",top={top}")
    assert [prompt.count("Fact zebra") for prompt in server.prompts] == [top]


@pytest.mark.parametrize("top", ["0", "some", "-1", "1.5"])
def test_a_wrong_top_is_refused(reckon, serve, top):
    result = find(reckon, serve(reader), "Who?", "text", f",top={top}")
    assert result.code == 2 and "top must be all, or a whole number" in result.err


def test_answers_that_disagree_get_another_round(reckon, serve):
    facts = ["A zebra, a zebra. Fact zebra is x."] + ["Fact zebra is y."] * 3
    server = serve(reader)
    result = find(reckon, server, "Which zebra?", document(LONG, facts), ",top=2")
    assert (result["answer"], len(result["sources"]), len(server.requests)) == ("y", 3, 2)


def test_a_second_hop_follows_what_the_first_passages_say(reckon, serve):
    bridge, fact = "Tides was written by Quillon.", "Quillon comes from Oslo."

    def needing_both(request):
        has_both = bridge in request.prompt and fact in request.prompt
        return f"Quote: {bridge}\nQuote: {fact}\nAnswer: Oslo" if has_both else NOTHING

    server = serve(needing_both)
    text = document(LONG, [bridge, fact])
    result = find(reckon, server, "Where was the author of Tides born?", text)
    assert [source["text"] for source in result["sources"]] == [bridge, fact]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("What is the fee of Birch?", '"Birch"'),
        ('In "Acme River Song", what is the fee?', '"Acme River Song"'),
        ('In "Acme Did It", what is the fee?', '"Acme Did It"'),
        ('In "The Lease", what is the fee?', None),
        ("What is the fee of Acme Corporation?", None),
        ('In "Acme Lease", what is the fee?', None),
        ("What Is The Yearly Fee?", None),
        ("Wie hoch ist die Gebühr?", None),
    ],
)
def test_the_reader_is_told_of_a_name_that_the_text_lacks(reckon, serve, question, missing):
    server = serve(NOTHING)
    result = find(reckon, server, question, {"acme-lease.txt": document(14_000, ["A fee."])})
    told = re.findall(r"The text never mentions (.*)\.", server.prompts[0])
    assert told == [missing] * bool(missing) and (len(server.requests) == 1) == bool(missing)
    assert result["not_found"] and (f"no mention of {missing}" in str(result["notes"])) == bool(
        missing
    )


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Answer: Ann Lee", "Ann Lee"),
        ("Quote: Ann Lee signed the deed for 40 crowns.\nAnswer: Ann", "Ann"),
        ("Quote: Ann Lee signed the deed for 90 crowns.\nAnswer: 90 crowns", None),
        ("Quote: Bo signed it.\nAnswer: Bo", None),
        ("Answer: the harbour master", None),
    ],
)
def test_an_answer_stands_only_with_a_source(reckon, serve, reply, answer):
    sentence = "The deed was signed by Ann Lee for 40 crowns."
    result = find(reckon, serve(reply), "Who signed?", document(2000, [sentence]))
    assert (result["answer"], result["not_found"]) == (answer, not answer)
    assert [source["text"] for source in result["sources"]] == [sentence] * bool(answer)


def test_a_quotation_from_between_the_passages_is_no_source(reckon, serve):
    text = document(LONG, ["A zebra.", "Bo won.", "A zebra."])
    server = serve(
        lambda r: "Quote: Bo won.\nAnswer: Bo" if r.prompt.count("zebra.") == 2 else NOTHING
    )
    result = find(reckon, server, "Which zebra?", text)
    assert "Bo won." not in server.prompts[0] and result["answer"] is None


@pytest.mark.parametrize(("yes", "answer"), [(0.9, "x"), (0.01, None)])
def test_the_judge_strikes_out_an_answer_that_its_source_does_not_give(reckon, serve, yes, answer):
    def script(request):
        if "logprobs" not in request.body:
            return reader(request)
        odds = yes if "proposed answer: x" in request.prompt else 0.9
        top = [{"token": t, "logprob": math.log(p)} for t, p in (("Yes", odds), ("No", 1 - odds))]
        return completion([choice("Yes", "length", logprobs={"content": [{"top_logprobs": top}]})])

    result = find(reckon, serve(script), "Who?", "Fact a is x. Ann came.", ",sift=on")
    assert (result["answer"], result["not_found"]) == (answer, not answer)


def test_a_failed_call_is_not_taken_for_finding_nothing(reckon, serve):
    server = serve(lambda r: NOTHING if len(server.requests) < 2 else error(400, "no"))
    result = find(reckon, server, "Who carried the lantern?", document(LONG, []))
    assert (result["not_found"], len(result["missing_parts"]), len(server.requests)) == (
        False,
        1,
        2,
    )
    assert result["read_share"] == pytest.approx(len(server.prompts[0]) / LONG, abs=0.01)


def test_rounds_are_cut_to_a_context_that_is_learned_once(reckon, serve):
    server = serve(limited(reader, 1200))
    text = document(30_000, ["A zebra."] * 6) + " Fact a is b."
    result = find(reckon, server, "Which zebra?", text)
    assert (result["answer"], result["missing_parts"], result["warnings"]) == ("b", [], [])
    assert sum(len(str(r.body["messages"])) > 4200 for r in server.requests) <= 2


def test_the_parts_of_a_total_name_their_files(reckon, serve):
    server = serve(reader)
    for name in "a/x.txt", "b/x.txt":
        reckon.write(f"texts/{name}", document(1500, []) + " Fact n is 2.")
    words = ["q", "--field", "document=@texts", "-s", "got:graph=total,size=150", *server.flags]
    assert reckon("solve", "ask", *words).out == "4\n"
    assert all(re.match(r"document: \[[ab]/x.txt\]\n", prompt) for prompt in server.prompts)


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ([{"retrieve": 2, "do": [{"ask": "total"}]}, {"reduce": "sum"}], "cannot list or add up"),
        ([{"ask": "find"}, {"retrieve": 2, "do": [{"ask": "find"}]}], "must come first"),
        ([{"repeat": 2, "do": [{"retrieve": 2, "do": [{"ask": "find"}]}]}], "cannot stand under"),
        ([{"ask": "find"}, {"recount": None}], "needs rules that count"),
    ],
)
def test_a_graph_that_cannot_work_is_refused(reckon, operations, message):
    result = reckon("solve", with_graph(reckon, *operations), "q", "-s", "got", "--dry-run")
    assert result.code == 2 and message in result.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "strategy"),
    [
        ("Who has the zebra?", "got:graph=find"),
        ("What do the zebras cost in total?", "got:graph=total"),
        ("Proofread it.", "cot"),
    ],
)
def test_a_graph_reads_a_text_that_fits_but_is_slow_to_read(reckon, question, strategy):
    model = reckon.write("tiny.gguf", tiny_model.random_model())
    reckon.write("long.txt", document(17_000, ["A zebra."]))
    words = ["solve", "ask", question, "--field", "document=@long.txt", "-m", model, "--json"]
    words += ["--context", 32768, "--threads", 1, "--gpu-layers", 0, "--max-tokens", 1]
    result = reckon(*words, "--problem-budget", "tokens=6000")
    assert result["strategy"].startswith(strategy)
