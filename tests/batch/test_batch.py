"""`reckon batch`: what it reads, what it writes, and how it stops."""

import csv
import datetime
import json
import os
import re
import signal
import struct
import threading

import pytest
from support.program import wait_until
from support.server import error
from support.spreadsheets import workbook

ASK = ["--question", "What is it about?", "--choices", "billing,bug,other"]
ADDED = ["answer", "agreement", "status", "error"]


def by_word(request):
    text = request.prompt.rpartition("Text:")[2]
    if "unsure" in text:
        return ["bug", "billing", "Bug.", "other", "bug"][: request.n]
    return "billing" if "invoice" in text else "Answer: bug"


@pytest.fixture
def batch(reckon, serve):
    def run(content, *words, name="in.csv", out="out.csv", script=by_word, task="ask"):
        run.server = run.server or serve(script)
        reckon.write(name, content)
        return reckon("batch", task, name, "-o", out, *run.server.flags, *words)

    run.server = None
    return run


def table(reckon, name="out.csv", delimiter=","):
    with open(reckon.home / name, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=delimiter))


def numbered(count):
    return "text\n" + "".join(f"ticket {i}\n" for i in range(count))


def test_every_row_keeps_its_cells_and_gets_an_answer(batch, reckon):
    rows = [
        ["id", "text", "", "id"],
        ["007", ' An "invoice",\r\ntwice ', "=1+1", "+49 30 1"],
        ["2", "", "1,50", "é😀"],
        ["3", "unsure", " x ", ""],
    ]
    with open(reckon.home / "made.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows(rows)
    done = batch((reckon.home / "made.csv").read_bytes(), *ASK, "--input-column", "text")
    written = table(reckon)
    assert [row[:4] for row in written] == rows and done.code == 1
    assert [row[4:] for row in written] == [
        ADDED,
        ["billing", "1.0", "unverified", ""],
        ["", "", "error", "the input is empty"],
        ["bug", "0.6", "unverified", ""],
    ]
    assert (reckon.home / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "1 row has an agreement below 0.8, and is worth a look: row 3." in done.out
    assert "row 2: the input is empty" in done.out and len(batch.server.requests) == 2


@pytest.mark.parametrize(
    ("last", "is_total"),
    [
        *((last, True) for last in [',TOTAL,"$1,918.26"', "Summe:,,1918.26", ",,1918.26"]),
        *((last, False) for last in ["3/4/2026,Total,40", "Total,,40", ",,40"]),
    ],
)
def test_a_row_that_adds_up_the_others_is_kept_with_no_answer(batch, reckon, last, is_total):
    content = f"day,shop,cost\n3/1/2026,An invoice,1900\n3/2/2026,An invoice,18.26\n{last}\n"
    done = batch(content, *ASK, "--answer-column", "category")
    header, *rows = table(reckon)
    assert (header[3], len(rows)) == ("category", 3)
    assert (rows[-1][3:] == [""] * 4, "1 row of totals" in done.out) == (is_total, is_total)
    assert done.code == 0 or not is_total


def test_the_word_total_in_a_table_of_words_is_answered(batch, reckon):
    batch("word,note\nAn invoice,\nTotal,\nSum,\n", *ASK)
    assert all(any(row[2:]) for row in table(reckon))


@pytest.mark.parametrize(("chosen", "answered"), [("1-7", "xx-xx--"), ("5-7", "x--")])
def test_subtotals_get_no_answer_whichever_rows_are_chosen(batch, reckon, chosen, answered):
    lines = ["An invoice;1,5", "An invoice;2", "Subtotal;3,5", "An invoice;4", "An invoice;5"]
    content = "\n".join(["what;cost", *lines, "Subtotal;9", "Grand total;12,5"])
    done = batch(content, *ASK, "--rows", chosen, "--json", out="out.tsv")
    assert "".join("x" if row[2] else "-" for row in table(reckon, "out.tsv", "\t")[1:]) == answered
    assert (done.code, done["totals"]) == (0, answered.count("-"))


def test_the_row_comes_last_with_all_its_columns_unless_some_are_named(batch):
    content = "Tickets;;\n;;\nid;subject;body\n1;Hello;An invoice\n;;\n"
    assert batch(content, *ASK).code == 0
    assert batch(content, *ASK, "--input-column", "body").code == 0
    assert batch(content, *ASK, "--input-column", "subject", "--input-column", "body").code == 0
    assert [r.prompt.partition("Text: ")[2].strip() for r in batch.server.requests] == [
        "id: 1\nsubject: Hello\nbody: An invoice",
        "An invoice",
        "subject: Hello\nbody: An invoice",
    ]
    assert "What is it about?" in batch.server.requests[0].prompt
    assert batch(content, *ASK, "--input-column", "body", "-s", "cot").code == 0
    assert batch.server.requests[-1].prompt.strip().endswith("about?\ndocument: An invoice")


def test_written_text_stays_text_and_a_taken_name_gets_a_prefix(batch, reckon):
    content = "question,Status,answer,reckon_answer\nq,open,a,b\n"
    assert batch(content, "-s", "cot", out="o.tsv", script="Answer: =SUM(A1;B1)").code == 0
    header, row = table(reckon, "o.tsv", "\t")
    assert header[4:] == ["reckon_reckon_answer", "agreement", "reckon_status", "error"]
    assert row[4:] == ["'=SUM(A1;B1)", "", "unverified", ""]
    printed = batch(content, "-s", "cot", out="-")
    assert printed["reckon_reckon_answer"] == "=SUM(A1;B1)" and "No vote was taken" in printed.err


def test_json_rows_keep_their_types_and_a_bad_one_stops_nothing(batch, reckon):
    rows = [{"text": "invoice", "n": 10**30, "tags": [{"a": 0.1}]}, {"else": 1}, {}, {"text": "\0"}]
    content = "".join(json.dumps(row) + "\n" for row in rows)
    words = [*ASK, "--input-column", "text"]
    assert batch(content, *words, name="in.jsonl", out="out.jsonl").code == 1
    written = reckon.rows("out.jsonl")
    assert [{k: v for k, v in row.items() if k not in ADDED} for row in written] == rows
    assert [row["status"] for row in written] == ["unverified", "error", "error", "error"]
    assert "there is no column 'text'" in written[1]["error"]
    batch(json.dumps(rows[:2], indent=1), *words, name="in.json")
    assert [row[:4] for row in table(reckon)] == [
        ["text", "n", "tags", "else"],
        ["invoice", str(10**30), '[{"a":0.1}]', ""],
        ["", "", "", "1"],
    ]


def test_a_workbook_is_read_from_the_sheet_with_the_column(batch, reckon):
    rows = [
        ["Tickets"],
        [],
        ["id", "text", "day", "paid"],
        [1, "=invoice", datetime.date(2024, 3, 1)],
    ]
    content = workbook({"Notes": [["by"], ["Ann"]], "Data": [*rows, [], [2.5, "x", None, True]]})
    words = [*ASK, "--input-column", "text"]
    assert batch(content, *words, name="in.xlsx").code == 0
    assert [row[:5] for row in table(reckon)[1:]] == [
        ["1", "'=invoice", "2024-03-01", "", "billing"],
        ["2.5", "x", "", "true", "bug"],
    ]
    assert batch(content, *ASK, "--sheet", "notes", name="in.xlsx", out="-")["by"] == "Ann"
    assert "unknown sheet 'Dat'" in batch(content, *ASK, "--sheet", "Dat", name="in.xlsx").err


def test_a_workbook_that_expands_too_far_is_refused(batch):
    claimed = bytearray(workbook({"S": [["text"], ["x"]]}))
    for header, offset in (b"PK\1\2", 24), (b"PK\3\4", 22):
        struct.pack_into("<I", claimed, claimed.index(header) + offset, 600 << 20)
    repeated = workbook({"S": [["x" * 32000] * 20] * 900})
    for content in bytes(claimed), repeated:
        done = batch(content, *ASK, name="in.xlsx")
        assert done.code == 2 and "expands past the limit of 512 MiB" in done.err


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ('a,b\n1,2\n"3,4\n', ASK, "in.csv:3: a quoted cell"),
        ("a,b\n1,2\n", [], "there is no column 'question'"),
        ("a\n1\n", [*ASK, "-o", "out.xlsx"], "end its name in .csv, .tsv or .jsonl"),
        ("a\n1\n", ["--choices", "a,A"], "cannot be told apart"),
        ("a\n1\n", [*ASK, "--schema", "s.json"], "not both"),
        ("a\n1\n", [*ASK, "-s", "classify:evaluate=logprob"], "needs an in-process model"),
    ],
)
def test_a_mistake_is_found_before_any_call(batch, reckon, content, words, message):
    done = batch(content, *words)
    assert done.code == 2 and message in done.err
    assert not batch.server.requests and not (reckon.home / "out.csv").exists()


def test_it_never_writes_over_its_input(batch, reckon):
    path = reckon.write("in.csv", numbered(1))
    os.link(path, reckon.home / "link.csv")
    assert batch(numbered(1), *ASK, out="link.csv").code == 2
    words = ["batch", "ask", *ASK, *batch.server.flags]
    with open(path) as source:
        assert (
            reckon.start(*words, "-o", "in.csv", stdin=source, stdout=None, stderr=None).wait() == 2
        )
    assert path.read_text() == numbered(1)
    assert reckon(*words, "-o", "-", stdin="name,text\nAnn,an invoice\n")["answer"] == "billing"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_rows_are_written_in_order_as_they_finish_and_the_same_command_goes_on(reckon, serve, stop):
    released = threading.Event()

    def script(request):
        if "ticket 5\n" in request.prompt + "\n":
            released.wait()
        return "bug"

    server = serve(script)
    words = [
        "batch",
        "ask",
        reckon.write("in.csv", numbered(12)),
        "-o",
        "out.csv",
        *ASK,
        *server.flags,
    ]
    with reckon.start(*words, "--parallel", 3) as process:
        wait_until(lambda: len(server.requests) == 12 and len(table(reckon)) == 6)
        assert "another command is writing" in reckon(*words).err
        process.send_signal(stop)
        assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    assert [row[0] for row in table(reckon)[1:]] == [f"ticket {i}" for i in range(5)]
    released.set()
    assert reckon(*words).code == 0 and len(server.requests) == 13
    assert [row[:2] for row in table(reckon)[1:]] == [[f"ticket {i}", "bug"] for i in range(12)]
    assert reckon(*words, "--rows", "1-2").code == 0 and len(table(reckon)) == 3


def test_a_spent_budget_marks_the_rows_that_are_left(batch, reckon):
    words = [*ASK, "--budget", "calls=2", "--parallel", "1", "--json"]
    first = batch(numbered(4), *words)
    assert (first.code, first["stop"], first["answered"], first["errors"]) == (1, "budget", 2, 2)
    assert [row[3] for row in table(reckon)[1:]] == ["unverified"] * 2 + ["error"] * 2
    assert batch(numbered(4), *words)["answered"] == 4


def test_a_refused_row_is_its_own_failure_and_a_broken_service_keeps_the_file(batch, reckon, serve):
    def script(request):
        return {"1": error(400, "content filtered"), "2": "No idea."}.get(
            request.prompt.strip()[-1], "bug"
        )

    assert batch(numbered(4), *ASK, script=script).code == 1
    before = table(reckon)
    assert [row[3] for row in before[1:]] == ["unverified", "error", "error", "unverified"]
    batch.server = serve(lambda request: error(401, "bad key"))
    assert batch(numbered(4), *ASK).code == 3 and table(reckon) == before


def test_only_doubtful_rows_are_escalated(batch, reckon, serve):
    large = serve("other")
    second = ["--escalate", "large", "--escalate-base-url", large.url]
    done = batch("text\ninvoice\nunsure\n", *ASK, *second)
    assert [row[1:3] + row[5:] for row in table(reckon)[1:]] == [
        ["billing", "1.0", "false"],
        ["other", "1.0", "true"],
    ]
    assert len(large.requests) == 1 and "1 row went to the second model" in done.out
    batch("text\ninvoice\nunsure\n", *ASK, *second, "--min-agreement", "0.6")
    assert table(reckon)[2][1] == "bug"


def test_a_schema_gives_a_column_and_a_vote_to_each_property(batch, reckon):
    properties = {
        "kind": {"enum": ["a", "b"]},
        "town": {"type": "string"},
        "summary": {"type": "string"},
    }
    schema = reckon.write("s.json", {"type": "object", "properties": properties})
    samples = [("a", "Rome"), ("a", "Bern"), ("a", "Graz"), ("b", "Oslo"), ("b", "Oslo")]
    replies = [
        json.dumps({"kind": k, "town": t, "summary": f"s{i}"}) for i, (k, t) in enumerate(samples)
    ]
    batch(numbered(1), *ASK[:2], "--schema", schema, "-s", "cot-sc", script=lambda request: replies)
    assert table(reckon) == [
        [
            "text",
            *(f"{name}{end}" for name in properties for end in ("", "_agreement")),
            *ADDED[1:],
        ],
        ["ticket 0", "a", "0.6", "Oslo", "0.4", "s0", "", "0.4", "unverified", ""],
    ]


def test_a_dry_run_counts_the_calls(batch, reckon):
    done = batch(numbered(3), *ASK, "--dry-run")
    assert re.search(r"rows: 3\n.*\nmost calls of classify\S*: 3", done.out)
    assert not (reckon.home / "out.csv").exists()
