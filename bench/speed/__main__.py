"""Runs the parts named on the command line. bench/run sets up what they need."""

import os
import re
import sys
from pathlib import Path

from bench.speed import (
    batch,
    builds,
    choices,
    copies,
    engine,
    in_process,
    indexing,
    kernels,
    long_input,
    proxying,
    python,
    rules,
    sandbox,
    searches,
    serving,
    turns,
)
from bench.speed.harness import Bench

PARTS = {
    "searches": searches,
    "engine": engine,
    "sandbox": sandbox,
    "copies": copies,
    "rules": rules,
    "python": python,
    "long-input": long_input,
    "index": indexing,
    "serve": serving,
    "proxy": proxying,
    "kernels": kernels,
    "in-process": in_process,
    "turns": turns,
    "batch": batch,
    "choices": choices,
    "builds": builds,
}

processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
print(f"{processor[1] if processor else 'unknown processor'}, {os.cpu_count()} cores")
with Bench() as bench:
    for name in sys.argv[1:]:
        print(f"\n== {name}", flush=True)
        PARTS[name].measure(bench)
