"""The `sql` task on a real PostgreSQL server."""

import json
import socket
import subprocess
from urllib.parse import quote

import pytest
from support.program import ROOT, started

PASSWORD = "s3cr@t/Pa55?w"
SHOP = f"""
    CREATE ROLE ann SUPERUSER LOGIN PASSWORD '{PASSWORD}';
    CREATE TYPE state AS ENUM ('open', 'on hold');
    CREATE TABLE item (id integer PRIMARY KEY, name text, price numeric(8, 2), api_token text,
        added date);
    COMMENT ON COLUMN item.price IS 'in euros';
    INSERT INTO item VALUES (1, 'pen', 3, 'WITHHELD', '2024-03-04'), (2, 'pad', 5.5, NULL, NULL),
        (3, 'ink', 5.5, NULL, NULL);
    CREATE SCHEMA sales;
    CREATE TABLE sales."Order" (item integer REFERENCES item, state state, scan bytea);
    INSERT INTO sales."Order" VALUES (1, 'on hold', 'ab');
    CREATE VIEW slow AS SELECT pg_sleep(60)::text AS nothing;
    CREATE SEQUENCE counter;
    CREATE VIEW counted AS SELECT nextval('counter');"""


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with started(ROOT / "scripts/local-postgres", port) as folder:
        subprocess.run(
            ["psql", "-Xqh", folder, "-p", port, "-U", "postgres", "-c", SHOP], check=True
        )
        yield f"127.0.0.1:{port}/postgres"


@pytest.fixture
def url(address):
    return f"postgresql://ann:{quote(PASSWORD, safe='')}@{address}"


@pytest.fixture
def ask(reckon, url):
    def solve(server, strategy="io", *words, task="sql", database=url, **options):
        given = json.dumps({"question": "Which are On Hold?", "database": database})
        return reckon.solve(server, task, given, strategy, *words, **options)

    return solve


def test_the_model_sees_its_dialect_and_queries_vote_by_result(reckon, serve, ask):
    cheap = "SELECT name, price, added FROM item WHERE name ILIKE 'P%' ORDER BY price;"
    samples = [
        cheap.replace("price;", "price DESC"),
        cheap,
        cheap.replace("price;", "id"),
        "SELECT x",
    ]
    server = serve(lambda request: samples)
    result = ask(server, "consensus:n=4", "--save-rows", "out.tsv")
    assert result["rows"] == [["pen", 3, "2024-03-04"], ["pad", 5.5, None]]
    assert result["agreement"] == {"votes": 2, "of": 4}
    assert "pad\t5.5\t" in (reckon.home / "out.tsv").read_text()
    sent = str(server.requests[0].body)
    assert "PostgreSQL" in sent and "SQLite" not in sent and "WITHHELD" not in sent
    for line in [
        "  price numeric(8,2), -- in euros; e.g. 3.00, 5.50\n",
        'CREATE TABLE sales."Order" (\n  item integer REFERENCES item(id),',
        """-- sales."Order".state = 'on hold'\n""",
    ]:
        assert line in server.prompts[0]


def test_a_query_changes_nothing_and_calls_nothing_volatile_even_as_a_superuser(serve, ask):
    refused = {
        "DELETE FROM item": "may only read",
        "WITH t AS (DELETE FROM item RETURNING id) SELECT * FROM t": "PostgreSQL says",
        "SELECT 1; DROP TABLE item": "multiple commands",
        "SELECT * INTO copied FROM item": "PostgreSQL says",
        "SELECT * FROM item FOR UPDATE": "may only read",
        "SELECT * FROM counted": "may only read",
        "SELECT set_config('statement_timeout', '0', true)": "set_config is volatile",
        "SELECT ('PG_VERSION'::text).PG_READ_FILE": "pg_read_file is volatile",
        "SELECT U&\"pg\\005fread_file\"('PG_VERSION')": "without Unicode escapes",
        "SELECT api_token::int FROM item": "integer: a value of the database",
        "SELECT $1": "parameter",
        "SELECT state FROM item": 'Add: JOIN sales."Order" ON sales."Order".item = item.id',
    }
    samples = [f"```sql\n{query}\n```" for query in [*refused, "SELECT count(*) FROM item"]]
    result = ask(serve(lambda request: samples), f"consensus:n={len(samples)}")
    reasons = [thought["reason"] for thought in result.thoughts("invalid")]
    assert [
        (r, said) for r, said in zip(reasons, refused.values(), strict=True) if said not in r
    ] == []
    assert result["rows"] == [[3]]


def test_a_slow_query_ends_at_its_time(reckon, serve, ask):
    task = reckon.write("t.yaml", {"extends": "sql", "check_timeout": 0.5})
    assert "timed out after 0.5 s" in ask(serve("SELECT * FROM slow"), task=task)["feedback"]


def test_the_password_is_never_stored_shown_or_sent(reckon, serve, service, ask, address, url):
    server = serve("SELECT count(*) FROM item")
    logged = {"RECKON_LOG": "1"}
    check = ["--check", "sh -c 'cat > given.json'"]
    right = [
        ask(server, "io", *check, env=logged),
        ask(server, database=f"postgres://ann:{PASSWORD}@{address}"),
        ask(server, database=f"postgresql+psycopg://{address}?password={quote(PASSWORD)}&user=ann"),
        ask(server, database=f"postgresql://ann@{address}", env={"PGPASSWORD": PASSWORD}),
    ]
    assert [result["rows"] for result in right] == [[[3]]] * 4
    wrong = [
        ask(server, database=f"postgresql://ann:Pa55%zz@{address}"),
        ask(server, database=f"{url}?sslpassword=Pa55&bad"),
        ask(server, database=f"mysql://ann:Pa55@{address}"),
        ask(server, database="host=db user=ann password=Pa55"),
    ]
    assert [result.code for result in wrong] == [2] * 4 and "authentication failed" in wrong[0].err
    rows = reckon.write(
        "d/r.json", json.dumps([{"question": "q", "database": url, "query": "SELECT 3"}])
    )
    outputs = ["--out", "o.jsonl", "--report", "r.html"]
    evaluated = reckon.eval(server, "sql", rows, "--field", f"database={url}", *outputs)
    assert evaluated["strategies"][0]["correct"] == 1
    task = reckon.write("d/shop.yaml", {"extends": "sql", "fixed": {"database": url}})
    running = service(*server.flags, "--task", task)
    assert running.chat("shop/io", "How many?").content == "SELECT count(*) FROM item"
    assert running.chat("shop/io", json.dumps({"question": "q", "database": url})).status == 400
    files = [*reckon.store.parent.iterdir(), *(p for p in reckon.home.iterdir() if p.is_file())]
    seen = [
        *(result.out + result.err for result in [*right, *wrong, evaluated]),
        *(str(request.body) for request in server.requests),
        *(path.read_bytes().decode("latin-1") for path in files),
    ]
    assert reckon.home / "given.json" in files and [text for text in seen if "Pa55" in text] == []


def test_a_row_cannot_name_a_server(reckon, serve):
    server = serve("SELECT 1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"postgresql://ann:Pa55@127.0.0.1:{listener.getsockname()[1]}/a?connect_timeout=2"
        row = {"question": "q", "database": url, "query": "SELECT 1"}
        lines = reckon.write("r.jsonl", json.dumps(row))
        table = reckon.write("r.csv", f"question,Database,query\nq, jdbc:{url},SELECT 1\n")
        shop = reckon.write("shop.csv", "name\npen\n")
        for words in [("eval", lines), ("tune", table), ("learn", lines, "-o", "l.yaml")]:
            result = reckon(words[0], "sql", *words[1:], *server.flags)
            assert result.code == 2 and "--field database=URL" in result.err
            assert "Pa55" not in result.err
        named = reckon.eval(server, "sql", lines, "--field", f"database={shop}")
        assert named["strategies"][0]["correct"] == 1
        batch = ["batch", "sql", lines, "-o", "out.jsonl", *server.flags]
        assert "--field database=URL" in reckon(*batch).err
        assert reckon(*batch, "--field", f"database={shop}").code == 0
        assert reckon.rows("out.jsonl")[0]["answer"] == "SELECT 1"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    for fields, said in [
        (["base=a"], "unknown input field"),
        (["database=a", "database=b"], "has set the field"),
        (["database=a", "question=b"], "leaves no field"),
        (["instructions=@absent"], "absent"),
    ]:
        result = reckon("eval", "sql", lines, *(f"--field={f}" for f in fields), *server.flags)
        assert result.code == 2 and said in result.err


def test_a_missing_client_library_is_named(serve, ask):
    result = ask(serve("x"), env={"RECKON_LIBPQ": "absent.so"})
    assert result.code == 2 and "install the package libpq5" in result.err
