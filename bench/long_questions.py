"""Writes questions about made-up village chronicles, as JSON Lines.

Usage: long_questions.py find|list|total FIRST-SEED COUNT BYTES [KEPT-BYTES]
With KEPT-BYTES, each text is cut to that, and its label stays that of the whole.
"""

import json
import random
import sys

FIRST = "Ada Bruno Clara Dmitri Edith Farid Greta Hugo Ines Jonas Keiko Lars Mina Noel Olga Pavel"
LAST = "Abbot Brandt Castro Doyle Egan Fischer Garner Holm Ivers Jansen Keller Lindo Moreau Novak"
PLACES = ["mill", "chapel", "orchard", "ferry", "school", "forge", "granary", "bridge", "inn"]
GOODS = ["apples", "candles", "rope", "salt", "wool", "barley", "nails", "honey"]
ANIMALS = ["goat", "horse", "donkey", "falcon"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
ROUTINE = [
    "On {day}, {who} walked to the {place} and stayed there until dusk.",
    "The roof of the {place} leaked again, and nobody could agree on how to mend it.",
    "{who} sold {count} sacks of {goods} at the market.",
    "Rain fell for most of {day}, so the road to the {place} was deep in mud.",
    "{who} wrote a long letter to a cousin about the price of {goods}.",
    "There was music at the {place}, and the children were allowed to stay up late.",
    "{who} complained that the bell of the {place} rang too early.",
    "A pedlar came through with {goods}, but found few buyers.",
    "The council met on {day} and put off every question until the spring.",
    "{who} spent the morning clearing the ditch behind the {place}.",
]


def person(chance: random.Random) -> str:
    return f"{chance.choice(FIRST.split())} {chance.choice(LAST.split())}"


def routine(chance: random.Random) -> str:
    return chance.choice(ROUTINE).format(
        who=person(chance),
        day=chance.choice(DAYS),
        place=chance.choice(PLACES),
        goods=chance.choice(GOODS),
        count=chance.randint(2, 40),
    )


def plant(kind: str, chance: random.Random) -> tuple[str, list[str], object]:
    """A question, the sentences to hide, of which the last is a near miss, and the answer."""
    *people, other = chance.sample(FIRST.split(), chance.randint(4, 6))
    people = [f"{name} {chance.choice(LAST.split())}" for name in people]
    place, elsewhere = chance.sample(PLACES, 2)
    if kind == "find":
        facts = [f"The key of the {place} was given to {people[0]}."]
        facts += [f"The key of the {elsewhere} was given to {people[1]}."]
        return f"Who was given the key of the {place}?", facts, people[0]
    if kind == "list":
        animal, another = chance.sample(ANIMALS, 2)
        facts = [f"{name} bought a {animal} at the fair." for name in people]
        facts += [f"{other} Quill bought a {another} at the fair."]
        return f"Who bought a {animal}?", facts, sorted(people)
    gifts = [chance.randint(5, 90) for _ in people]
    facts = [f"{a} donated {b} crowns to the {place}." for a, b in zip(people, gifts, strict=True)]
    facts += [f"{other} Quill borrowed {chance.randint(5, 90)} crowns from a neighbour."]
    return f"How many crowns were donated to the {place} in all?", facts, sum(gifts)


def row(kind: str, seed: int, size: int, kept: int | None) -> dict[str, object]:
    chance = random.Random(f"{kind} {seed}")
    question, facts, answer = plant(kind, chance)
    paragraphs: list[list[str]] = []
    while sum(len(sentence) + 1 for each in paragraphs for sentence in each) < size:
        paragraphs.append([routine(chance) for _ in range(chance.randint(3, 6))])
    for fact in facts:
        paragraph = chance.choice(paragraphs)
        paragraph.insert(chance.randint(0, len(paragraph)), fact)
    text = "\n\n".join(map(" ".join, paragraphs))
    return {"id": seed, "question": question, "document": text[:kept], "answer": answer}


def main() -> None:
    kind = sys.argv[1]
    first, count, size, *kept = map(int, sys.argv[2:])
    for seed in range(first, first + count):
        print(json.dumps(row(kind, seed, size, kept[0] if kept else None)))


if __name__ == "__main__":
    main()
