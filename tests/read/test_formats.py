"""PDF, Word and HTML files as input."""

import os
import shutil
import struct

import pytest
from support.documents import reader
from support.formats import SCAN, docx, line, lines, locked_pdf, paragraph, pdf, rows, run


@pytest.fixture
def text_of(reckon, serve):
    """The text that the model is shown for a file."""

    def read(name, content):
        reckon.write(name, content)
        task = {"description": "Read.", "prompts": {"answer": "<<<{{input}}>>>"}}
        server = serve("Answer: 1")
        words = ["--field", f"input=@{name}", "-s", "io", *server.flags]
        result = reckon("solve", reckon.write("show.yaml", task), *words)
        assert result.code == 0 and "could not be read" not in result.err, result.err
        return server.requests[0].prompt.split("<<<")[1].split(">>>")[0]

    return read


def solve(reckon, serve, path, *words, graph="total", **options):
    field = ["--field", f"document=@{path}", "-s", f"got:graph={graph}"]
    return reckon("solve", "ask", "q", *field, *serve(reader).flags, *words, **options)


def fact(name, value):
    return line(72, 300, f"Fact {name} is {value}.")


FULL = "The keeper of the lighthouse wrote down every ship that came into the harbour in that"


def test_a_pdf_keeps_its_headings_paragraphs_lists_and_footnotes(text_of):
    def page(number, content):
        footer = line(72, 760, "Acme, capital 5000") + line(500, 760, f"Page {number} of 3")
        return line(72, 40, "Confidential") + content + footer

    first = (
        line(72, 100, "Harbour dues", 18)
        + lines(72, 130, FULL + " win-", "ter. The self-made men paid 40")
        + line(211.1, 138, "1", 7)
        + lines(72, 170, "• rope", "• tar", "# not a heading")
        + lines(72, 640, FULL + " self-")
        + line(72, 690, "1 In silver.", 8)
    )
    second = line(72, 100, "made year.") + line(72, 700, "Total 40")
    text = text_of(
        "a.pdf", pdf(page(1, first), page(2, second), page(3, line(72, 700, "Total 40")))
    )
    assert text.split("\n\n") == [
        "Confidential",
        "Acme, capital 5000",
        "# Harbour dues",
        FULL + " winter. The self-made men paid 40^1",
        "• rope\n• tar\n\\# not a heading",
        FULL + " self-made year.",
        "1 In silver.",
        "Total 40",
        "Total 40",
    ]


@pytest.mark.parametrize(
    "feet", [["Seats 40", "Seats 40", "Seats 55"], ["Due 40"] * 3, ["Total: EUR 9.50"] * 3]
)
def test_totals_in_the_margin_are_no_footer(text_of, feet):
    pages = [line(72, 40, f"Invoice {1001 + i}") + line(72, 760, feet[i]) for i in range(3)]
    text = " ".join(text_of("a.pdf", pdf(*pages)).split())
    assert text == " ".join(f"Invoice {1001 + i} {feet[i]}" for i in range(3))


@pytest.mark.parametrize(
    ("end", "gap", "start"),
    [
        ("~/", "", ".bashrc"),
        ("/usr/", "", "share/doc"),
        ("www.a.org/", "", "b.html"),
        ("/tmp/", " ", "and so on"),
        ("and/", " ", ".bashrc"),
    ],
)
def test_a_path_that_is_broken_over_two_lines_is_joined(text_of, end, gap, start):
    text = text_of("a.pdf", pdf(lines(72, 130, f"{FULL} {end}", start)))
    assert text.strip() == f"{FULL} {end}{gap}{start}"


def test_two_columns_are_read_one_after_the_other(text_of):
    left = [f"and the left column goes on with its line {i}" for i in range(6)]
    right = [f"and the right column goes on with its line {i}" for i in range(6)]
    interleaved = rows(200, *zip(left, right, strict=True), columns=(72, 270))
    title = line(150, 150, "A title that stands over both columns", 18)
    assert text_of("a.pdf", pdf(title + interleaved)).split("\n\n") == [
        "# A title that stands over both columns",
        " ".join(left + right),
    ]


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 792 0 cm "], ids=["upright", "sideways"])
def test_a_table_keeps_its_rows_and_its_header_over_pages(text_of, turn):
    header = ["Who", "What", "Paid"]
    first = rows(300, header, ["Ann", "Rope for the ships in the", "40"], ["", "north harbour"])
    first += rows(336, ["Bo", "Tar", "7"], ["Bo", "Tar", "7"])
    pages = [first, rows(300, header, ["Cy", "Nails", "1,250"]), rows(300, ["Di", "Oars", "2"])]
    assert text_of("a.pdf", pdf(*(turn + page for page in pages))).splitlines() == [
        "| Who | What | Paid |",
        "|---|---|---|",
        "| Ann | Rope for the ships in the north harbour | 40 |",
        "| Bo | Tar | 7 |",
        "| Bo | Tar | 7 |",
        "| Cy | Nails | 1,250 |",
        "| Di | Oars | 2 |",
    ]


def test_sources_name_their_pages(reckon, serve):
    reckon.write("notes/a.pdf", pdf(fact("a", 1), "", fact("b", 2)))
    reckon.write("notes/b.docx", docx(paragraph("Fact c is 4.")))
    reckon.write("notes/c.HTML", "<p>Fact <b>d</b> is&#32;8.")
    result = solve(reckon, serve, "notes", "--json")
    assert (result.code, result["answer"], result["missing_parts"]) == (0, "15", [])
    assert [source.get("page") for source in result["sources"]] == [1, 3, None, None]
    shown = "notes/a.pdf, page 3: Fact b is 2."
    assert shown in solve(reckon, serve, "notes").err and shown in reckon("show").out


def test_a_pipe_may_hold_a_pdf_and_gives_html_as_it_is(reckon, serve):
    result = solve(reckon, serve, "-", "--json", stdin=pdf("", fact("a", 1)))
    assert [source["page"] for source in result["sources"]] == [2]
    assert solve(reckon, serve, "-", "--json", stdin="<!-- Fact a is 3. -->")["answer"] == "3"


COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def with_stated_size(archive, size):
    content = bytearray(archive)
    for at in 22, archive.index(b"PK\1\2") + 24:  # in the file's header, and in the directory
        struct.pack_into("<I", content, at, size)
    return bytes(content)


REFUSED = {
    "scan.pdf": (pdf(SCAN, SCAN + line(72, 770, "Scanned by Acme")), "is a scanned PDF"),
    "locked.pdf": (locked_pdf(), "locked with a password"),
    "cut.pdf": (pdf(fact("a", 1))[:200], "is a damaged PDF"),
    "blank.pdf": (pdf(""), "blank"),
    "old.doc": (COMPOUND_FILE, "an old Word file"),
    "locked.docx": (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "with a password"),
    "cut.docx": (docx(paragraph("Fact a is 1."))[:-40], "damaged or cut short"),
    "huge.docx": (with_stated_size(docx(paragraph("a")), 1 << 30), "past the limit of 512 MiB"),
    "app.html": (b"<script>write('Fact a is 1.')</script>", "no text"),
    "wide.html": (
        b"<table><tr>" + b"<td colspan=100>a" * 600 + b"<tr><td>b" * 600,
        "past the limit of 16 MiB",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_document_that_gives_no_text_says_why(reckon, serve, name):
    content, reason = REFUSED[name]
    reckon.write(f"notes/{name}", content)
    alone = solve(reckon, serve, f"notes/{name}")
    assert alone.code == 2 and f"notes/{name} " in alone.err and reason in alone.err
    reckon.write("notes/a.txt", "Fact z is 5.")
    beside = solve(reckon, serve, "notes", "--json")
    assert beside["answer"] is None and reason in beside["missing_parts"][0]["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (SCAN, "on pages 2-3, which may be scanned"),
        (SCAN + line(300, 770, "ACME-000123"), "on pages 2-3"),
        ("100 100 200 9 re f", "on pages 2-3"),
        ("BT /Lost 10 Tf 72 500 Td (Fact b is 2.) Tj ET", "some of its text may be lost"),
    ],
    ids=["scan", "stamped scan", "outlines", "lost font"],
)
def test_pages_that_are_not_read_leave_no_total_and_no_list(reckon, serve, page, reason):
    reckon.write("a.pdf", pdf(fact("a", 1), page, page))
    total, listed, found = (
        solve(reckon, serve, "a.pdf", "--json", graph=graph) for graph in ("total", "list", "find")
    )
    assert total["answer"] is None and reason in total["missing_parts"][0]["reason"]
    assert listed["status"] == "unsolved"
    assert found["answer"] == "1" and any(reason in warning for warning in found["warnings"])


def test_a_field_of_every_row_must_be_read_in_full(reckon, serve):
    reckon.write("a.pdf", pdf(fact("a", 1), SCAN))
    data = reckon.write("rows.jsonl", '{"question": "q", "answer": "1"}\n')
    result = reckon.eval(serve(reader), "ask", data, "--field", "document=@a.pdf")
    assert result.code == 2 and "may be scanned" in result.err


def with_pdftotext(reckon, script):
    reckon.write("bin/pdftotext", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{reckon.home / 'bin'}:{os.environ['PATH']}"}


def test_pdftotext_may_be_missing_or_print_without_end(reckon, serve):
    reckon.write("a.pdf", pdf(fact("a", 1)))
    missing = solve(reckon, serve, "a.pdf", env={"PATH": str(reckon.home)})
    assert missing.code == 2 and "poppler-utils" in missing.err
    endless = solve(reckon, serve, "a.pdf", env=with_pdftotext(reckon, "exec cat /dev/zero"))
    assert endless.code == 2 and "past the limit of 16 MiB" in endless.err


def test_a_pdf_is_converted_once_until_it_changes(reckon, serve):
    log, cache = reckon.home / "conversions", reckon.home / ".cache/reckon/documents"
    counting = with_pdftotext(reckon, f'echo >>{log}; exec {shutil.which("pdftotext")} "$@"')

    def ask(*words):
        result = solve(reckon, serve, "notes", "--json", *words, env=counting)
        return result["answer"], result["sources"][0]["page"], len(log.read_text())

    path = reckon.write("notes/a.pdf", pdf("", fact("a", 1)))
    assert ask("--no-store") == ("1", 2, 1) and not cache.exists()
    assert [ask(), ask(), ask("--no-store")] == [("1", 2, 2), ("1", 2, 2), ("1", 2, 3)]
    (entry,) = cache.iterdir()
    assert (cache.stat().st_mode | entry.stat().st_mode) & 0o077 == 0
    entry.write_bytes(entry.read_bytes()[:9])
    assert ask() == ("1", 2, 4)

    stale = cache / "stale"
    with stale.open("wb") as file:
        file.truncate(256 << 20)
    os.utime(stale, (0, 0))
    before = path.stat()
    path.write_bytes(pdf("", fact("a", 2)))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask() == ("2", 2, 5) and entry.exists() and not stale.exists()


def test_a_pdf_that_holds_a_secret_is_not_cached(reckon, serve):
    secret = "sk-live-4f9a8b7c6d5e4f3a2b1c"
    reckon.write("notes/.env", f"API_TOKEN={secret}\n")
    reckon.write("notes/a.pdf", pdf(fact("a", secret)))
    result = solve(reckon, serve, "notes", "--json", graph="list")
    assert result["sources"] and secret not in result.out
    assert not (reckon.home / ".cache/reckon/documents").exists()


def test_a_word_document_is_read_with_its_changes_accepted(text_of):
    def numbered(words, depth, more=""):
        place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        return paragraph(words, place + more)

    def row(*cells, properties=""):
        inner = "".join(f"<w:tc>{c if '<' in c else paragraph(c)}</w:tc>" for c in cells)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{inner}</w:tr>"

    def merged(words, how=""):
        return f"<w:tcPr><w:vMerge {how}/></w:tcPr>" + paragraph(words)

    def level(depth, style, label):
        keys = {"start": 4 - 3 * depth, "numFmt": style, "lvlText": label}
        inner = "".join(f'<w:{key} w:val="{value}"/>' for key, value in keys.items())
        return f'<w:lvl w:ilvl="{depth}">{inner}</w:lvl>'

    changed = run("Ann paid ") + f"<w:del>{run('30')}</w:del><w:ins>{run('40')}</w:ins>"
    changed += '<w:r><w:footnoteReference w:id="2"/></w:r>' + run(" draft", "<w:vanish/>")
    changed += run(" for 9 m") + run("2", '<w:vertAlign w:val="superscript"/>')
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    table = row("Region", "City", properties="<w:tblHeader/>")
    table += row(merged("North", 'w:val="restart"'), "Lille") + row(merged(""), "Arras")
    table += row("South", "Nice", properties="<w:del/>")
    body = [
        paragraph("Miete", '<w:pStyle w:val="Eigene"/>'),
        paragraph(changed),
        numbered("Rent", 0),
        numbered(f"<w:del>{run('Gone')}</w:del>", 1, "<w:rPr><w:del/></w:rPr>"),
        numbered("Monthly", 1),
        f"<w:tbl>{table}</w:tbl>",
        paragraph(f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>"),
    ]
    content = docx(
        "".join(body),
        styles='<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="Eigene"><w:basedOn w:val="berschrift2"/></w:style>',
        numbering='<w:abstractNum w:abstractNumId="0">'
        f"{level(0, 'decimal', '%1.')}{level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>"
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        footnotes=f'<w:footnote w:id="2">{paragraph("In cash.")}</w:footnote>',
        header1=paragraph("Confidential"),
    )
    assert text_of("a.docx", content).split("\n\n") == [
        "## Miete",
        "Ann paid 40[^1] for 9 m^2",
        "[^1]: In cash.",
        "4. Rent\n  4(a) Monthly",
        "| Region | City |\n|---|---|\n| North | Lille |\n| North | Arras |",
        "In a box.",
    ]


def test_a_large_picture_in_a_word_document_may_be_a_scan(reckon, serve):
    picture = '<wp:inline><wp:extent cx="5900000" cy="8200000"/><pic:pic/></wp:inline>'
    reckon.write("a.docx", docx(paragraph("Fact a is 1.") + paragraph(f"<w:r>{picture}</w:r>")))
    result = solve(reckon, serve, "a.docx", "--json")
    assert result["answer"] is None and "scanned" in result["missing_parts"][0]["reason"]


def test_a_web_page_gives_what_a_reader_sees_and_fetches_nothing(text_of, serve):
    other = serve("unused")
    page = f"""<!DOCTYPE html SYSTEM "{other.url}/a.dtd"><meta charset=iso-8859-1>
        <title>Dues</title><style>p {{}}</style><link rel=stylesheet href="{other.url}/a.css">
        <script>if (a < b) write("</div>Gone")</script><nav><a href=/>Home</a></nav>
        <h2>Café <br>prices</h2><p>Tea is <del>3</del> 4 €<sup>1</sup> &amp; 1 < 2.<!-- no -->
        <p hidden>Gone<p style="display: none">Gone<p><img src="{other.url}/a.png" alt="A cup">
        <ol start=3><li><p>One<ul><li>Inner</ul><li>Two</ol><pre># a\n  b</pre>
        <table><tr><th rowspan=2>Who<th colspan=2>2023<tr><th>Q1<th>Q2
        <tr><td rowspan=2>Ann<td rowspan=2>5<td>a|b<tr><td>7</table>
        <table><tr><td><h3>Left</h3>Text<td>Right</table></html><![if !vml]>After<![endif]>"""
    assert text_of("a.html", page.encode("cp1252")).split("\n\n") == [
        "# Dues",
        "## Café prices",
        "Tea is 4 €^1 & 1 < 2.",
        "A cup",
        "3. One",
        "  - Inner\n4. Two",
        "```\n# a\n  b\n```",
        "| Who | 2023 Q1 | 2023 Q2 |\n|---|---|---|\n| Ann | 5 | a¦b |\n| Ann |  | 7 |",
        "### Left",
        "Text",
        "Right",
        "After",
    ]
    assert other.requests == []


def test_a_web_page_may_be_nested_deeply(text_of):
    assert text_of("a.html", "<div><table><tr><td>" * 500 + "Deep") == "Deep"


def test_every_part_of_a_long_table_has_its_heading_and_its_header(reckon, serve):
    body = "".join(f"<tr><td>Row {i}<td>{i}" for i in range(300))
    reckon.write("a.html", f"<h1>Dues</h1><table><tr><td>Who<td>Paid{body}</table>")
    server = serve("Answer: none")
    words = ["--field", "document=@a.html", "-s", "got:graph=total,size=500", *server.flags]
    reckon("solve", "ask", "q", *words)
    assert len(server.requests) > 3
    assert all("# Dues" in r.prompt and "| Who | Paid |" in r.prompt for r in server.requests)
