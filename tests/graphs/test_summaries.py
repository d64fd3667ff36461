"""Summaries of texts of any length, and long documents to merge."""

import json
import re

import pytest
from support import formats
from support.documents import document, limited, tokens
from support.server import choice, error

NAMES = ["Abel", "Brit", "Cleo", "Dov", "Edda", "Finn", "Gus", "Hana", "Ivo", "Jude", "Kit", "Lars"]
GOODS = ["apples", "bricks", "candles", "drums", "eels", "flags"]
FACTS = [f"Farmer {name} sold {i + 11} {GOODS[i % 6]}." for i, name in enumerate(NAMES)]
SHORT = " ".join(FACTS) + " It was the best day of the year for all of them at the market."


def shown(request):
    return request.prompt.rpartition("\n---\n")[0]


def writes_summary(request):
    return "Reply with the summary alone" in request.prompt


def keeper(request):
    """Keeps every fact that it is shown, or else the first sentence."""
    facts = re.findall(r"Farmer \w+ sold \d+ \w+\.", shown(request))
    return " ".join(facts) or re.search(r"[A-Z][^.]+\.", shown(request))[0]


def summarise(reckon, server, text, *words, request="Summarise this."):
    path = reckon.write("text.txt", text)
    fields = ["--field", f"question={request}", "--field", f"document=@{path.name}"]
    return reckon("solve", "ask", *fields, *server.flags, *words)


def result_of(reckon, server, text, *words, **more):
    return summarise(reckon, server, text, "--graph", *words, **more)


@pytest.mark.parametrize(("context", "size"), [(2048, 20_000), (700, 30_000), (400, 8_000)])
def test_a_tree_fits_any_context_and_each_point_has_its_source(reckon, serve, context, size):
    server, text = serve(keeper), document(size, FACTS[:4])
    result = result_of(reckon, server, text, "--context", context)
    assert "graph=summary" in result["strategy"]
    assert (result["status"], result["missing_parts"], result["warnings"]) == ("unverified", [], [])
    assert max(tokens(request) * 3 / 4 + request.limit for request in server.requests) <= context
    assert [point["text"] for point in result["points"] if "Farmer" in point["text"]] == FACTS[:4]
    for point in result["points"]:
        assert point["text"] in result["answer"] and point["sources"][0] in result["sources"]
        if "Farmer" in point["text"]:
            (source,) = point["sources"]
            assert text[source["start"] : source["end"]] == point["text"]
    assert result["hops"] >= (5 if context == 700 else 4)


@pytest.mark.slow
def test_a_limit_that_only_refusals_show_is_kept_to(reckon, serve):
    def wordy(request):
        others = re.findall(r"[A-Z][a-z ]+\.", shown(request))[:9]
        return " ".join([keeper(request), *others])

    result = result_of(reckon, serve(limited(wordy, 900, "too long")), document(30_000, FACTS[:3]))
    assert all(fact in result["answer"] for fact in FACTS[:3])
    assert (result["status"], result["warnings"]) == ("unverified", [])


def test_the_terminal_shows_the_sources_and_a_replay_needs_no_model(reckon, serve):
    server, text = serve(keeper), document(12_000, FACTS[:2])
    done = summarise(reckon, server, text, "--context", 2048)
    line = text[: text.index(FACTS[1])].count("\n") + 1
    assert re.search(rf"{FACTS[1]}\n +text.txt:{line}: {FACTS[1]}\n", done.err)
    assert len(done.err) < 1500
    calls = len(server.requests)
    assert summarise(reckon, server, text, "--context", 2048, "--replay").out == done.out
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    "worse",
    [
        "Farmer Abel sold 11 apples.",
        "Farmer Abel sold 11 apples. Farmer Brit sold 12 bricks. Farmer Lars sold 950 flags.",
        "Farmer Abel sold 11 apples. Farmer Brit sold 12 bricks. Farmer Zorn sold 22 flags.",
        "Farmer Abel sold 11 apples. Farmer Brit sold 12 bricks. Dragons burned several castles.",
        "Farmer Abel sold 11 apples. Farmer Brit sold 12 bricks. Farmer Cleo sold 13 candles.",
        "I am sorry, but I cannot help with that.",
    ],
)
def test_the_candidate_that_covers_the_text_and_invents_nothing_wins(reckon, serve, worse):
    best = " ".join([FACTS[0], FACTS[4], FACTS[11]])
    server = serve(lambda request: [worse, best, worse])
    assert result_of(reckon, server, SHORT)["answer"] == best


def test_an_invention_is_struck_out_or_else_reported(reckon, serve):
    invented = "Farmer Brit sold 7000 bricks."
    result = result_of(reckon, serve(f"Here is a summary:\n\n{FACTS[0]} {invented}"), SHORT)
    assert (result["answer"], result["warnings"]) == (FACTS[0], [])
    result = result_of(reckon, serve(invented), SHORT, "--fresh")
    assert '"7000" is not in the text' in result["warnings"][0]


def test_what_a_model_wraps_a_summary_in_is_taken_off(reckon, serve):
    reply = (
        f"## Summary\n{FACTS[0]} Others:\n\n* **{FACTS[1]}**\n\n(Word count: 10)\nHope this helps!"
    )
    assert result_of(reckon, serve(reply), SHORT)["answer"] == f"{FACTS[0]}\n\n- {FACTS[1]}"


def test_a_source_in_a_transcript_is_one_turn(reckon, serve):
    text = "Ann: So we start\nBo: the colour will be yellow\nAnn: and the price is up to you."
    result = result_of(reckon, serve("The color is yellow."), text)
    assert [source["text"] for source in result["sources"]] == ["Bo: the colour will be yellow"]


def test_a_source_in_a_pdf_has_its_page(reckon, serve):
    path = reckon.home / "a.pdf"
    path.write_bytes(formats.pdf(*(formats.line(72, 300, fact) for fact in FACTS[:2])))
    result = reckon("ask", "tl;dr", path, "--json", *serve(keeper).flags)
    assert [point["sources"][0]["page"] for point in result["points"]] == [1, 2]


def test_other_spellings_of_a_name_or_a_number_are_no_inventions(reckon, serve):
    text = (
        "On 2021-03-04 the team said that the L_C_D_ screen costs twenty five euros. "
        "They ordered 1250 of the screens from Oslo's factory for 12.50 each."
    )
    reply = "On March 4 the LCD screen cost 25 euros. Oslo had an order of 1,250 screens at 12.5."
    result = result_of(reckon, serve(reply), text, request="Summarise this in 30 words")
    assert (result["answer"], result["warnings"]) == (reply, [])


@pytest.mark.parametrize(
    ("wording", "form"),
    [
        ("Summarise this in three bullet points", r"(- [^.\n]+\.\n){3}"),
        ("Give me the 2 main points", r"(- [^.\n]+\.\n){2}"),
        ("Summarise it as a numbered list of 4 items", r"1\. .+\n2\. .+\n3\. .+\n4\. .+\n"),
        ("One-sentence summary, please", r"[^.\n]+\.\n"),
        ("Summarize in a couple of sentences", r"([^.\n]+\.){2}\n"),
        ("Summarise this in twenty-five words", r"(\S+\s){25}"),
        ("Summarise this in at most 60 characters", r".{40,60}\n"),
        ("Summarise this in two paragraphs", r".+\n\n.+\n"),
        ("What are the key takeaways?", r"(- .+\n){5,}"),
    ],
)
def test_code_holds_the_summary_to_the_length(reckon, serve, wording, form):
    assert re.fullmatch(form, summarise(reckon, serve(keeper), SHORT, request=wording).out)


def test_too_few_points_are_asked_for_again_and_then_reported(reckon, serve):
    wording = "Summarise this in three bullet points"
    server = serve(lambda request: keeper(request) if server.requests[1:] else FACTS[0])
    assert result_of(reckon, server, SHORT, request=wording)["answer"].count("- ") == 3
    result = result_of(reckon, serve(FACTS[0]), SHORT, "--fresh", request=wording)
    assert result["answer"] == f"- {FACTS[0]}" and "length" in result["warnings"][0]


@pytest.mark.slow
def test_a_summary_may_be_longer_than_one_reply(reckon, serve):
    text = " ".join(f"Farmer Abel sold {i} apples." for i in range(1500))
    wording = "Summarise this in 1,500 words"
    result = result_of(reckon, serve(keeper), text, "--context", 1500, request=wording)
    assert 1000 < len(result["answer"].split()) <= 1500 and result["warnings"] == []


def test_a_reply_that_is_cut_off_is_used_as_far_as_it_is_whole(reckon, serve):
    server = serve(lambda request: [choice(f"{FACTS[0]} {FACTS[7]} Farmer Kit so", "length")] * 3)
    result = result_of(reckon, server, SHORT)
    assert (result["answer"], result["warnings"]) == (f"{FACTS[0]} {FACTS[7]}", [])


def test_a_focus_decides_what_is_kept(reckon, serve):
    wording = "Summarise in two sentences what it says about bricks"
    assert result_of(reckon, serve(keeper), SHORT, request=wording)["answer"].count("bricks") == 2
    server = serve(lambda request: keeper(request) if "bricks" in shown(request) else "None.")
    result = result_of(reckon, server, document(30_000, FACTS), "--context", 2048, request=wording)
    assert (result["answer"], result["missing_parts"]) == (f"{FACTS[1]} {FACTS[7]}", [])
    assert all(wording in request.prompt for request in server.requests)
    assert "nothing on the subject" in result["notes"][0]
    result = result_of(reckon, server, document(30_000, []), "--context", 2048, request=wording)
    assert (result["answer"], result.code) == (None, 1)


@pytest.mark.parametrize(
    ("wording", "language"),
    [("Résume ce texte en deux phrases", "French"), ("tl;dr in German, 2 sentences", "German")],
)
def test_a_translated_point_keeps_its_source(reckon, serve, wording, language):
    def translator(request):
        if request.prompt.startswith(f"Translate this into {language}."):
            return "Vendu: " + re.search(r"\d+", request.prompt)[0] + "."
        return keeper(request) if request.prompt.endswith("Write in English.") else "Non."

    server, text = serve(translator), SHORT + " We were glad of it, as it was to be the last."
    plan = summarise(reckon, server, text, "--dry-run", "--json", request=wording)
    result = result_of(reckon, server, text, request=wording)
    assert re.fullmatch(r"Vendu: \d+\. Vendu: \d+\.", result["answer"])
    for point in result["points"]:
        assert f"sold {point['text'][7:-1]} " in point["sources"][0]["text"]
    assert language in plan["plan"] and plan["most_calls"] >= len(server.requests) == 3


def test_a_translation_that_changes_a_number_is_not_used(reckon, serve):
    server = serve(lambda request: FACTS[0] if writes_summary(request) else "Il a vendu 91 pommes.")
    text = SHORT + " We were glad of it, as it was to be the last."
    result = result_of(reckon, server, text, request="Résume ce texte")
    assert result["answer"] == FACTS[0] and "could not be translated" in result["warnings"][0]


@pytest.mark.parametrize(
    ("wording", "sentences"),
    [
        ("请用一句话总结这篇文章", ["市议会批准了新的桥梁预算。", "工程将在明年春天开始。"]),
        (
            "Перескажи это в одном предложении",
            ["Совет утвердил бюджет на мост.", "Он уже в работе."],
        ),
    ],
)
def test_other_scripts_are_cut_and_sourced_too(reckon, serve, wording, sentences):
    server = serve(" ".join(sentences))
    result = result_of(reckon, server, " ".join(sentences * 3), request=wording)
    assert result["answer"] == result["sources"][0]["text"] == sentences[0]
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [error(400, "no"), "I'm sorry, I can't help with that.", "None"])
def test_a_part_with_no_notes_is_reported(reckon, serve, reply):
    server = serve(lambda request: reply if FACTS[1] in request.prompt else keeper(request))
    result = result_of(reckon, server, document(20_000, FACTS[:3]), "--context", 2048)
    assert FACTS[0] in result["answer"] and FACTS[2] in result["answer"]
    assert (result["status"], len(result["missing_parts"]), result.code) == ("unsolved", 1, 1)


def test_notes_that_have_nothing_to_do_with_their_part_are_reported(reckon, serve):
    server = serve(lambda request: "Finished." if FACTS[1] in request.prompt else keeper(request))
    result = result_of(reckon, server, document(12_000, FACTS[:3]), "--context", 2048)
    assert "the notes on 1 part have no word of the text" in result["warnings"][0]


def test_code_stands_in_for_a_merge_that_fails(reckon, serve):
    server = serve(lambda request: error(400, "no") if writes_summary(request) else keeper(request))
    text = document(20_000, FACTS[:3])
    result = result_of(reckon, server, text, "--context", 2048)
    assert all(fact in result["answer"] for fact in FACTS[:3])
    assert "code picked from the notes" in result["warnings"][0]
    result = result_of(
        reckon, serve(keeper), text, "--context", 2048, "--fresh", "--budget", "calls=2"
    )
    assert result["status"] == "unsolved" and result["missing_parts"] and result["answer"]


@pytest.mark.slow
def test_a_dry_run_gives_the_plan_and_about_the_calls(reckon, serve):
    server, text = serve(keeper), document(60_000, FACTS)
    plan = summarise(reckon, server, text, "--context", 2048, "--dry-run", "--json")
    assert "graph=summary" in plan["strategy"] and not server.requests
    summarise(reckon, server, text, "--context", 2048)
    likely = int(re.search(r"takes about (\d+) calls", plan["plan"])[1])
    assert len(server.requests) <= likely <= min(plan["most_calls"], 1.5 * len(server.requests))


def test_a_question_that_only_holds_the_word_is_not_summarised(reckon, serve):
    wording = "What does the summary table say about eels?"
    text = document(20_000, FACTS)
    result = result_of(reckon, serve("Answer: none"), text, "--context", 2048, request=wording)
    assert "graph=find" in result["strategy"]


def test_a_task_or_the_text_itself_may_ask_for_the_summary(reckon, serve):
    server, text = serve(keeper), document(20_000, FACTS[:3])
    task = reckon.write(
        "t.yaml", {"description": "Summarise it in 2 bullets.", "answer": "document"}
    )
    for name, given in (task, text), ("ask", f"Summarise this in 2 bullets:\n\n{text}"):
        done = reckon("solve", name, "--context", 2048, *server.flags, stdin=given)
        assert re.fullmatch(r"(- Farmer .*\n){2}", done.out)
    done = reckon("solve", "math", "q", "-s", "got:graph=summary", *server.flags)
    assert done.code == 2 and "writes free text" in done.err


def clauses(first, last, verb):
    return [
        f"Tenant{i} {verb} the keeper {i + 100} coins for plot{i} of the garden."
        for i in range(first, last)
    ]


def merger(request):
    """Says each tenant's clause once."""
    by_tenant = {line.split()[0]: line for line in reversed(shown(request).split("\n")) if line}
    return "\n\n".join(reversed(by_tenant.values()))


def merge(reckon, server, *words):
    texts = ["\n\n".join(clauses(0, 120, "pays")), "\n\n".join(clauses(60, 180, "must pay")[::-1])]
    return reckon("solve", "merge", "--graph", *server.flags, *words, stdin=json.dumps(texts))


def tenants(result):
    return sorted(map(int, re.findall(r"Tenant(\d+) ", result["answer"])))


def test_long_documents_are_merged_with_nothing_lost_or_said_twice(reckon, serve):
    server = serve(merger)
    plan = merge(reckon, server, "--context", 1024, "--dry-run", "--json")
    result = merge(reckon, server, "--context", 1024)
    assert (tenants(result), result["warnings"]) == (list(range(180)), [])
    assert "graph=long" in result["strategy"] and result["strategy"] == plan["strategy"]
    assert max(tokens(request) * 3 / 4 + request.limit for request in server.requests) <= 1024
    refusing = serve(limited(merger, 1000, "too long"))
    assert set(tenants(merge(reckon, refusing, "--fresh"))) == set(range(180))


@pytest.mark.slow
def test_what_a_merge_loses_is_put_back_and_one_that_invents_is_not_used(reckon, serve):
    server = serve(lambda request: merger(request).partition("\n\n")[2])
    assert set(tenants(merge(reckon, server, "--context", 1024))) == set(range(180))
    server = serve(lambda request: merger(request) + "\n\nThe keeper pays 99999 coins.")
    result = merge(reckon, server, "--context", 1024, "--fresh")
    assert set(tenants(result)) == set(range(180)) and "99999" not in result["answer"]
    assert "no usable merge" in result["warnings"][0]
    assert merge(reckon, serve(error(400, "no")), "--context", 1024, "--fresh")["answer"] is None
