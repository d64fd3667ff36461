"""Small projects with one fault each: a right MBPP solution, with one seeded change."""

import ast
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

SWAPS: dict[type, type] = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.And: ast.Or}
SWAPS |= {ast.Or: ast.And, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.GtE, ast.Gt: ast.LtE}
SWAPS |= {ast.LtE: ast.Lt, ast.GtE: ast.Gt, ast.FloorDiv: ast.Mult, ast.Div: ast.Mult}


class Mutant(NamedTuple):
    name: str
    instruction: str
    code: str
    seen: str  # one assertion, which it fails
    hidden: str  # the others


def passes(code: str, tests: str) -> bool:
    """Unconfined, so only for the data set's own code."""
    try:
        command = [sys.executable, "-I", "-c", f"{code}\n{tests}"]
        return subprocess.run(command, capture_output=True, timeout=3).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def mutate(code: str, chance: random.Random) -> str | None:
    tree = ast.parse(code)
    places: list[Any] = [
        node
        for node in ast.walk(tree)
        if type(getattr(node, "op", None)) in SWAPS
        or (isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS)
        or (isinstance(node, ast.Constant) and type(node.value) is int)
    ]
    if not places:
        return None
    node = chance.choice(places)
    if isinstance(node, ast.Constant):
        node.value = int(str(node.value)) + 1
    elif isinstance(node, ast.Compare):
        node.ops[0] = SWAPS[type(node.ops[0])]()
    else:
        node.op = SWAPS[type(node.op)]()
    return ast.unparse(tree) + "\n"


def mutants(path: Path, first_row: int) -> Iterator[Mutant]:
    """One for each row whose change fails a first assertion and also a later one."""
    for row in json.loads(path.read_text())[first_row - 1 :]:
        code = mutate(row["code"], random.Random(row["task_id"]))
        first, *others = row["test_list"]
        seen, hidden = ("\n".join([*row["test_imports"], *tests]) for tests in ([first], others))
        if code and not passes(code, seen) and not passes(code, hidden):
            instruction = f"Fix the one mistake in this code. Its job: {row['prompt']}"
            yield Mutant(str(row["task_id"]), instruction, code, seen, hidden)
