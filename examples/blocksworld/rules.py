"""Blocksworld. The input is a PDDL problem, and a state says what each block rests on."""

import functools
import json
import re
import sys
from typing import Any

State = dict[str, str]  # a block rests on another block, the TABLE or the HAND
TABLE, HAND = "the table", "the hand"
MOVE = re.compile(
    r"\(?(pick[- ]?up|put[- ]?down|stack|unstack) (?:block )?([\w-]+)"
    r"(?: (?:on top of |onto |on |from )?(?:block )?([\w-]+))?\)?\.?"
)


@functools.cache
def read_problem(pddl: str) -> tuple[State, State]:
    """The start and the goal."""
    start, _, goal = pddl.lower().partition(":goal")
    return read_facts(start), read_facts(goal)


def read_facts(text: str) -> State:
    facts = re.findall(r"\((on|ontable|holding)\s+([\w-]+)\s*([\w-]*)\s*\)", text)
    return {top: below or (HAND if kind == "holding" else TABLE) for kind, top, below in facts}


def successors(state: State) -> dict[str, State]:
    clear = sorted(block for block in state if block not in state.values())
    for held in (block for block in state if state[block] == HAND):
        stacks = {f"stack {held} on {top}": state | {held: top} for top in clear if top != held}
        return {f"put down {held}": state | {held: TABLE}} | stacks
    return {
        f"pick up {top}" if state[top] == TABLE else f"unstack {top} from {state[top]}": state
        | {top: HAND}
        for top in clear
    }


def describe(state: State) -> str:
    places = sorted(state.items())
    return ", ".join(f"{top} is {'in' if on == HAND else 'on'} {on}" for top, on in places)


def node(state: State, goal: State) -> dict[str, Any]:
    placed = sum(state[block] == goal[block] for block in goal)
    return {
        "state": state,
        "text": f"Goal: {describe(goal)}.\nNow: {describe(state)}.",
        "moves": list(successors(state)),
        "score": placed / len(goal),
        "solved": placed == len(goal),
    }


def step(state: State, goal: State, line: str) -> dict[str, Any]:
    """Takes a move in the words of `successors`, or in PDDL."""
    words = MOVE.fullmatch(" ".join(line.lower().split()))
    if not words:
        return {}
    verb, top, below = words.groups()
    move = {"pi": f"pick up {top}", "pu": f"put down {top}", "st": f"stack {top} on {below}"}.get(
        verb[:2], f"unstack {top} from {below}"
    )
    legal = successors(state)
    if move not in legal:
        return {"illegal": "the legal moves are " + ", ".join(legal)}
    return node(legal[move], goal)


def reply(request: dict[str, Any]) -> dict[str, Any]:
    start, goal = read_problem(request["input"])
    if request["op"] == "step":
        return step(request["state"], goal, request["move"])
    if not goal or not goal.keys() <= start.keys():
        return {"illegal": "give a PDDL problem whose goal places some of its blocks"}
    return node(start, goal)


for line in sys.stdin:
    print(json.dumps(reply(json.loads(line))), flush=True)
