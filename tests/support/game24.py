"""Scripted Game of 24 players, and a task whose prompts they can read."""

import random
from fractions import Fraction
from functools import cache
from itertools import permutations

TASK = {
    "extends": "game24",
    "prompts": {
        "propose": "propose {{state}}",
        "sample": "sample {{state}}",
        "value": "value {{state}}",
        "vote": "vote {{choices}}",
    },
}


def numbers(state):
    return tuple(sorted(map(Fraction, state.split())))


def moves(hand):
    """Each legal step, as its text and the numbers that it leaves."""
    for i, j in permutations(range(len(hand)), 2):
        a, b = hand[i], hand[j]
        rest = [x for k, x in enumerate(hand) if k not in (i, j)]
        results = {"+": a + b, "-": a - b, "*": a * b} | ({"/": a / b} if b else {})
        for sign, result in results.items():
            yield f"({a}) {sign} ({b}) = {result}", tuple(sorted([*rest, result]))


@cache
def solvable(hand):
    return hand == (24,) if len(hand) == 1 else any(solvable(left) for _, left in moves(hand))


def fallible(request):
    """A player who is often right. Each sample depends only on the prompt and its seed."""
    kind, state = request.prompt.split(" ", 1)

    def sample(seed):
        chance = random.Random(f"{request.prompt} {seed}")
        if kind == "vote":
            return f"Best choice: {chance.randint(1, state.count('Choice'))}"
        if kind == "value":
            right = "sure" if solvable(numbers(state)) else "impossible"
            return right if chance.random() < 0.6 else "likely"
        options = list(moves(numbers(state)))
        good = [text for text, left in options if solvable(left)]
        lines = [text for text, _ in chance.sample(options, 4)]
        if good and chance.random() < 0.7:
            lines.insert(chance.randrange(4), chance.choice(good))
        return "\n".join(lines)

    return [sample(request.body["seed"] + i) for i in range(request.n)]


def from_table(proposals, values=None, unknown="likely"):
    def script(request):
        kind, state = request.prompt.split(" ", 1)
        return (values or {}).get(state, unknown) if kind == "value" else proposals.get(state, "")

    return script


def perfect(request):
    kind, state = request.prompt.split(" ", 1)
    if kind == "value":
        return "sure" if solvable(numbers(state)) else "impossible"
    ranked = sorted(moves(numbers(state)), key=lambda move: not solvable(move[1]))
    return "\n".join(text for text, _ in ranked[:1] + ranked[-2:])
