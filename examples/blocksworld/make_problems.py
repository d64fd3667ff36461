"""Prints random Blocksworld problems as JSON lines. Usage: make_problems.py COUNT [SEED]"""

import json
import random
import sys

BLOCKS = "abcd"


def towers(chance: random.Random) -> dict[str, str | None]:
    """What each block rests on; None is the table."""
    below: dict[str, str | None] = {}
    for block in chance.sample(BLOCKS, len(BLOCKS)):
        below[block] = chance.choice([None, *(top for top in below if top not in below.values())])
    return below


def problem(chance: random.Random) -> str:
    while True:
        start = towers(chance)
        goal = {top: on for top, on in towers(chance).items() if on}
        if not goal.items() <= start.items():
            break
    init = " ".join(
        f"(on {top} {on})" if on else f"(ontable {top})" for top, on in sorted(start.items())
    )
    wanted = " ".join(f"(on {top} {on})" for top, on in sorted(goal.items()))
    return f"(:init {init}) (:goal (and {wanted}))"


if __name__ == "__main__":
    chance = random.Random(int(sys.argv[2]) if sys.argv[2:] else 0)
    for _ in range(int(sys.argv[1])):
        print(json.dumps({"pddl": problem(chance)}))
