"""What the sandbox adds to a check."""

import json
from statistics import median

from bench.speed.harness import Bench, report

CHECKS = 300


def milliseconds_a_check(bench: Bench, is_confined: bool) -> float:
    task = {"description": "d", "check": ["true"], "check_jobs": 1, "sandbox": is_confined}
    (bench.home / "task").mkdir(exist_ok=True)
    (bench.home / "task/task.yaml").write_text(json.dumps(task))
    (bench.home / "lines.txt").write_text("\n".join(f"q{i}" for i in range(CHECKS)))
    words = ["task/task.yaml", "lines.txt", "--parallel", 1, "--base-url", bench.url("fast")]
    run = bench.reckon("eval", *words)
    assert run.json["strategies"][0]["correct"] == CHECKS
    return 1000 * run.seconds / CHECKS


def measure(bench: Bench) -> None:
    pairs = [[milliseconds_a_check(bench, on) for on in (False, True)] for _ in range(5)]
    plain, confined = map(median, zip(*pairs, strict=True))
    figure = f"{confined - plain:.1f} ms, from {plain:.1f} to {confined:.1f} ms a problem"
    report("The sandbox adds to a check", figure, "at most 5", confined - plain <= 5)
