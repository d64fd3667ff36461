"""Puts the five databases of sql-eval into one, for `bench/results sql-large`.

Usage: merged_schema.py SQL-EVAL-FOLDER OUT-FOLDER [QUESTIONS]

Writes 40 questions, spread evenly over the databases, to sql-alone.jsonl, and the same questions
about the merged database to sql-merged.jsonl. A table whose name is in two databases gets its
database's name as a prefix.
"""

import collections
import contextlib
import json
import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

QUESTIONS = 40
Row = dict[str, Any]


def read_only(path: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))


def tables_of(path: Path) -> dict[str, str]:
    with read_only(path) as database:
        return dict(database.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'"))


def merge(paths: list[Path], target: Path) -> dict[str, dict[str, str]]:
    """Returns each database's new names, by the old."""
    definitions = {path: tables_of(path) for path in paths}
    uses = collections.Counter(name for tables in definitions.values() for name in tables)
    renamed = {}
    target.unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(target)) as merged, merged:
        for path, tables in definitions.items():
            renamed[path.stem] = {name: f"{path.stem}_{name}" for name in tables if uses[name] > 1}
            for name, definition in tables.items():
                new = renamed[path.stem].get(name, name)
                merged.execute(f'CREATE TABLE "{new}" {definition[definition.index("(") :]}')
                with read_only(path) as source:
                    rows = source.execute(f'SELECT * FROM "{name}"')
                    marks = ", ".join("?" * len(rows.description))
                    merged.executemany(f'INSERT INTO "{new}" VALUES ({marks})', rows)
    return renamed


def under_new_names(query: str, names: dict[str, str]) -> str:
    """Common table expressions give the tables their old names back."""
    aliases = ", ".join(f'"{old}" AS (SELECT * FROM "{new}")' for old, new in names.items())
    if not aliases:
        return query
    own = re.match(r"(?i)\s*WITH\s+(RECURSIVE\s+)?", query)
    return f"{own[0]}{aliases}, {query[own.end() :]}" if own else f"WITH {aliases} {query}"


def spread(rows: Iterable[Row]) -> Iterator[Row]:
    by_database = collections.defaultdict(list)
    for row in rows:
        by_database[row["db"]].append(row)
    for own in by_database.values():
        share = min(QUESTIONS // len(by_database), len(own))
        yield from (own[i * len(own) // share] for i in range(share))


def main(folder: Path, out: Path, questions: Path | None = None) -> None:
    renamed = merge(sorted(folder.glob("database/*.sqlite")), out / "merged.sqlite")
    lines = (questions or folder / "questions.jsonl").read_text().splitlines()
    with open(out / "sql-alone.jsonl", "w") as alone, open(out / "sql-merged.jsonl", "w") as merged:
        for row in spread(map(json.loads, lines)):
            golds = row.pop("queries", None) or [row.pop("query")]
            own = {"database": str(folder / f"database/{row['db']}.sqlite"), "query": golds}
            golds = [under_new_names(gold, renamed[row["db"]]) for gold in golds]
            print(json.dumps(row | own), file=alone)
            print(json.dumps(row | {"database": "merged.sqlite", "query": golds}), file=merged)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
