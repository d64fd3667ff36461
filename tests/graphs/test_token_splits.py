"""Splitting by tokens: where parts end, overlap, tables, and finding the size that fits."""

import contextlib
import random
import re
import sqlite3

import pytest
from support.documents import ask, document, filler, limited, parts, reader, tokens, with_graph
from support.server import error


def split(reckon, serve, text, **how):
    task = with_graph(reckon, {"split": {"unit": "token", **how}, "do": [{"ask": "find"}]})
    return ask(reckon, serve("Answer: x"), text, "-s", "got", task=task)


def ranges(result):
    scopes = [t["scope"] for t in result.thoughts() if t["kind"] == "part"]
    return [(int(a) - 1, int(b)) for a, b in (re.findall(r"\d+", scope) for scope in scopes)]


def test_parts_end_at_paragraphs_where_they_can_and_else_at_sentences(reckon, serve):
    text = document(20_000, [])
    assert all(
        text[:end].endswith("\n\n") for _, end in ranges(split(reckon, serve, text, size=300))[:-1]
    )
    wrapped = re.sub(r"(.{50,}?) ", "\\1\n", text.replace("\n\n", " "))
    found = parts(split(reckon, serve, wrapped, size=100))
    assert all(part.endswith(".") and len(part) <= 400 for part in found)
    assert sum(map(len, found)) / len(found) > 250


@pytest.mark.parametrize("seed", range(12))
def test_any_text_is_covered_by_parts_of_the_size(reckon, serve, seed):
    chance = random.Random(seed)
    bits = ["word ", "End. Next ", "\n", "\n\n", "字", "é", "x" * 300, "1, 2, 3\n", "|a|\n|-|\n"]
    weights = [chance.random() ** 3 for _ in bits]
    text = "a" + "".join(chance.choices(bits, weights, k=300)) + "z"
    size = chance.choice([8, 40, 200])
    overlap = chance.choice([0, size // 4, size // 2])
    spans = ranges(split(reckon, serve, text, size=size, overlap=overlap))
    assert spans[0][0] == 0 and spans[-1][1] == len(text.encode())
    for (start, end), (next_start, next_end) in zip(spans, spans[1:], strict=False):
        assert start < next_start <= end < next_end and end - start <= 4 * size
        assert overlap or next_start == end


def test_an_overlap_is_whole_sentences(reckon, serve):
    text = document(10_000, [])
    spans = ranges(split(reckon, serve, text, size=200, overlap=40))
    for (_, end), (start, _) in zip(spans, spans[1:], strict=False):
        assert re.fullmatch(r"([A-Z][a-z ]+\.\s+)+", text[start:end]) and end - start <= 160


ROWS = [(f"item {n}", n, "Oslo") for n in range(300)]


@pytest.mark.parametrize(
    ("header", "row", "above"),
    [
        ("name,price,city", "{},{},{}", ""),
        ("Name;Price (EUR);City", "{};{},5;{}", "Sales of May;;\n\n"),
        ("name\t2024\tcity", "{}\t{}\t{}\n", "Sales\n"),
        ("name,price,city", '"{}, sold. Gone",{},{}', ""),
        ("| name | price | city |\n|---|--:|---|", "| {} | {} | {} |", "Some words first.\n\n"),
    ],
)
def test_a_table_keeps_its_header_in_every_part(reckon, serve, header, row, above):
    lines = [row.format(*cells) for cells in ROWS]
    text = f"{above}{header}\n" + "\n".join(lines) + "\n\n" + "\n\n".join(filler(3000))
    found = parts(split(reckon, serve, text.replace("\n", "\r\n"), size=200))
    assert len(found) > 5
    for part in found:
        assert part.count(header) == ("item" in part)
    for line in lines:
        assert sum(line.strip() in part.splitlines() for part in found) == 1


@pytest.mark.parametrize("line", ["On Monday, Bob paid {} coins.", "{},5,Oslo", "Bob,{},Oslo"])
def test_what_is_no_header_is_not_repeated(reckon, serve, line):
    text = "\n".join(line.format(n) for n in range(200))
    assert "\n".join(parts(split(reckon, serve, text, size=100))) == text


@pytest.mark.parametrize(
    ("message", "refusals"),
    [
        ("maximum context length is {limit} tokens. Your messages resulted in {used} tokens", 1),
        ("prompt is too long: {used} tokens > {limit} maximum", 1),
        ("request ({used} tokens) exceeds the available context size ({limit} tokens)", 1),
        ("input token count ({used}) exceeds the maximum number of tokens allowed ({limit})", 1),
        ("This model's maximum context length is {limit} tokens", 2),
        ("too long", 5),
    ],
)
def test_auto_learns_the_limit_from_a_refusal(reckon, serve, message, refusals):
    server = serve(limited(reader, 2000, message))
    text = document(200_000, ["Fact one is here."])
    result = ask(reckon, server, text, "-s", "got:graph=find,top=all")
    assert (result["answer"], result["warnings"]) == ("here", [])
    refused = [request for request in server.requests if tokens(request) > 2000]
    assert 1 <= len(refused) <= refusals and len(server.requests) <= 1.1 * len(parts(result))
    # Halving can leave half of the room unused.
    assert len(parts(result)) < 200_000 / 3 / (800 if refusals < 5 else 600)


def test_a_context_that_is_given_is_never_passed(reckon, serve):
    server = serve(reader)
    result = ask(reckon, server, document(50_000, ["Fact one is here."]), "--context", 2000)
    assert result["answer"] == "here"
    assert max(tokens(request) * 3 / 4 + request.limit for request in server.requests) <= 2000


def test_ollama_is_not_sent_what_it_would_cut_in_silence(reckon, serve):
    server = serve(reader)
    reckon.write("long.txt", document(50_000, ["Fact one is here."]))
    words = ["solve", "ask", "q", "--field", "document=@long.txt", "-m", "ollama/any"]
    assert reckon(*words, env={"OLLAMA_HOST": server.origin}).out == "here\n"
    assert max(tokens(request) * 3 / 4 for request in server.requests) < 4096


def test_a_service_that_refuses_everything_is_soon_left_alone(reckon, serve):
    server = serve(error(400, "too long", code="context_length_exceeded"))
    result = ask(reckon, server, document(200_000, []))
    assert result.code == 3 and "too long" in result["error"] and len(server.requests) < 15


def test_it_resumes_and_replays(reckon, serve):
    server, text = serve(limited(reader)), document(30_000, ["Fact one is here."])
    first = ask(reckon, server, text)
    answered = sum(tokens(request) <= 2000 for request in server.requests)
    assert ask(reckon, server, text)["graph"] == first["graph"]
    assert sum(tokens(request) <= 2000 for request in server.requests) == answered
    server.close()
    assert ask(reckon, server, text, "--replay")["graph"] == first["graph"]
    # Releases 0.1 and 0.2 stored a refusal's message without its sizes.
    with contextlib.closing(sqlite3.connect(reckon.store, isolation_level=None)) as store:
        assert store.execute(
            "UPDATE entries SET body = json_remove(body, '$.context', '$.prompt')"
            " WHERE json_extract(body, '$.context') = 2000"
        ).rowcount
    assert ask(reckon, server, text, "--replay")["graph"] == first["graph"]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"unit": "line", "overlap": 2}, "overlap and size: auto are for unit: token"),
        ({"unit": "word", "size": "auto"}, "overlap and size: auto are for unit: token"),
        ({"unit": "token", "size": 100, "overlap": 60}, "at most half"),
        ({"unit": "token", "count": 4}, "takes no count"),
    ],
)
def test_a_split_that_makes_no_sense_is_refused(reckon, how, message):
    result = reckon("solve", with_graph(reckon, {"split": how}), "q", "--dry-run")
    assert result.code == 2 and message in result.err and "mine.yaml:" in result.err


@pytest.mark.model
def test_in_process_parts_fit_by_the_models_own_tokenizer(reckon, small_model):
    reckon.write("long.txt", " ".join(f"Qx{n}z." for n in range(150)))
    words = ["solve", "ask", "q", "--field", "document=@long.txt", "--graph", "--max-tokens", 4]
    words += ["-m", small_model, "--context", 512, "-s", "got:graph=find,sift=off"]
    result = reckon(*words)
    sizes = [call["prompt_tokens"] for call in result["exchanges"] if call["name"] == "find"]
    assert result["strategy"].startswith("got:graph=find") and 400 < max(sizes) <= 508
    assert reckon(*words, "--replay")["graph"] == result["graph"]
