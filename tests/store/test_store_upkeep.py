"""Deleting, merging and listing, beside other runs and on bad disks."""

import contextlib
import resource
import shutil
import sqlite3
import subprocess
import threading

import pytest
from support.program import BUILD, wait_until
from support.server import STALL


def query(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def numbered(reckon, count):
    return reckon.write("rows.txt", "".join(f"question {i}\n" for i in range(count)))


def test_deleting_a_run_takes_nothing_from_an_evaluation_under_way(reckon, serve):
    release = threading.Event()
    server = serve(
        lambda request: "Answer: 1" if "Review" not in request.prompt or release.wait(60) else STALL
    )
    # At the temperature of a draft, so that the evaluation reuses its reply.
    doomed = reckon.solve(server, "ask", "question 0", "cot", "--temperature", 0.7)["run"]
    words = ["eval", "ask", numbered(reckon, 30), "-s", "refine:rounds=1", *server.flags]
    process = reckon.start(*words)
    wait_until(lambda: len(server.requests) == 60)
    assert reckon("runs", "delete", doomed).code == 0
    release.set()
    assert reckon.finish(process).code == 0
    assert reckon(*words, "--replay").code == 0


def test_a_reply_goes_with_the_last_run_that_uses_it(reckon, serve):
    server = serve("x")
    runs = [reckon.solve(server, "ask", "q", "io")["run"] for _ in range(2)]
    for run, left in zip(runs, [1, 0], strict=True):
        reckon("runs", "delete", run)
        assert query(reckon.store, "SELECT count(*) FROM entries") == [(left,)]


def test_the_main_file_of_a_running_shard_soon_holds_its_replies(reckon, serve):
    server = serve(lambda request: STALL if "question 9" in request.prompt else "x")
    process = reckon.start(
        "eval", "ask", numbered(reckon, 10), "-s", "io", "--store", "shard.db", *server.flags
    )
    wait_until(lambda: len(server.requests) == 10)

    def merges_all():
        shutil.copy(reckon.home / "shard.db", reckon.home / "copy.db")
        reckon("runs", "merge", "copy.db")
        return sum("status" in run for run in reckon("runs", "--json").json) == 9

    wait_until(merges_all)
    process.kill()
    process.communicate()


def test_a_bad_source_is_named_and_left_alone_and_the_rest_are_merged(reckon, serve):
    reckon.eval(serve("x"), "ask", numbered(reckon, 40), "-s", "io", "--store", "good.db")
    whole = (reckon.home / "good.db").read_bytes()
    reckon.write("damaged.db", whole[:16384] + bytes(len(whole) - 16384))
    empty = reckon.write("empty.db", "")
    result = reckon("runs", "merge", "damaged.db", "empty.db", "good.db")
    damaged, nothing, good = result.err.splitlines()
    assert "damaged.db: it is corrupt" in damaged and "store.db" not in damaged
    assert "empty.db-wal" in nothing and empty.read_bytes() == b""
    assert "40 new runs" in good and result.code == 3


def test_deleting_everything_needs_no_room(reckon, serve):
    server = serve("x")
    reckon.eval(server, "ask", numbered(reckon, 40), "-s", "io")
    result = reckon(
        "runs",
        "delete",
        "--all",
        env={"TMPDIR": "/nonexistent"},  # or ThreadSanitizer writes a file of its own
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert (result.code, reckon.store.stat().st_size) == (0, 0)
    assert reckon.solve(server, "ask", "q", "io").code == 0


def test_an_evaluation_run_again_stores_nothing_more(reckon, serve):
    server = serve("x")
    words = [
        "ask",
        numbered(reckon, 12),
        "-s",
        "io",
        "-s",
        "cot-sc",
        "--check",
        "true",
        "-o",
        "rows.jsonl",
    ]
    seen = []
    for _ in range(2):
        reckon.eval(server, *words)
        counts = [
            query(reckon.store, f"SELECT count(*) FROM {table}")
            for table in ("runs", "entries", "uses")
        ]
        seen.append((counts, [row["run"] for row in reckon.rows("rows.jsonl")]))
    assert seen[0] == seen[1] and seen[0][0][0] == [(24,)]
    assert reckon("runs", "--json", "--limit", 5).json == reckon("runs", "--json").json[:5]
    assert len(reckon("runs", "--limit", 5).out.splitlines()) == 6


def test_a_deadline_shortens_the_wait_for_a_lock(reckon, serve):
    server = serve("x")
    reckon.solve(server, "ask", "q", "io")
    with contextlib.closing(sqlite3.connect(reckon.store, check_same_thread=False)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        release = threading.Timer(8, holder.rollback)  # within the usual wait
        release.start()
        result = reckon.solve(server, "ask", "r", "io", "--budget", "seconds=0.5")
        release.cancel()
    assert result.code == 3 and "locked" in result.err


SAYS_NFS = """
#include <sys/vfs.h>
int statfs(const char *path, struct statfs *system) { system->f_type = 0x6969; return 0; }
"""


def is_sanitized():
    return "RECKON_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()


@pytest.mark.slow
def test_a_network_file_system_gets_no_write_ahead_log(reckon, serve):
    if is_sanitized():
        pytest.skip("a sanitizer must be the first library")
    shim = reckon.home / "nfs.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", shim, reckon.write("nfs.c", SAYS_NFS)], check=True
    )
    server = serve("x")
    reckon.solve(server, "ask", "q", "io", "--store", "old.db")
    for store in "old.db", "new.db":
        assert (
            reckon.solve(
                server, "ask", "q", "io", "--store", store, env={"LD_PRELOAD": str(shim)}
            ).code
            == 0
        )
        assert query(reckon.home / store, "PRAGMA journal_mode") == [("delete",)]


@pytest.mark.slow
def test_an_evaluation_fits_a_limited_address_space(reckon, serve):
    if is_sanitized():
        pytest.skip("a sanitizer reserves terabytes")
    result = reckon.eval(
        serve("x"),
        "ask",
        numbered(reckon, 300),
        "-s",
        "io",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (500000 << 10, 500000 << 10)),
    )
    assert (result.code, result["stop"]) == (0, "done")
