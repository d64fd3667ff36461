"""Data sets as they are published."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest
from support.tasks import check

METALS = ["wood", "glass", "iron", "tin"]
LETTERED = "A. wood\nB. glass\nC. iron\nD. tin"
ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "6 times 7?"}]
ANSWERED = [*ASKED, {"role": "assistant", "content": "It is 42."}]


@pytest.fixture
def run(reckon, serve):
    """Gives the grades and the prompts, or the refusal."""

    def evaluate(rows, reply, *words, name="d.jsonl", **keys):
        server = serve(reply)
        task = {"description": "d", "prompts": {"answer": "{{input}}"}} | keys
        content = "\n".join(map(json.dumps, rows)) if isinstance(rows, list) else rows
        files = reckon.write("t.yaml", task), reckon.write(name, content)
        flags = "-s", "io", "--no-store", "--out", "o.jsonl", "--parallel", 1
        result = reckon.eval(server, *files, *flags, *words)
        if result.code:
            assert (result.code, server.requests) == (2, [])
            return result.err
        return [row["correct"] for row in reckon.rows("o.jsonl")], server.prompts

    return evaluate


@pytest.fixture
def choose(run):
    def evaluate(reply, *rows):
        rows = [{"q": "Which?", "options": options, "label": label} for options, label in rows]
        return run(rows, reply, answer="choice", input=["q", "options"])

    return evaluate


@pytest.mark.parametrize(
    ("options", "label"),
    [
        *((METALS, label) for label in ["C", "c", "(C)", 2, "2", "iron", "Iron.", [0, 0, 1, 0]]),
        (str(METALS), 2),
        ([f"{letter}) {text}" for letter, text in zip("ABCD", METALS, strict=True)], "C"),
        (dict(zip("abcd", METALS, strict=True)), "c"),
        (dict(zip("0123", METALS, strict=True)), 2),
        ({"text": METALS, "label": ["1", "2", "3", "4"]}, "3"),
        ([{"label": key, "text": text} for key, text in zip("wxyz", METALS, strict=True)], "y"),
        ({text: int(text == "iron") for text in METALS}, "iron"),
    ],
    ids=str,
)
def test_options_are_lettered_and_any_kind_of_label_names_one(choose, options, label):
    shown = [f"q: Which?\noptions:\n{LETTERED}"]
    assert choose("Answer: C", (options, label)) == ([True], shown)
    assert choose("Answer: iron", (options, label)) == ([True], shown)
    assert choose("Answer: B", (options, label)) == ([False], shown)


@pytest.mark.parametrize("label", ["A, C", "AC", "C and A"])
def test_several_letters_are_right_only_together(choose, label):
    replies = ["Answer: C, A", "Answer: A", "Answer: A, C, D"]
    assert [choose(reply, (METALS, label))[0] for reply in replies] == [[True], [False], [False]]


def test_a_number_among_numbers_is_told_by_its_type_or_its_column(choose):
    numbers = ["1", "2", "3", "4"]
    assert choose("Answer: C", (numbers, 2))[0] == [True]
    assert choose("Answer: C", (numbers, "2"), (METALS, "2"))[0] == [True, True]
    assert choose("Answer: B", (numbers, "2"), (["7", "9"], "9"))[0] == [True, True]
    assert "d.jsonl:1: the label '2' could be the text of option B" in choose("", (numbers, "2"))
    assert "an index from 0" in choose("", (METALS, 4))


def test_dotted_paths_reach_nested_columns(run):
    rows = [{"item": {"Turns": ["first", "last"], "gold": [{"text": "Oslo"}, {"text": "Bern"}]}}]
    paths = ["--input-column", "item.turns.-1", "--label-column", "item.gold.text"]
    assert run(rows, "Bern", *paths) == ([True], ["last"])
    assert "must not see" in run(rows, "", "--input-column", "item", *paths[2:])
    assert "no column 'item.gold.word'" in run(rows, "", *paths[:3], "item.gold.word")
    assert "COLUMN.MEMBER" in run(rows, "", *paths[:3], "item.gold")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"messages": ANSWERED}, []),
        (ANSWERED, []),
        (
            {"prompt": ASKED, "completion": ANSWERED[2:]},
            ["--input-column=prompt", "--label-column=completion"],
        ),
        ({"input": ANSWERED, "label": 42}, []),
        ({"conversations": [{"from": m["role"], "value": m["content"]} for m in ANSWERED]}, []),
        (
            {
                "input": [
                    m | {"content": [{"type": "text", "text": m["content"]}]} for m in ANSWERED
                ]
            },
            [],
        ),
    ],
)
def test_a_chat_gives_its_question_and_never_its_answer(run, row, words):
    assert run([row], "42", *words, answer="math") == ([True], ["Be brief.\n\n6 times 7?"])


def test_a_check_gets_the_typed_fields_and_no_other_column(run, reckon):
    row = '{"n": 12345678901234567890123, "xs": [1, 0.1], "s": "[2]", "label": "x", "other": NaN}'
    saving = check("json.dump([input, fields], open('seen.json', 'w'))")
    assert run(row, "x", input=["n", "xs", "s"], label="label", check=saving)[0] == [True]
    assert json.loads((reckon.home / "seen.json").read_text()) == [
        {"n": "12345678901234567890123", "xs": "[1,0.1]", "s": "[2]"},
        {"n": 12345678901234567890123, "xs": [1, 0.1], "s": "[2]"},
    ]


def test_numbers_that_python_writes_do_not_stop_the_file(run):
    rows = [{"input": "NaN, 1", "label": 2**70, "a": n} for n in (1, float("-inf"), 2**63)]
    assert run(rows, str(2**70), answer="number")[0] == [True] * 3
    assert "d.jsonl:2: this row is not valid JSON" in run(
        '{"input": "q", "a": NaN}\n{"a": nan}', ""
    )


def test_a_list_of_numbers_gives_several_answers_and_its_text_is_an_interval(run):
    rows = [{"input": "q", "label": label} for label in ([1, 3], "[1, 3]")]
    assert run(rows, "3", answer="math")[0] == [True, False]


@pytest.mark.parametrize("name", ["d.csv.gz", "d.GZ", "d"])
def test_gzip_is_unpacked(run, name):
    packed = gzip.compress(b"input;label\nq;2,5\n")
    assert run(packed, "2.5", name=name, answer="number") == ([True], ["q"])
    assert "damaged or cut short" in run(packed[:-12], "", name=name)


def archive(member):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        file.writestr(member, "x")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "command"),
    [
        (archive("rows.csv"), "zip", "unzip"),
        (b"PAR1\x15\x04\x00", "Parquet", "read_parquet"),
        (lzma.compress(b"q"), "xz", "unxz"),
        (bz2.compress(b"q"), "bzip2", "bunzip2"),
        (b"%PDF-1.4\n", "PDF", "pdftotext"),
    ],
    ids=range(5),
)
def test_another_format_is_named_with_a_command_to_convert_it(run, reckon, content, name, command):
    as_data = run(content, "", name="file")
    as_input = reckon("solve", "ask", "--field", "question=@file", "--dry-run").err
    assert all(name in message and command in message for message in (as_data, as_input))


def test_a_workbook_is_data_and_not_a_text_input(run, reckon):
    assert "the workbook is damaged" in run(archive("xl/workbook.xml"), "", name="file")
    as_input = reckon("solve", "ask", "--field", "question=@file", "--dry-run").err
    assert "Excel" in as_input and "read_excel" in as_input
