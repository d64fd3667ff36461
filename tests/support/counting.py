"""Rules for tests: reach the input's number from 1, by the moves "add" and "double"."""

import sys

from support.tasks import readable

RULES = """
import json, os, signal, sys, time
def node(value):
    return {"state": value, "moves": ["add", "double"], "score": min(value / goal, 1),
            "solved": value == goal}
def usual():
    if op == "start":
        return node(1)
    if move not in ("add", "double"):
        return {}
    after = state + 1 if move == "add" else 2 * state
    return node(after) if after <= goal else {"illegal": f"{after} is too much"}
for line in sys.stdin:
    state = move = None
    globals().update(json.loads(line))
    goal = int(input) if input.isdigit() else 0
    reply = usual() if goal else {"illegal": "no number"}
    CHANGE
    print(json.dumps(reply), flush=True)
"""


def counting(reckon, change="pass", **keys):
    """Writes the task. `change` is a line of Python that may alter `reply`."""
    reckon.write("rules.py", RULES.replace("CHANGE", change))
    return readable(reckon, rules=[sys.executable, "-IS", "rules.py"], **keys)


def classical(reckon, task, text, strategy="tot-bfs", *words):
    """Searches with no model."""
    spec = f"{strategy}{',' if ':' in strategy else ':'}generate=moves"
    spec += "" if "evaluate" in spec else ",evaluate=rules"
    return reckon("solve", task, text, "--graph", "-s", spec, *words)
