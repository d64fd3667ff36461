"""What a step through rules in another process costs Reckon."""

import json
import sys
from statistics import median

from bench.speed.harness import Bench, Timed, report

# A tree of numbered states. At the end of its input it writes down the CPU that it has used.
RULES = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    width, count = map(int, request["input"].split())
    state = request["state"] * width + int(request["move"]) if "move" in request else 0
    moves = [str(move) for move in range(1, width + 1) if state * width + move <= count]
    print(json.dumps({"state": state, "moves": moves, "solved": state == count}), flush=True)
open("cpu", "a").write(f"{time.process_time()} ")
"""


def search(bench: Bench, width: int, states: int) -> tuple[Timed, float]:
    """The run, and the seconds of CPU that were the rules' own."""
    task = {"description": "d", "rules": [sys.executable, "-c", RULES]}
    (bench.home / "rules.yaml").write_text(json.dumps(task))
    (bench.home / "cpu").write_text("")
    strategy = "tot-bfs:generate=moves,evaluate=rules,beam=100000,depth=10000"
    run = bench.reckon("solve", "rules.yaml", f"{width} {states}", "-s", strategy)
    assert run.json["status"] == "solved" and run.json["visited"] == states
    return run, sum(map(float, (bench.home / "cpu").read_text().split()))


def measure(bench: Bench) -> None:
    for width, states in ((4, 100_000), (1, 10_000)):
        runs = [search(bench, width, states) for _ in range(3)]
        own = median(1000 * (run.cpu - theirs) / states for run, theirs in runs)
        whole = median(1000 * run.seconds / states for run, _ in runs)
        figure = f"{own:.3f} ms of CPU; {whole:.3f} ms in all, the rules included"
        report(f"A step, with {width} moves a state", figure, "at most 0.2", own <= 0.2)
    small, large = (search(bench, 4, states)[0] for states in (10_000, 100_000))
    times, sizes = large.seconds / small.seconds, large.megabytes / small.megabytes
    figure = f"{large.seconds:.1f} s and {large.megabytes:.0f} MB, {times:.1f} and {sizes:.1f}"
    report("100,000 states", f"{figure} times 10,000", "in proportion", max(times, sizes) < 12)
