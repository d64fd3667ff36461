"""The `sql` task, on real databases."""

import contextlib
import json
import sqlite3
import subprocess

import pytest
from support.builtins import STRATEGIES
from support.program import ROOT, started
from support.server import in_turn

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def shop(reckon):
    (reckon.home / "data").mkdir()
    with contextlib.closing(sqlite3.connect(reckon.home / "data/shop.db")) as database:
        database.executescript("""
            CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, price REAL);
            CREATE TABLE "order" (item INTEGER REFERENCES item(id), "how many" INTEGER);
            INSERT INTO item VALUES (1, 'pen', 3), (2, 'pad', 5.5);""")
    return reckon.home / "data/shop.db"


@pytest.fixture
def ask(reckon, shop):
    def solve(server, strategy, *words, task="sql"):
        given = json.dumps({"question": "Which?", "database": "data/shop.db"})
        return reckon.solve(server, task, given, strategy, *words)

    return solve


@pytest.mark.parametrize(("words", "shown"), [("", False), ("Only pens count.\n", True)])
def test_a_reply_is_shown_only_if_it_has_more_than_the_query(reckon, serve, shop, words, shown):
    server = serve(f"{words}```sql\nSELECT name FROM item\n```")
    fields = ["--field", "question=Which?", "--field", f"database={shop}"]
    result = reckon("solve", "sql", *fields, "-s", "io", *server.flags)
    assert result.out == "SELECT name FROM item\n" and ("```sql" in result.err) == shown


def test_the_model_sees_the_schema_and_the_user_the_rows(reckon, serve, ask):
    server = serve("```sql\nSELECT name, price FROM item;\n```")
    result = ask(server, "io")
    assert (
        "  name TEXT, -- e.g. 'pen', 'pad'\n" in server.prompts[0]
        and "shop.db" not in server.prompts[0]
    )
    assert (
        'CREATE TABLE "order" (\n  item INTEGER REFERENCES item(id),\n  "how many"'
        in server.prompts[0]
    )
    assert (result["status"], result["columns"], result["rows"]) == (
        "unverified",
        ["name", "price"],
        [["pen", 3], ["pad", 5.5]],
    )
    fields = ["--field", "database=data/shop.db", "--field", "question=Which?"]
    assert "pad | 5.5" in reckon("solve", "sql", *fields, *server.flags).err


def test_queries_that_run_vote_by_result_and_need_no_repair(serve, ask):
    samples = [
        "SELECT 1",
        "SELECT 1",
        "SELECT id FROM item",
        "SELECT id * 1.0 AS n FROM item ORDER BY 1 DESC",
        "SELECT 2 UNION SELECT 1",
        "SELECT oops",
    ]
    server = serve(lambda request: samples)
    result = ask(server, "consensus:n=6")
    assert (result["answer"], result["agreement"]) == (samples[3], {"votes": 3, "of": 6})
    assert len(server.requests) == 1
    assert ask(server, "consensus:n=6", "--replay")["rows"] == [[2], [1]]


def test_where_no_query_runs_each_goes_back_once_with_its_error(serve, ask):
    def script(request):
        if request.n > 1:
            return ["SELECT oops", "SELECT ids FROM item"]
        return "SELECT id FROM item" if "no such column: ids" in request.prompt else "SELECT again"

    server = serve(script)
    assert ask(server, "consensus:n=2,repair=off")["status"] == "unsolved"
    result = ask(server, "consensus:n=2")
    assert (result["rows"], result["agreement"]) == ([[1], [2]], {"votes": 1, "of": 2})
    assert len(server.requests) == 3
    assert ask(server, "consensus:n=2", "--replay")["rows"] == [[1], [2]]


@pytest.mark.parametrize(
    ("query", "feedback"),
    [
        *(
            (query, "may only read")
            for query in [
                "DELETE FROM item",
                "WITH t AS (SELECT 1) UPDATE item SET price = 0 RETURNING id",
                "CREATE TEMP TABLE t (x)",
                "ATTACH 'other.db' AS other",
                "VACUUM INTO 'other.db'",
                "PRAGMA journal_mode = WAL",
                "PRAGMA hard_heap_limit = 1",
                "BEGIN EXCLUSIVE",
            ]
        ),
        ("SELECT load_extension('x')", "not authorized"),
        ("SELECT 1; DROP TABLE item", "exactly one query"),
        ("SELECT zeroblob(1e9)", "too big"),
        (ENDLESS + "SELECT zeroblob(100000) FROM n", "larger than 64 MiB"),
        pytest.param(
            ENDLESS + "SELECT zeroblob(500000) || i FROM n ORDER BY 1",
            "256 MiB of memory",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_query_changes_and_exhausts_nothing(reckon, serve, ask, shop, query, feedback):
    before = shop.read_bytes()
    patient = reckon.write("t.yaml", {"extends": "sql", "check_timeout": 120})
    result = ask(serve(query), "io", task=patient)
    assert result["status"] == "unsolved" and feedback in result["feedback"]
    assert shop.read_bytes() == before and not list(reckon.home.rglob("other.db"))


def test_an_endless_query_ends_at_its_time_or_the_runs(reckon, serve, ask):
    server = serve(ENDLESS + "SELECT max(i) FROM n")
    task = reckon.write("t.yaml", {"extends": "sql", "check_timeout": 0.2})
    assert "timed out after 0.2 s" in ask(server, "io", task=task)["feedback"]
    assert ask(server, "io", "--budget", "seconds=1")["stop"] == "budget"


@pytest.mark.parametrize("strategy", [*STRATEGIES, "got:graph=split"])
def test_every_strategy_sees_the_schema_and_runs_its_answer(serve, ask, strategy):
    server = serve("Answer:\n```sql\nSELECT count(*) FROM item\n```")
    assert ask(server, strategy)["rows"] == [[2]]
    assert "shop.db" not in "".join(server.prompts)


def test_table_functions_can_be_used(serve, ask):
    assert ask(serve("SELECT value FROM json_each('[7]')"), "io")["rows"] == [[7]]


def test_eval_grades_by_result_and_shows_accuracy_by_agreement(reckon, serve, shop):
    rows = [
        {"question": q, "database": "shop.db", "query": ["SELECT 9", "SELECT count(*) FROM item"]}
        for q in "ab"
    ]
    data = reckon.write("data/rows.json", json.dumps(rows))
    server = serve(
        lambda r: (
            ["SELECT 2"] * 3 if "Question: a" in r.prompt else ["SELECT 3", "SELECT 3", "SELECT 2"]
        )
    )
    levels = reckon.eval(server, "sql", data, "-s", "consensus:n=3")["strategies"][0][
        "by_agreement"
    ]
    assert [(level["level"], level["problems"], level["correct"]) for level in levels] == [
        ("all", 1, 1),
        ("most", 1, 0),
    ]
    assert (
        "SAMPLES THAT AGREE"
        in reckon("eval", "sql", data, "-s", "consensus:n=3", *server.flags).out
    )
    wrong = reckon.write("data/wrong.csv", "question,database,query\nq,shop.db,SELECT x\n")
    assert "wrong.csv:2: no query of the label runs" in reckon.eval(server, "sql", wrong).err


def test_a_missing_database_is_refused_and_not_made(reckon, serve):
    result = reckon.solve(serve("x"), "sql", '{"question": "q", "database": "none.db"}')
    assert result.code == 2 and "no database file 'none.db'" in result.err
    assert not (reckon.home / "none.db").exists()


def test_it_is_served_only_with_a_fixed_database(reckon, serve, service, shop):
    server = serve(in_turn("SELECT 1"))
    loose = reckon.write("loose.yaml", {"extends": "sql"})
    assert "fixed: {database: PATH}" in reckon("serve", "--task", loose, *server.flags).err
    fixed = reckon.write("data/shop.yaml", {"extends": "sql", "fixed": {"database": "shop.db"}})
    running = service(*server.flags, "--task", fixed)
    assert running.chat("shop/io", "Which?").content == "SELECT 1"
    assert running.chat("shop/io", '{"question": "q", "database": "/x"}').status == 400
    assert [running.chat(f"{name}/io").status for name in ("sql", "code")] == [404] * 2


def test_the_published_gold_queries_all_grade_right(reckon, serve, data, rows):
    golds = {
        row["question"].strip(): row["queries"][-1] for row in rows("sql-eval/questions.jsonl")
    }
    server = serve(lambda request: golds[request.prompt.split("Question: ")[1].split("\n")[0]])
    result = reckon.eval(server, "sql", data / "sql-eval/questions.jsonl", "-s", "io")
    assert result.code == 0, result.err
    assert result["strategies"][0]["correct"] == 129


@pytest.mark.slow
def test_the_postgres_example_votes_by_result_on_a_real_server(reckon, serve):
    example = ROOT / "examples/postgres"
    samples = [
        "SELECT 1",
        "DELETE FROM item RETURNING id",
        "COMMIT; DROP TABLE item",
        "\\! touch out",
        "SELECT name FROM item",
        "SELECT name AS n FROM (SELECT * FROM item ORDER BY price DESC) AS t;",
        "SELECT name FROM item ORDER BY name DESC",
    ]
    with started(ROOT / "scripts/local-postgres") as host:
        setup = [
            "psql",
            "-h",
            host,
            "-U",
            "postgres",
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            example / "shop.sql",
        ]
        subprocess.run(setup, check=True)
        server = serve(lambda request: samples)
        result = reckon.solve(
            server, example / "task.yaml", "Which?", "consensus:n=7", env={"PGHOST": host}
        )
    assert (result["answer"], result["agreement"]["votes"]) == (samples[4], 2)
    assert result["feedback"] == "3 rows\nink\npad\npen"
    assert len(result.thoughts("invalid")) == 3 and not (example / "out").exists()
