"""The Python package: its import, a check through it, and a strategy written in it."""

import json
import os
import sys
from pathlib import Path
from statistics import median

from bench.speed.harness import RECKON, ROOT, Bench, report
from bench.speed.searches import longest_chain

IMPORT = "import time; t = time.perf_counter(); import reckon; print(time.perf_counter() - t)"

# Samples come first, so that only the checks are timed. None passes, and none repeats.
CHECKS = """
import itertools, sys, time, reckon
numbers = itertools.count()
def timed(search):
    thoughts = [thought for _ in range(10) for thought in search.sample(100)]
    started = time.perf_counter()
    search.check(thoughts)
    print((time.perf_counter() - started) / len(thoughts))
check = sys.argv[1] or (lambda input, answer: False)
reckon.solve("math", "q", timed, check=check, model=lambda _: f"Answer: {next(numbers)}")
"""

BEAM = """
import json, runpy, sys, time, reckon
beam = runpy.run_path(sys.argv[1])["beam"]
started = time.perf_counter()
result = reckon.solve("game24", "4 9 10 13", beam, base_url=sys.argv[2])
print(json.dumps({"seconds": time.perf_counter() - started, "run": result.run}))
"""


def measure(bench: Bench) -> None:
    environment = {"PYTHONPATH": os.fspath(Path(RECKON).parent / "python")}

    def printed(program: str, *words: object) -> str:
        return bench.time(sys.executable, "-c", program, *words, env=environment).out

    def milliseconds(rounds: int, program: str, *words: object) -> float:
        return 1000 * median(float(printed(program, *words)) for _ in range(rounds))

    taken = milliseconds(21, IMPORT)
    report("import reckon", f"{taken:.0f} ms", "at most 50", taken <= 50)
    taken = milliseconds(5, CHECKS, "")
    report("A check that is a function", f"{taken:.3f} ms", "at most 0.1", taken <= 0.1)
    report("  the command `false`", f"{milliseconds(1, CHECKS, 'false'):.1f} ms")
    script = f"{sys.executable} -c 'exit(1)'"
    report("  a Python script", f"{milliseconds(1, CHECKS, script):.1f} ms")

    example = ROOT / "examples/python/beam.py"
    bench.requests()
    own = json.loads(printed(BEAM, example, bench.url("300")))
    result = bench.time(RECKON, "show", own["run"], "--format", "json").json
    chain = longest_chain(result | {"strategy": "tot-bfs"}, bench.requests())
    ratio = own["seconds"] / chain
    figure = f"{own['seconds']:.2f} s, {ratio:.2f} times the longest chain of {chain:.2f} s"
    report("Breadth-first search in Python, 300 ms a call", figure, "at most 1.1", ratio <= 1.1)
