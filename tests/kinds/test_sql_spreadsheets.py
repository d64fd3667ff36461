"""The `sql` task on CSV files, workbooks and folders of them."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess
import zipfile

import pytest


def as_csv(columns, separator=","):
    text = io.StringIO()
    height = max(map(len, columns.values()))
    padded = [[*cells, *[""] * (height - len(cells))] for cells in columns.values()]
    csv.writer(text, delimiter=separator).writerows([columns, *zip(*padded, strict=True)])
    return text.getvalue()


def workbook(**sheets):
    """A cell is a text, a number, or a date's serial number in a tuple."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return (
            f'<c s="1"><v>{value[0]}</v></c>' if type(value) is tuple else f"<c><v>{value}</v></c>"
        )

    def links(*pairs):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        listed = (
            f'<Relationship Id="r{i}" Type="{kinds}/{kind}" Target="{target}"/>'
            for i, (kind, target) in enumerate(pairs)
        )
        return f"<Relationships>{''.join(listed)}</Relationships>"

    names = "".join(f'<sheet name="{name}" r:id="r{i}"/>' for i, name in enumerate(sheets))
    styles = '<xf numFmtId="0"/><xf numFmtId="14"/>'
    parts = {
        "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns:r="r"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links(
            *(("worksheet", f"{name}.xml") for name in sheets), ("styles", "styles.xml")
        ),
        "xl/styles.xml": f"<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>",
    }
    for name, rows in sheets.items():
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{name}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def ask(reckon, serve):
    server = serve(lambda request: f"```sql\n{request.prompt.split('Question: ')[1]}\n```")

    def solve(query, content=None, *words, database="t.csv", **fields):
        if content is not None:
            reckon.write(database, content)
        given = json.dumps({"question": query, "database": database, **fields})
        return reckon.solve(server, "sql", given, "io", *words)

    solve.server = server
    return solve


def read(reckon, ask, cases):
    """Each case is a file of its own, so that none is evidence for another."""
    for i, (cells, _) in enumerate(cases):
        reckon.write(f"all/t{i}.csv", as_csv({"n": range(len(cells)), "x": cells}))
    each = (f"SELECT {i}, n, x FROM t{i}" for i in range(len(cases)))
    result = ask(" UNION ALL ".join(each), None, "--save-rows", "out.jsonl", database="all")
    assert result.code == 0, result.err
    rows = [list(row.values()) for row in reckon.rows("out.jsonl")]
    return [(cells, [row[2] for row in rows if row[0] == i]) for i, (cells, _) in enumerate(cases)]


def test_numbers_are_read_as_people_save_them(reckon, ask):
    cases = [
        (["$1,200.50", "($45.00)", "-$3", "$-4", " $ -   ", "$(5)"], [1200.5, -45, -3, -4, 0, -5]),
        (["1.234,56 €", "12,5 €", "1.250 €", "12,- €", "3-"], [1234.56, 12.5, 1250, 12, -3]),
        (["1 234,5", "1\u00a0000", "2\u202f000\u202f000", "−7"], [1234.5, 1000, 2000000, -7]),
        (["CHF 1'234.50", "CHF 7.–"], [1234.5, 7]),
        (["₹12,34,567", "₹5"], [1234567, 5]),
        (["USD 5", "$1.5M", "6 USD", "US$7"], [5, 1500000, 6, 7]),
        (["1,250", "950", "12,000"], [1250, 950, 12000]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1.250", "1.234.567"], [1250, 1234567]),
        (["1.125", "0.5", ".25", "1.5E+3", "+2"], [1.125, 0.5, 0.25, 1500, 2]),
        (["12.5%", "7 %", "(3%)"], [0.125, 0.07, -0.03]),
        (["12 kg", "1.5kg"], [12, 1.5]),
        (["5", "", "N/A", "NA", "-", "#N/A", "null"], [5, *[None] * 6]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ]
    assert read(reckon, ask, cases) == cases


def test_a_name_that_the_model_respells_to_avoid_quotes_is_mended(ask):
    content = "Item,Unit Price (€),Order #,Net %,Net $\npad,5,1,1,2\ndesk,9,2,3,4\n"

    def solve(query):
        return ask(query, content, database="de-out 2024.csv")

    mended = solve("SELECT t.item, UnitPrice FROM de_out_2024 t ORDER BY t.unit_price DESC")
    assert mended["rows"] == [["desk", 9], ["pad", 5]]
    assert mended["answer"].endswith('FROM "de-out 2024" t ORDER BY t."Unit Price (€)" DESC')
    for query, rows in {
        'SELECT "unit_price" FROM "DeOut2024" WHERE item = "unit_price"': [],
        """SELECT -"Order #" unit_price FROM deout2024 ORDER BY unit_price""": [[-2], [-1]],
        "WITH de_out_2024(unit_price) AS (SELECT 7) SELECT unit_price FROM de_out_2024": [[7]],
        "SELECT 'unit_price' FROM de_out_2024 LIMIT 1": [["unit_price"]],
        "SELECT Unit Price (€) - Order # FROM de-out 2024 ORDER BY Order # DESC": [[7], [4]],
    }.items():
        assert solve(query)["rows"] == rows, query
    assert solve("SELECT net FROM de_out_2024").code == 1  # which of the two is meant?


def test_codes_and_words_stay_text(reckon, ask):
    columns = [
        ["007", "120", "00501"],
        ["1", "2", "3A"],
        ["+4930123456", "+4940654321"],
        ["12345678901234567890", "1"],
        ["1E5", "2E3"],
        ["R12", "R13"],
        ["EUR-12", "EUR-13"],
        ["1.2.3", "1.2.10"],
        ["10-20", "20-30"],
        ["US", "NA", "None", "-"],
        ["31/02/2024", "30/02/2024"],
    ]
    cases = [(cells, cells) for cells in columns] + [(['="007"', " a ", "N/A"], ["007", "a", None])]
    assert read(reckon, ask, cases) == cases


def test_dates_become_iso_and_their_column_settles_the_order(reckon, ask):
    march = "2024-03-04"
    named = ["4 Mar 2024", "March 4th, 2024", "04-Mar-24", "4. März 2024", "Mon, 4 March 2024"]
    cases = [
        (["04/03/2024", "25/12/2023"], [march, "2023-12-25"]),
        (["3/4/24", "12/25/99", "n/a"], [march, "1999-12-25", None]),
        (["04.03.2024", "4.3.2024", "2024/3/4", "4 de marzo de 2024"], [march] * 4),
        (named, [march] * 5),
        (["Mar-24", "3/2024", "1.3.24"], ["2024-03-01"] * 3),
        (["3/4/2024 1:05 PM", "3/14/2024 12:00 AM"], [f"{march} 13:05:00", "2024-03-14 00:00:00"]),
        (["2024-03-04T08:30:00Z", "Feb 2024"], [f"{march} 08:30:00", "2024-02-01"]),
    ]
    assert read(reckon, ask, cases) == cases


def test_another_column_settles_what_one_cannot(ask):
    table = {"a": ["1.250"], "b": ["2,5"], "c": ["03/04/2024"], "d": ["04/25/2024"]}
    result = ask("SELECT a, c FROM t", as_csv(table, ";"))
    assert result["rows"] == [[1250, "2024-03-04"]] and not result["warnings"]


def test_an_answer_that_depends_on_a_guess_is_refused_and_no_other(ask):
    table = as_csv({"day": ["03/04/2024", "05/04/2024"], "size": ["1.250", "2.500"]}, ";")
    for words in [(), ("--replay",)]:
        refused = ask("SELECT count(*) FROM t WHERE day < '2024-04-01'", table, *words)
        assert (refused.code, refused.out) == (2, "")
        assert "column day of t has '03/04/2024' on line 2" in refused.err
    assert "decimal-comma or" in ask("SELECT sum(size) FROM t").err
    assert ask("SELECT * FROM t").code == 2
    assert ask("SELECT count(*) FROM t WHERE day LIKE '2024%' AND size > 0")["rows"] == [[2]]
    settled = ask("SELECT min(day), sum(size) FROM t", notation="month-first, decimal-comma")
    assert settled["rows"] == [["2024-03-04", 3750]]
    assert "unknown notation 'dmy'" in ask("SELECT 1", notation="dmy").err


@pytest.mark.parametrize(
    ("cells", "earliest"),
    [
        (["24/03/15", "24/03/16", "TBD"], "2024-03-15"),
        (["23-12-30 08:00", "24-01-02 09:30"], "2023-12-30 08:00:00"),
        (["24.03.15", "2024-03-16"], "2024-03-15"),
        (["24/3/5", "24/3/16", "24/4/20"], "2024-03-05"),
        (["23/11/01", "23/12/01", "24/01/01"], "2023-11-01"),
        (["99/12/25", "00/01/03", "01/02/14"], "1999-12-25"),
    ],
)
def test_dates_that_seem_to_start_with_the_year_are_a_guess(ask, cells, earliest):
    table = as_csv({"n": range(len(cells)), "day": cells, "due": ["24/05/20"]})
    for column in "day", "due":
        refused = ask(f"SELECT min({column}) FROM t", table)
        assert (refused.code, refused.out) == (2, "") and "notation=year-first" in refused.err
    assert ask("SELECT count(due) FROM t")["rows"] == [[1]]
    settled = ask("SELECT min(day), min(due) FROM t", notation="year-first")
    assert settled["rows"] == [[earliest, "2024-05-20"]]
    assert ask("SELECT min(due) FROM t", notation="day-first")["rows"] == [["2020-05-24"]]


def test_ordinary_dates_keep_their_year_last(reckon, ask):
    cases = [
        (["15/03/24", "16/03/24"], ["2024-03-15", "2024-03-16"]),
        (["03/15/24", "03/04/12"], ["2024-03-15", "2012-03-04"]),
        (["14/07/85", "14/02/03"], ["1985-07-14", "2003-02-14"]),
        (["03-11-04", "27-02-15", "19-06-09"], ["2004-11-03", "2015-02-27", "2009-06-19"]),
        (["31/12/21", "31/12/22", "31/12/23"], ["2021-12-31", "2022-12-31", "2023-12-31"]),
        (["01.01.15", "01.07.24"], ["2015-01-01", "2024-07-01"]),
        (["15/03/30", "20/06/31"], ["2030-03-15", "2031-06-20"]),
        (["25/12/23"], ["2023-12-25"]),
        (["40-11-18"] * 3, ["40-11-18"] * 3),
    ]
    assert read(reckon, ask, cases) == cases


def test_cells_that_fit_no_type_give_no_wrong_number(ask):
    table = {
        "cost": ["1,200", "about 5", "30", "4"],
        "fee": ["1,200", "TBD", "30", "6"],
        "paid": ["$5", "€7", "$1", "$2"],
        "time": ["1:30", "2:15", "10:45", "1:00"],
        "done": ["yes", "no", "yes", "yes"],
        "zip": ["02134", "10001", "00501", "02134"],
    }
    assert ask("SELECT count(*) FROM t WHERE cost = '30'", as_csv(table))["rows"] == [[1]]
    for query, reason in [
        ("SELECT sum(CAST(replace(t.cost, ',', '') AS REAL)) FROM t", "'about 5' on line 3"),
        ("SELECT zip FROM t ORDER BY cost DESC LIMIT 1", "'about 5' on line 3"),
        ("SELECT sum(v) FROM (SELECT trim(cost) AS v FROM t)", "'about 5'"),
        ("SELECT zip, cost FROM t ORDER BY 2", "'about 5'"),
        ("SELECT max(time) FROM t", "'1:30' on line 2"),
        ("SELECT sum(paid) FROM t", "numbers in $ and numbers that are not"),
        ("SELECT avg(time) FROM t", "'1:30' on line 2"),
    ]:
        result = ask(query)
        assert result.code == 2 and reason in result.err, query
    result = ask("SELECT avg(fee), max(fee_note) FROM t")
    assert result["rows"] == [[412, "TBD"]] and "'TBD' on line 3" in result["warnings"][0]
    assert ask("SELECT paid_unit, sum(paid) FROM t GROUP BY 1")["rows"] == [["$", 8], ["€", 7]]
    assert "holds words" in ask("SELECT sum(done) FROM t")["feedback"]
    assert ask("SELECT sum(CASE done WHEN 'yes' THEN 1 END) FROM t ORDER BY time")["rows"] == [[3]]
    assert "zeros in front" in ask("SELECT count(*) FROM t WHERE zip = 02134")["feedback"]
    assert ask("SELECT count(*) FROM t WHERE zip IN ('02134', 10001)")["rows"] == [[3]]


@pytest.mark.parametrize(
    ("rest", "count", "said"),
    [
        ('Total,"1,500"\nAverage,750\n\nSource: the 2024 ledger,\n', 2, "lines 6, 7, 9 were left"),
        ("North Total,1500\nc,5\nd,6\nSubtotal,11\nGrand Total,1511\n", 4, "lines 6, 9, 10 were"),
        (",1500\n", 2, "line 6 was left out"),
        ("Total,70\n", 3, "line 6 is called a total"),
        ("Total Wine,70\n,1570\nlast one,\n e ,0\n", 6, None),
    ],
)
def test_totals_and_notes_are_no_rows(ask, rest, count, said):
    result = ask("SELECT count(*) FROM t", f'Sales report\n\nname,sum\na,"1,000"\nb,500\n{rest}')
    assert result["rows"] == [[count]]
    assert said in result["warnings"][0] if said else not result["warnings"]


def test_a_first_row_of_data_is_not_lost_in_silence(ask):
    for table in ["1,2\n3,4\n", "a,$5\nb,$7\n", "a,2024-03-04\nb,2024-03-05\n"]:
        assert "t.csv:1: the table t starts with data" in ask("SELECT 1", table).err
    assert "taken for the header" in ask("SELECT * FROM t", "a,5\nb,7\n")["warnings"][0]
    assert not ask("SELECT * FROM t", "name,2023,Mar 2024\nb,7,8\n")["warnings"]


def test_a_workbook_has_a_table_for_each_sheet(ask):
    book = workbook(
        Orders=[["Customer", "Sum", "Day"], ["007", 1.125, (45355,)], ["008", "2,000.5", (45356,)]],
        Empty=[],
        People=[["code", "name", "Name"], ["007", "Ann", "x"]],
    )
    query = "SELECT name, Name_2, Sum, Day FROM Orders JOIN People ON code = Customer"
    assert ask(query, book, database="b.xlsx")["rows"] == [["Ann", "x", 1.125, "2024-03-04"]]
    assert "Day TEXT, -- a date; e.g. '2024-03-04'" in ask.server.prompts[0]


def test_a_folder_is_a_database_that_is_only_read(reckon, ask):
    reckon.write("f/sales 2024.tsv", "id\tn\n1\t2\n")
    reckon.write("f/old/staff.xlsx", workbook(Sheet1=[["id", "who"], [1, "Ann"]]))
    reckon.write("f/~$staff.xlsx", "locked")
    reckon.write("f/notes.md", "words")
    query = 'SELECT who, n FROM "sales 2024" JOIN staff USING (id)'
    assert ask(query, database="f")["rows"] == [["Ann", 2]]
    assert "may only read" in ask("DELETE FROM staff", database="f")["feedback"]
    reckon.write("none/notes.md", "words")
    assert "none holds no table" in ask("SELECT 1", database="none").err
    assert "no database file 'no.csv'" in ask("SELECT 1", database="no.csv").err


def test_the_whole_result_is_saved_as_text_that_stays_text(reckon, ask):
    table = as_csv({"n": range(150), "note": ["=1+1", "x" * 300], "cost": ["0.1"] * 150})
    query = "SELECT n, note, cost + 0.2 AS n FROM t"
    assert "saved 150 rows" in ask(query, table, "--save-rows", "out.csv").err
    rows = list(csv.reader((reckon.home / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[:3] == [["n", "note", "n_2"], ["0", "'=1+1", "0.3"], ["1", "x" * 300, "0.3"]]
    assert len(rows) == 151
    calls = len(ask.server.requests)
    for path, said in [
        ("t.csv", "would overwrite"),
        ("a.doc", ".csv"),
        ("no/a.csv", "cannot write"),
    ]:
        result = ask("SELECT 2", None, "--save-rows", path)
        assert result.code == 2 and said in result.err
    assert len(ask.server.requests) == calls
    assert ask("SELECT oops", None, "--save-rows", "none.csv").code == 1
    assert sorted(path.name for path in reckon.home.glob("*.csv")) == ["out.csv", "t.csv"]
    assert (
        "is for sql" in reckon("solve", "ask", "q", "--save-rows", "a.csv", *ask.server.flags).err
    )


def test_a_terminal_gets_a_table(reckon, ask):
    reckon.write("t.csv", "name,cost\n東京,1200.5\n\033[2Jpen,3\n")
    fields = ["--field", "database=t.csv", "--field", "question=SELECT * FROM t", "-s", "io"]
    ours, theirs = pty.openpty()
    process = reckon.start(
        "solve", "sql", *fields, *ask.server.flags, stdout=subprocess.PIPE, stderr=theirs
    )
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while True:
            screen += terminal.read(4096)
    assert reckon.finish(process).out == "SELECT * FROM t\n"
    lines = screen.decode().splitlines()
    assert "東京        1200.5" in lines and "\\x1b[2Jpen     3.0" in lines
    assert "name | cost" not in screen.decode()
