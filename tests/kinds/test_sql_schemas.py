"""What the model is shown of a database, and what it is told of a query that fails."""

import contextlib
import json
import random
import sqlite3

import pytest
from support.server import error

LIBRARY = """
    CREATE TABLE author (aid INTEGER, name TEXT);
    CREATE TABLE writes (aid INTEGER, book_id INTEGER);
    CREATE TABLE books (id INTEGER, title TEXT, town TEXT);
    INSERT INTO author VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Cy'), (4, 'Zoë O''Neil');
    INSERT INTO writes VALUES (4, 7);
    INSERT INTO books VALUES (4, 'A', 'a'), (5, 'B', 'b'), (6, 'C', 'c'),
        (7, 'Tides', 'New York City');"""


def filler(tables, columns=15):
    names = ", ".join(f"column_{i} TEXT" for i in range(columns))
    return "".join(f"CREATE TABLE t{i} ({names});" for i in range(tables))


@pytest.fixture
def ask(reckon):
    def solve(server, script, question="Which?", *words, strategy="io", **fields):
        with contextlib.closing(sqlite3.connect(reckon.home / "a.db")) as database:
            database.executescript(f"BEGIN; {script} COMMIT;")
        given = json.dumps({"question": question, "database": "a.db", **fields})
        return reckon.solve(server, "sql", given, strategy, *words)

    return solve


def choosing(tables, longest=10**9):
    def script(request):
        if len(str(request.body)) > longest:
            return error(400, "This model's maximum context length is 2048 tokens.")
        return "SELECT 1" if "CREATE TABLE" in request.prompt else tables

    return script


def test_a_large_schema_is_cut_to_the_chosen_tables_and_those_that_join_them(serve, ask):
    server = serve(choosing("Author(aid, t3), `books`"))
    result = ask(server, filler(120) + LIBRARY, "Who wrote what?", "--context", 2048)
    assert sorted(result["tables"]) == ["author", "books", "writes"]
    assert len(server.prompts) == 2 and max(map(len, server.prompts)) < 4000
    assert "title TEXT, -- e.g. 'A'" in server.prompts[1]
    assert ask(server, "", "Who wrote what?", "--context", 2048, "--replay")["rows"] == [[1]]
    assert "ask which tables are needed" in ask(server, "", "Which?", "--dry-run").out


AREAS = """
    CREATE TABLE sales_customer (sid INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE invoice (payer INTEGER REFERENCES sales_customer, amount REAL);
    CREATE TABLE support_customer (tid INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE ticket (caller INTEGER REFERENCES support_customer, topic TEXT);
    CREATE TABLE weather_report (rain REAL);"""


@pytest.mark.parametrize(
    ("named", "shown"),
    [
        ("support_customer, invoice", ["invoice", "sales_customer"]),
        ("ticket, sales_customer", ["support_customer", "ticket"]),
        ("invoice, weather_report", ["invoice", "weather_report"]),
        ("invoice, ticket, support_customer", ["invoice", "support_customer", "ticket"]),
    ],
)
def test_a_table_of_another_area_gives_way_to_its_namesake_that_joins(serve, ask, named, shown):
    result = ask(serve(choosing(named)), filler(120) + AREAS, "Who?", "--context", 2048)
    assert sorted(result["tables"]) == shown


def test_words_and_values_choose_where_the_model_names_nothing(serve, ask):
    server = serve(choosing("I cannot tell."))
    assert ask(server, filler(80) + LIBRARY, "Count the authors.")["tables"][0] == "author"
    assert "books" in ask(server, "", "When did Tides appear?")["tables"]


def test_a_refused_schema_is_cut_and_a_wide_table_keeps_the_columns_that_matter(serve, ask):
    server = serve(choosing("t2", longest=5000))
    assert ask(server, filler(30))["tables"][0] == "t2"
    columns = ", ".join(f"reading_{i} TEXT" for i in range(700))
    server = serve("SELECT max(humidity) FROM wide")
    script = f"CREATE TABLE wide ({columns}, humidity REAL);"
    result = ask(server, script, "The top humidity?", "--context", 1024, tables="wide")
    assert result.code == 0 and len(server.prompts) == 1
    assert "humidity REAL" in server.prompts[0] and len(server.prompts[0]) < 2500


def test_the_field_tables_limits_what_is_shown(serve, ask):
    server = serve("SELECT title FROM author")
    result = ask(server, filler(12, 1) + LIBRARY, "Tides?", tables="AUTHOR, t1*")
    shown = [line.split()[2] for line in server.prompts[0].splitlines() if "CREATE" in line]
    assert shown == ["t1", "t10", "t11", "author"]
    assert "books" not in server.prompts[0] + result["feedback"]
    assert ask(server, "", tables=["books", "writes"]).code == 1
    assert "unknown table 'autor'" in ask(server, "", tables="autor").err


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        ("What did zoe o'neil write?", ["author.name = 'Zoë O''Neil'"]),
        ("Books from new york?", ["books.town = 'New York City'"]),
        ("Is 'The Tide' by Ann?", ["books.title = 'Tides'", "author.name = 'Ann'"]),
        ("Which are a hunter2secret?", []),
    ],
)
def test_stored_values_that_resemble_the_question_are_shown(serve, ask, question, lines):
    server = serve("SELECT 1")
    ask(server, LIBRARY + "CREATE TABLE users AS SELECT 'hunter2secret' AS password;", question)
    assert [line[3:] for line in server.prompts[0].splitlines() if " = '" in line] == lines


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        (
            "SELECT title FROM author",
            "The column title is in the table books. Add: JOIN writes ON writes.aid = author.aid"
            " JOIN books ON writes.book_id = books.id",
        ),
        ("SELECT b.name FROM books b", "The table books has only these columns: id, title, town."),
    ],
)
def test_a_failed_query_is_told_where_its_column_is(serve, ask, query, advice):
    assert advice in ask(serve(query), LIBRARY)["feedback"]


ZOE = [["Zoë O'Neil"]]
MISJOINED = [
    ("SELECT name FROM books WHERE title = 'Tides'", ZOE),
    ("SELECT b.name FROM books AS b WHERE b.title = 'Tides' ORDER BY 1", ZOE),
    ("SELECT author.name FROM books", ZOE),
    ("SELECT author.name FROM author a JOIN writes w ON w.aid = a.aid", ZOE),
    ("SELECT a.name FROM author a JOIN books b ON a.aid = b.aid AND b.title = 'Tides'", ZOE),
    ("SELECT aid, title FROM author", [[4, "Tides"]]),
    ("SELECT aid FROM author JOIN writes ON author.aid = writes.aid", [[4]]),
    ("SELECT name FROM author WHERE aid IN (SELECT aid FROM writes WHERE title = 'Tides')", ZOE),
    ("SELECT title FROM author UNION SELECT name FROM books ORDER BY 1", [["Tides"], *ZOE]),
    ("SELECT COUNT(*) AS title FROM books WHERE name LIKE 'Z%' ORDER BY title;", [[1]]),
]


@pytest.mark.parametrize(("query", "rows"), MISJOINED)
def test_a_missing_or_wrong_join_is_mended_with_no_further_call(serve, ask, query, rows):
    server = serve(f"```sql\n{query}\n```")
    result = ask(server, LIBRARY, strategy="consensus:n=1")
    assert (result["rows"], len(server.prompts)) == (rows, 1)


@pytest.mark.parametrize(
    ("query", "fields"),
    [
        ("SELECT salary FROM author", {}),
        ("SELECT title FROM author", {"tables": "author,writes"}),
        ("SELECT name FROM author a, author b", {}),
    ],
)
def test_no_column_is_guessed_and_no_hidden_table_is_joined(serve, ask, query, fields):
    result = ask(serve(query), LIBRARY, strategy="consensus:n=1", **fields)
    assert (result["status"], result["answer"]) == ("unsolved", query)


def test_a_garbled_query_fails_or_runs_and_never_crashes_the_mending(serve, ask):
    chance = random.Random(36)
    queries = []
    for _ in range(100):
        words = chance.choice(MISJOINED)[0].replace(".", " . ").split()
        for _ in range(chance.randrange(1, 4)):
            words[chance.randrange(1, len(words))] = chance.choice([*words, *"(),./", ""])
        queries.append(f"```sql\n{' '.join(words[: chance.randrange(2, 30)])}\n```")
    result = ask(serve(lambda request: queries[: request.n]), LIBRARY, strategy="consensus:n=100")
    assert result["status"] == "unverified" and result["thoughts"] > 101


def test_keys_views_and_virtual_tables_are_as_sqlite_has_them(serve, ask):
    script = """
        CREATE TABLE event (body, a AS (json_extract(body, '$.a')));
        INSERT INTO event VALUES ('{"a": 7}');
        CREATE VIEW parsed AS SELECT json_extract(body, '$.a') AS b FROM event;
        CREATE VIEW broken AS SELECT * FROM absent;
        CREATE VIRTUAL TABLE box USING rtree(id, low, high);
        INSERT INTO box VALUES (1, 0, 5);
        CREATE VIRTUAL TABLE page USING fts5(words);
        INSERT INTO page VALUES ('red fox');
        CREATE TABLE seat (hall, place, PRIMARY KEY (hall, place));
        CREATE TABLE ticket (h, p, FOREIGN KEY (h, p) REFERENCES seat);"""
    server = serve("SELECT a, b, id, words FROM event, parsed, box, page('fox') WHERE low < 1")
    assert ask(server, script)["rows"] == [[7, 7, 1, "red fox"]]
    (prompt,) = server.prompts
    assert "  hall,\n  place,\n  PRIMARY KEY (hall, place)," in prompt
    assert "FOREIGN KEY (h, p) REFERENCES seat(hall, place)" in prompt
    assert [name for name in ("page_data", "box_node", "broken") if name in prompt] == []
    assert "may only read" in ask(serve("DELETE FROM box"), "", "Other?")["feedback"]


def test_a_wal_database_is_read_where_its_index_cannot_be_made(reckon, serve):
    with contextlib.closing(sqlite3.connect(reckon.home / "live.db")) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 5 AS n")
        for ending in ("", "-wal"):
            reckon.write(f"copy/a.db{ending}", (reckon.home / f"live.db{ending}").read_bytes())
    (reckon.home / "copy/a.db-shm").symlink_to("absent/file")  # root could write to any folder
    before = {path: path.read_bytes() for path in reckon.home.glob("copy/*") if path.exists()}
    given = '{"question": "q", "database": "copy/a.db"}'
    assert reckon.solve(serve("SELECT n FROM t"), "sql", given, "io")["rows"] == [[5]]
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "reply",
    [
        "SQLQuery: SELECT 1\nSQLResult: [(1,)]\nAnswer: one",
        "**SQL:** `SELECT 1`",
        "With this query you get it: SELECT 1;\nit counts them",
        "Query: WITH t AS (SELECT 1 AS n)\nSELECT n FROM t",
    ],
)
def test_a_query_is_read_after_a_label(serve, ask, reply):
    assert ask(serve(reply), LIBRARY)["rows"] == [[1]]


def test_a_tasks_own_examples_replace_the_built_in_ones(reckon, serve, ask):
    server = serve("SELECT 1")
    ask(server, LIBRARY)
    example = {"input": {"question": "Mine?", "database": "a.db"}, "answer": "SELECT 9"}
    task = reckon.write("t.yaml", {"extends": "sql", "examples": [example]})
    reckon.solve(server, task, '{"question": "q", "database": "a.db"}', "io")
    first, second = (str(request.body) for request in server.requests)
    assert "Leeds" in first and "Leeds" not in second and "SELECT 9" in second


def test_rows_of_bird_find_their_database_and_keep_their_evidence(reckon, serve):
    (reckon.home / "dev_databases/shop").mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(reckon.home / "dev_databases/shop/shop.sqlite")) as it:
        it.executescript(LIBRARY)
    row = {"db_id": "shop", "question": "q", "SQL": "SELECT 1", "evidence": "Dear is over 4."}
    server = serve("SELECT 1")
    result = reckon.eval(server, "sql", reckon.write("dev.json", json.dumps([row])), "-s", "io")
    assert result["strategies"][0]["correct"] == 1 and "Dear is over 4." in server.prompts[0]
