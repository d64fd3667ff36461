"""The engine's own cost, with the store on and a server that answers at once."""

import json
from statistics import median

from bench.speed.harness import RECKON, Bench, Timed, report

PROBLEM = (
    "A shop sells {} boxes of 12 pencils on each of 5 days, and has 7 left over. " * 2 + "How many?"
)


def start_up(bench: Bench) -> None:
    delays = []
    for i in range(21):
        run = bench.time(
            RECKON,
            "solve",
            "ask",
            f"q{i}",
            "-s",
            "cot",
            "--store",
            "warm.db",
            "--base-url",
            bench.url("0"),
        )
        delays.append(1000 * (bench.requests()[-1]["time"] - run.started))
    report(
        "Start-up to the first request",
        f"{median(delays):.1f} ms; {delays[0]:.1f} ms when it makes the store",
        "at most 30",
        median(delays) <= 30,
    )


def evaluate(bench: Bench, count: int) -> Timed:
    rows = (json.dumps({"question": PROBLEM.format(i, i), "answer": i % 3}) for i in range(count))
    (bench.home / "rows.jsonl").write_text("\n".join(rows))
    run = bench.reckon(
        "eval",
        "math",
        "rows.jsonl",
        "-s",
        "io",
        "--out",
        "out.jsonl",
        "--base-url",
        bench.url("fast"),
    )
    assert run.json["strategies"][0]["usage"]["calls"] == count
    return run


def many_problems(bench: Bench) -> None:
    few, many = evaluate(bench, 2000), evaluate(bench, 20000)
    report(
        "eval of 20,000 one-call problems",
        f"{many.megabytes:.1f} MB",
        "at most 40",
        many.megabytes <= 40,
    )
    report(
        "  its CPU",
        f"{many.cpu:.2f} s, {many.cpu / few.cpu:.1f} times that of 2,000",
        "about 10",
        many.cpu <= 12 * few.cpu,
    )
    report(
        "  a request, with its problem read, graded and stored",
        f"{many.cpu / 20:.3f} ms",
        "at most 0.2",
        many.cpu / 20 <= 0.2,
    )


def many_requests(bench: Bench) -> None:
    run = bench.reckon(
        "eval", "game24", "--generate", "100,size=40", "-s", "tot-bfs", "--base-url", bench.url("0")
    )
    calls = len(bench.requests())
    report(
        "CPU in tree searches",
        f"{1000 * run.cpu / calls:.3f} ms a request, over {calls}",
        "at most 0.2",
        run.cpu / calls <= 0.0002,
    )


def grow(bench: Bench, beam: int) -> Timed:
    task = {
        "description": "Branch.",
        "prompts": {"propose": "branch {{state}}", "value": "{{state}}"},
    }
    (bench.home / "wide.yaml").write_text(json.dumps(task))
    strategy = f"best-first:k=100,steps={beam},width=10,depth=1000,votes=1"
    run = bench.reckon(
        "solve",
        "wide.yaml",
        "0",
        "-s",
        strategy,
        "--problem-budget",
        "calls=none",
        "--base-url",
        bench.url("0"),
    )
    bench.requests()
    assert run.json["thoughts"] > 100 * beam
    return run


def many_thoughts(bench: Bench) -> None:
    few, many = grow(bench, 100), grow(bench, 1000)
    time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
    report(
        "One run of 100,000 thoughts, each valued by a call",
        f"{many.seconds:.1f} s, {many.cpu:.1f} s of CPU and {many.megabytes:.0f} MB: "
        f"{time:.1f}, {many.cpu / few.cpu:.1f} and {memory:.1f} times those of 10,000",
        "about 10",
        max(time, memory) <= 12,
    )


def measure(bench: Bench) -> None:
    for part in (start_up, many_requests, many_problems, many_thoughts):
        part(bench)
