"""When two queries give the same result: in a vote, and against a gold query."""

import contextlib
import json
import random
import sqlite3

import pytest

SHOP = """
    CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, "unit price" REAL, added TEXT);
    INSERT INTO item VALUES (1, 'bolt', 2.5, '2023-01-04'), (2, 'nut', 1, '2024-02-01'),
        (3, 'gear', 9, '2024-05-05'), (4, 'cog', 2.5, '2024-06-06');
    CREATE VIEW gears AS SELECT id FROM item WHERE name = "gear";"""
NAMES = "SELECT name FROM item"
UP = f'{NAMES} ORDER BY "unit price"'
DOWN = f"{UP} DESC"
TIED = f'{NAMES} ORDER BY "unit price" < 2'  # all but the nut come first


def make_database(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


@pytest.fixture
def shop(reckon):
    return make_database(reckon.home / "shop.db", SHOP)


@pytest.fixture
def vote(reckon, serve, shop):
    samples = []
    server = serve(lambda request: samples)

    def solve(*queries, database=shop, words=()):
        given = json.dumps({"question": " ".join(queries), "database": str(database)})
        samples[:] = [f"```sql\n{query}\n```" for query in queries]
        return reckon.solve(server, "sql", given, f"consensus:n={len(queries)},repair=off", *words)

    return solve


@pytest.fixture
def graded(reckon, serve, shop):
    """The rows of an evaluation in which each answer meets its gold query."""

    def evaluate(pairs, database=shop):
        rows = [
            {"question": f"#{i}#", "database": str(database), "query": gold}
            for i, (_, gold) in enumerate(pairs)
        ]
        server = serve(lambda r: f"```sql\n{pairs[int(r.prompt.split('#')[1])][0]}\n```")
        data = reckon.write("rows.json", json.dumps(rows))
        result = reckon.eval(server, "sql", data, "-s", "io", "--out", "out.jsonl")
        assert result.code == 0, result.err
        return reckon.rows("out.jsonl")

    return evaluate


@pytest.mark.parametrize(
    ("queries", "winner", "votes"),
    [
        ([UP, *[DOWN] * 7], DOWN, 7),
        ([NAMES, UP, DOWN, DOWN], DOWN, 3),
        ([UP, *[f"SELECT * FROM ({DOWN})"] * 2], f"SELECT * FROM ({DOWN})", 2),
        ([DOWN, UP, f"{UP}, name DESC"], f"{UP}, name DESC", 2),
        (["SELECT 1", NAMES, f"{NAMES} WHERE id > 2 UNION ALL {NAMES} WHERE id < 3"], NAMES, 2),
    ],
)
def test_order_counts_in_a_vote_where_queries_sort(vote, queries, winner, votes):
    for words in [(), ("--replay",)]:
        result = vote(*queries, words=words)
        assert (result["answer"], result["agreement"]["votes"]) == (winner, votes)


PRICED = 'SELECT name, "unit price" FROM item'
TURNED = 'SELECT "unit price", name FROM item'
SHUFFLED = (
    "SELECT name, 5 - id FROM item"  # the same two columns as name, id, but not the same rows
)


@pytest.mark.parametrize(
    ("queries", "winner", "votes"),
    [
        ([PRICED, PRICED, NAMES, "SELECT * FROM item"], NAMES, 4),
        ([NAMES, *[PRICED] * 3], PRICED, 3),
        (["SELECT 1", "SELECT 1", PRICED, TURNED, TURNED], TURNED, 3),
        ([NAMES, *[f"{PRICED} ORDER BY 2"] * 2], f"{PRICED} ORDER BY 2", 2),
        ([f"{NAMES} WHERE id > 1", PRICED, PRICED], PRICED, 2),
        (
            [SHUFFLED, *["SELECT name, id, added FROM item"] * 2],
            "SELECT name, id, added FROM item",
            2,
        ),
    ],
)
def test_the_same_rows_with_further_columns_back_the_plainer_query(vote, queries, winner, votes):
    result = vote(*queries)
    assert (result["answer"], result["agreement"]["votes"]) == (winner, votes)


def test_of_queries_with_as_many_votes_the_shorter_wins(vote):
    assert vote(f"{NAMES} WHERE id > 1", NAMES)["answer"] == NAMES


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("SELECT SUM(id > 3) / COUNT(*) FROM item", 0.25),
        ("SELECT COUNT(*)/(SELECT COUNT(*) FROM item) * 100 FROM item WHERE id = 1", 25),
        ('SELECT SUM("unit price" > 2.5)/COUNT(*) FROM item', 0.25),
        ("SELECT SUM(id) / 4 FROM item", 2.5),
        ("SELECT 1.5 + MIN(id) / MAX(id) FROM item", 1.75),
        ("SELECT 2024 / 10 * 10", 2020),
        ("SELECT MAX(id) / 3 + MAX(id) % 3 FROM item", 2),
        ("SELECT id FROM item ORDER BY id LIMIT 1 OFFSET (SELECT SUM(id) / 4 FROM item)", 3),
        ("SELECT SUM(id) / 4 FROM item -- How many full boxes of four?", 2),
        ("SELECT 'a/b' /* a/b */", "a/b"),
    ],
)
def test_a_division_keeps_its_fraction_unless_whole_numbers_are_meant(vote, query, value):
    assert vote(query)["rows"] == [[value]]


@pytest.mark.parametrize("share", ["1.0 * SUM(id)", "CAST(SUM(id) AS REAL)", "AVG(id)"])
def test_a_division_of_reals_stays_as_it_was_written(vote, share):
    query = f"SELECT {share} / COUNT(*) FROM item"
    assert vote(query)["answer"] == query


def test_order_counts_against_a_gold_query_that_sorts_ties_aside(graded):
    prices = 'SELECT name, "unit price" AS p FROM item'
    cases = [
        (UP, DOWN, False),
        (NAMES, UP, False),
        (DOWN, NAMES, True),
        (NAMES, f"{NAMES} ORDER BY id", True),
        (f"{UP}, name DESC", f"{UP}; -- cheapest first", True),
        (f"{UP}, name DESC", f"{UP}, name", False),
        (f"{UP}, name DESC LIMIT 3", f"{UP} LIMIT 3", True),
        (f"{UP}, name DESC LIMIT 3 OFFSET 1", f"{UP} LIMIT 1, 3", True),
        (f"{DOWN} LIMIT 3", f"{UP} LIMIT 3 OFFSET 1", False),
        (f"{prices} ORDER BY p, name DESC", f"{prices} UNION {prices} ORDER BY p", True),
        (f"{UP}, name DESC", f"WITH t AS ({prices} ORDER BY p) SELECT name FROM t", True),
        (DOWN, f"WITH t AS ({prices} ORDER BY p) SELECT name FROM t", True),
        (UP, f"SELECT * FROM ({DOWN})", True),
        (UP, f"SELECT name FROM ({prices} ORDER BY id) ORDER BY p DESC", False),
        *(
            (f"VALUES {rows}", gold, is_right)
            for rows, gold, is_right in [
                ("('bolt')", f"{TIED} LIMIT 1", True),
                ("('cog')", f"{TIED} LIMIT 1", True),
                ("('gear')", f"{TIED} LIMIT 1", True),
                ("('nut')", f"{TIED} LIMIT 1", False),
                ("('cog'), ('gear')", f"{TIED} LIMIT 1", False),
                ("('cog'), ('cog')", f"{TIED} LIMIT 2", False),
                ("('nut'), ('cog')", f"{UP} LIMIT 2", True),
                ("('cog'), ('nut')", f"{UP} LIMIT 2", False),
                ("('bolt')", f"{UP} LIMIT 1 OFFSET 2", True),
                ("('nut')", f"{UP} LIMIT 2, 1", False),
                ("('gear')", f"SELECT * FROM ({TIED} LIMIT 1)", True),
                ("('nut')", f"SELECT * FROM ({TIED} LIMIT 1)", False),
            ]
        ),
        (DOWN, f"{NAMES} WHERE id IN (SELECT id FROM item ORDER BY id)", True),
        (DOWN, f"{NAMES} WHERE name <> ' order by id' /* ORDER BY id */", True),
    ]
    rows = graded([case[:2] for case in cases])
    assert [(*case[:2], row["correct"]) for case, row in zip(cases, rows, strict=True)] == cases


def test_any_order_is_right_just_when_it_keeps_the_sort_key_in_order(reckon, graded):
    chance = random.Random(7)
    table = [(i, *(chance.randrange(3) for _ in "abc")) for i in range(7)]
    script = f"CREATE TABLE t (id, a, b, c); INSERT INTO t VALUES {str(table)[1:-1]};"
    pairs, wanted = [], []
    for _ in range(40):
        key = chance.randrange(1, 4)
        rows = chance.sample(table, len(table))
        rows.sort(key=lambda row, key=key: row[key] + (chance.random() < 0.1))
        answer = f"VALUES {', '.join(f'({row[0]})' for row in rows)}"
        pairs.append((answer, f"SELECT id FROM t ORDER BY {' abc'[key]}"))
        wanted.append([row[key] for row in rows] == sorted(row[key] for row in rows))
    rows = graded(pairs, make_database(reckon.home / "t.db", script))
    assert [row["correct"] for row in rows] == wanted and len(set(wanted)) == 2


@pytest.mark.parametrize("columns", ["name", "max(id)", "max(id), NULL"])
def test_queries_that_find_nothing_do_not_pool(vote, columns):
    mistakes = [f"SELECT {columns} FROM item WHERE id = {id}" for id in (7, 8, 9)]
    right = [f"{NAMES} WHERE id = 3", f"{NAMES} WHERE name = 'gear'"]
    assert vote(*mistakes, *right)["rows"] == [["gear"]]
    assert vote(*mistakes, right[0])["rows"] == [["gear"]]
    assert vote(*mistakes)["agreement"] == {"votes": 1, "of": 3}
    assert vote(right[0], mistakes[0], mistakes[0].lower() + " ;")["answer"] == mistakes[0]


def test_queries_that_find_nothing_win_where_they_far_outnumber_the_rest(vote):
    right = [f"SELECT i{n}.name FROM item AS i{n} WHERE id > 4" for n in range(6)]
    result = vote(NAMES, *right, right[3])
    assert (result["answer"], result["agreement"]["votes"]) == (right[3], 7)
    assert vote(*right[:5], NAMES, NAMES)["answer"] == NAMES


def test_a_name_in_double_quotes_must_exist_and_a_value_need_not(graded):
    names = [
        'SELECT max("unit_price") FROM item',
        'SELECT "cost" FROM item',
        'SELECT id, "2024 sales" + 1, "cost" FROM item',
        'SELECT round("cost", 2) FROM item',
        'SELECT CAST("cost" AS REAL) FROM item',
        'SELECT strftime("%Y", "created") FROM item',
        f'{NAMES} WHERE "cost" > 4',
        f'{NAMES} WHERE id > 0 AND "title" LIKE "g%"',
        f'{NAMES} WHERE id = (SELECT max("key") FROM item)',
        f'{NAMES} WHERE id > "cost" * 2',
        f'{NAMES} WHERE "cost" NOT IN (1, 2)',
        f'{NAMES} ORDER BY "cost"',
        f'{NAMES} GROUP BY id, "kind"',
    ]
    values = [
        f'{NAMES} WHERE "name" = "gear" OR name LIKE "%o%" OR name IS NOT "a ""b"" `c`"',
        f'{NAMES} WHERE name NOT IN ("gear", "nut") AND name BETWEEN "a" AND "z"',
        f'{NAMES} WHERE lower(name) = lower("Gear") OR "nut" = name',
        f'{NAMES} WHERE strftime("%Y", added) = "2024" AND added < date("now", "start of year")',
        'SELECT CASE name WHEN "nut" THEN "small" ELSE "large" END AS "the size" FROM "item"',
        'SELECT name || ", " || coalesce(added, "never"), replace(name, "o", "") FROM item',
        'SELECT "all", count(*) FROM item UNION SELECT "none", 0',
        'SELECT "hello"',
        "SELECT id FROM gears",
    ]
    rows = graded([(query, query) for query in names + values])
    failed = [row["answer"] for row in rows if row["status"] == "unsolved"]
    assert failed == names and all(row["correct"] for row in rows)


@pytest.mark.parametrize(
    "query",
    [
        'SELECT max("unit_price") FROM item',
        'SELECT "cost" AS price FROM item',
        'SELECT count(*) FROM item WHERE id < "unit_price"',
        'SELECT sum(CASE WHEN id > 1 THEN "cost" ELSE 0 END) FROM item',
    ],
)
def test_a_word_that_may_be_a_wrong_name_loses_to_real_columns(vote, query):
    assert vote(query, query, 'SELECT max("unit price") FROM item')["rows"] == [[9]]


def test_values_in_double_quotes_keep_their_votes(vote):
    assert vote("SELECT 1", *[f'{NAMES} WHERE name = "gear"'] * 2)["rows"] == [["gear"]]
    label = 'SELECT "yes" AS found'
    assert vote("SELECT 1", label, "SELECT 'yes'")["agreement"]["votes"] == 2
    assert vote(label)["rows"] == [["yes"]]


@pytest.mark.parametrize("parameter", [":name", "?", "$1", "@name"])
def test_a_parameter_without_a_value_fails(vote, parameter):
    result = vote(f"SELECT count(*) FROM item WHERE name = {parameter}")
    assert result["status"] == "unsolved" and f"parameter {parameter} has no" in result["feedback"]


def test_numbers_differ_by_a_cent_and_not_by_rounding(graded):
    cases = [
        ("123456789.12", "123456789.14", False),
        ("1234567890123.12", "1234567890123.13", False),
        ("-12345678901234.5", "-12345678901234.51", False),
        ("9007199254740993", "9007199254740992.0", False),
        ("1e-12", "2e-12", False),
        ("0.1 + 0.2", "0.3", True),
        ("0.1 * 3 * 1e11", "30000000000", True),
        ("1e18", "1000000000000000000", True),
        ("123456789012.1 + 0.2", "123456789012.3", True),
        ("-0.0", "0", True),
    ]
    rows = graded([(f"SELECT {answer}", f"SELECT {gold}") for answer, gold, _ in cases])
    assert [(*case[:2], row["correct"]) for case, row in zip(cases, rows, strict=True)] == cases


def test_a_large_sum_is_shown_with_its_cents(reckon, vote):
    result = vote("SELECT 123456789012.34, 0.1 + 0.2")
    assert result["rows"] == [[123456789012.34, 0.3]]
    assert "123456789012.34 | 0.3" in result["notes"]
    assert (
        "123456789012.34,"
        in reckon("show", result["run"], "--format", "json").out.split('"rows"')[1][:20]
    )
    assert "123456789012.34," in reckon("show", result["run"], "--format", "html").out


def test_a_wal_database_is_left_as_it_was_and_read_while_it_is_open(reckon, vote):
    folder = reckon.home / "50% off?"
    folder.mkdir()
    path = make_database(folder / "shop.db", "PRAGMA journal_mode = WAL;" + SHOP)
    before = path.read_bytes()
    assert vote("SELECT count(*) FROM item", database=path)["rows"] == [[4]]
    assert list(folder.iterdir()) == [path] and path.read_bytes() == before
    with contextlib.closing(sqlite3.connect(path)) as writer:
        writer.executescript("INSERT INTO item (name) VALUES ('pin')")
        assert vote("SELECT count(id) FROM item", database=path)["rows"] == [[5]]
    assert list(folder.iterdir()) == [path]
