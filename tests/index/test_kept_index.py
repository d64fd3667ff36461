"""The index that is kept beside the store between questions."""

import concurrent.futures
import os
import sqlite3

import pytest
from support.documents import document, reader

TEXT = document(70_000, ["Fact zebra is x.", "Fact okapi is y."])


@pytest.fixture
def ask(reckon, serve):
    server = serve(reader)
    reckon.write("texts/a.txt", TEXT)

    def asking(animal, *words):
        given = [f"Which {animal}?", "--field", "document=@texts", "-s", "got:graph=find"]
        return reckon("solve", "ask", *given, *server.flags, *words).out.strip()

    return asking


def indexes(reckon):
    return sorted(reckon.store.parent.glob("store.db-index-*"))


def test_a_second_question_uses_the_index_and_a_changed_file_is_seen(reckon, ask):
    assert ask("zebra") == "x"
    (index,) = indexes(reckon)
    made = index.stat()
    assert made.st_mode & 0o777 == 0o600
    assert ask("okapi") == "y" and [path.stat().st_ino for path in indexes(reckon)] == [made.st_ino]
    file = reckon.home / "texts/a.txt"
    before = file.stat()
    file.write_text(TEXT.replace("okapi is y", "tapir is z"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask("tapir") == "z"


def test_a_damaged_index_is_made_again(reckon, ask):
    ask("zebra")
    (index,) = indexes(reckon)
    whole = index.read_bytes()
    index.write_bytes(whole[:5000] + bytes(len(whole) - 5000))
    assert ask("okapi") == "y" and index.read_bytes() == whole


def test_processes_that_index_at_once_leave_one_file(reckon, ask):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert list(pool.map(ask, ["zebra", "okapi", "zebra"])) == ["x", "y", "x"]
    assert len(indexes(reckon)) == 1


def test_none_is_kept_without_a_store_or_after_runs_are_deleted(reckon, ask):
    assert ask("zebra", "--no-store") == "x"
    ask("zebra", "--dry-run")
    assert not list(reckon.home.rglob("*-index-*"))
    ask("zebra")
    assert indexes(reckon)
    assert reckon("runs", "delete", "--all").code == 0 and not indexes(reckon)


def test_the_least_recently_used_go_first(reckon, ask):
    reckon.store.parent.mkdir(parents=True, exist_ok=True)
    old = [reckon.store.with_name(f"store.db-index-{n:032x}") for n in range(20)]
    for seconds, path in enumerate(old):
        path.touch()
        os.utime(path, (seconds, seconds))
    other = reckon.store.with_name("store.db-index-notes")
    other.touch()
    ask("zebra")
    assert [path for path in old if path.exists()] == old[5:] and other.exists()


def test_a_withheld_file_is_not_indexed(reckon, ask):
    reckon.write("texts/.gitignore", "keys.txt\n")
    reckon.write("texts/keys.txt", "quagga")
    ask("zebra")
    copy = reckon.write("copy.db", indexes(reckon)[0].read_bytes()[32:])
    index = sqlite3.connect(copy)
    query = "SELECT count(*) FROM words WHERE words MATCH ?"
    assert [index.execute(query, [word]).fetchone()[0] for word in ("zebra", "quagga")] == [1, 0]
    index.close()
