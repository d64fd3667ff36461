"""`find` reading all of 1 MB and of 10 MB, where one part holds the answer."""

import random

from bench.speed.harness import RECKON, Bench, Timed, report

WORDS = ["the", "of", "harbour", "river", "stone", "lantern", "carried", "evening", "market"]


def find(bench: Bench, megabytes: int) -> tuple[Timed, int, int]:
    """The run, its requests and its parts."""
    chance = random.Random(0)
    count = megabytes * 10**6 // 61
    lines = [" ".join(chance.choices(WORDS, k=9)).capitalize() + "." for _ in range(count)]
    lines[count * 2 // 3] = "The password is heron."
    (bench.home / "long.txt").write_text("\n".join(lines))
    bench.requests()
    words = ["ask", "What is the password?", "--field", "document=@long.txt"]
    words += ["-s", "got:graph=find,top=all"]
    run = bench.reckon("solve", *words, "-m", "reader", "--base-url", bench.url("0"))
    assert run.json["answer"] == "heron"
    stored = bench.time(
        RECKON, "show", run.json["run"], "--format", "json", "--store", "store.db"
    ).json
    parts = sum(t["kind"] == "part" and t["status"] == "kept" for t in stored["graph"])
    return run, len(bench.requests()), parts


def measure(bench: Bench) -> None:
    (small, few, _), (large, calls, parts) = find(bench, 1), find(bench, 10)
    ratios = calls / few, large.seconds / small.seconds, large.megabytes / small.megabytes
    figure = f"{calls} calls, {large.seconds:.1f} s and {large.megabytes:.0f} MB: "
    figure += "{:.1f}, {:.1f} and {:.1f} times those of 1 MB".format(*ratios)
    report("10 MB", figure, "in proportion", max(ratios) < 12)
    report("  calls a part", f"{calls / parts:.3f}", "at most 1.1", calls <= 1.1 * parts)
