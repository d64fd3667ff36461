"""`reckon batch` on 10,000 rows and on 100,000, with a server that answers at once."""

import csv

from bench.speed.harness import Bench, Timed, report

ASK = ("--question", "Which queue is this ticket for?", "--choices", "1,2,3", "-s", "classify:n=1")


def answer(bench: Bench, count: int) -> Timed:
    with open(bench.home / "rows.csv", "w", newline="") as file:
        rows = ([i, f"Order {i} came late, and the box was open."] for i in range(count))
        csv.writer(file).writerows([["id", "text"], *rows])
    (bench.home / "out.csv").unlink(missing_ok=True)
    run = bench.reckon(
        "batch", "ask", "rows.csv", "-o", "out.csv", *ASK, "--base-url", bench.url("fast")
    )
    if run.json["answered"] != count:
        raise RuntimeError(f"only {run.json['answered']} of {count} rows were answered")
    figure = f"{run.seconds:.1f} s, {run.cpu:.1f} s of processor time, {run.megabytes:.1f} MB"
    report(f"{count:,} rows", figure)
    return run


def measure(bench: Bench) -> None:
    few, many = answer(bench, 10_000), answer(bench, 100_000)
    memory, time = many.megabytes / few.megabytes, many.seconds / few.seconds
    report("Memory of ten times the rows", f"{memory:.2f} times", "at most 1.2", memory <= 1.2)
    report("Time of ten times the rows", f"{time:.1f} times", "at most 10", time <= 10)
