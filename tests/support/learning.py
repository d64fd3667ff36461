"""A walk along a line, whose states a tiny random model can tell apart: each draws its gap."""

from . import tiny_model

RULES = """
import json, sys

for line in sys.stdin:
    request = json.loads(line)
    name, start = request["input"].split()
    gap = int(start)
    if request["op"] == "step":
        gap = request["state"] + {"left": 1, "right": -1}[request["move"]]
    moves = ["left", "right"] if gap < 12 else ["right"]
    text = f"{name}{'#' * gap}{'-' * (12 - gap)}"
    print(json.dumps({"state": gap, "text": text, "moves": moves, "solved": not gap}), flush=True)
"""
TASK = {
    "description": "Walk.",
    "input": "walk",
    "rules": ["python3", "rules.py"],
    "strategy": "best-first:steps=6",
    "prompts": {"value": {"system": "Is it near?", "text": "{{state}}"}},
}
MODEL = ["-m", "m.gguf", "--threads", 1, "--context", 2048]


def walks(count):
    return [f"p{number} {4 + number % 3}" for number in range(count)]


def write_walk(reckon, rows=24, kind=tiny_model.deep, rules=RULES, **keys):
    reckon.write("m.gguf", tiny_model.random_model(kind))
    reckon.write("rules.py", rules)
    reckon.write("walks.txt", "\n".join(walks(rows)))
    reckon.write("walk.yaml", TASK | keys)


def learn_walk(reckon, *words, **setup):
    write_walk(reckon, **setup)
    return learn_again(reckon, *words)


def learn_again(reckon, *words):
    return reckon("learn", "walk.yaml", "walks.txt", "-o", "learned.yaml", *MODEL, *words)


def solve_walk(reckon, strategy, *words, **options):
    chosen = ["-s", strategy] if strategy else []
    return reckon("solve", "learned.yaml", "new 6", "--graph", *MODEL, *chosen, *words, **options)
