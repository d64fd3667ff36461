"""Long texts, and a scripted model that reads what it is shown and has a limited context."""

import random
import re

from support.server import error

WORDS = [
    "the",
    "of",
    "harbour",
    "river",
    "stone",
    "lantern",
    "meadow",
    "quietly",
    "carried",
    "evening",
    "market",
    "old",
    "winter",
]


def filler(size, seed=0):
    """Paragraphs of about `size` bytes in all."""
    chance = random.Random(seed)
    paragraphs, length = [], 0
    while length < size:
        lengths = [chance.randint(4, 14) for _ in range(chance.randint(1, 5))]
        sentences = [" ".join(chance.choices(WORDS, k=n)).capitalize() + "." for n in lengths]
        paragraphs.append(" ".join(sentences))
        length += len(paragraphs[-1]) + 2
    return paragraphs


def document(size, facts, seed=0):
    """With the facts spread evenly through it."""
    paragraphs = filler(size, seed)
    for i, fact in enumerate(facts):
        paragraphs[(2 * i + 1) * len(paragraphs) // (2 * len(facts))] += " " + fact
    return "\n\n".join(paragraphs)


def reader(request):
    """Quotes each "Fact ... is X." and answers X."""
    facts = list(re.finditer(r"Fact \w+ is (\S+)\.", request.prompt))
    return "\n".join(f"Quote: {fact[0]}\nAnswer: {fact[1]}" for fact in facts) or "Answer: none"


def tokens(request):
    return sum(len(message["content"]) for message in request.body["messages"]) // 3


def limited(script, context=2000, message="maximum context length is {limit} tokens"):
    def within(request):
        if tokens(request) <= context:
            return script(request)
        text = message.format(limit=context, used=tokens(request))
        return error(400, text, code="context_length_exceeded")

    return within


def ask(reckon, server, text, *words, task="ask"):
    path = reckon.write("long.txt", text)
    fields = ["--field", "question=What?", "--field", f"document=@{path.name}"]
    return reckon("solve", task, *fields, "--graph", *server.flags, *words)


def parts(result):
    return [t["text"] for t in result.thoughts("kept") if t["kind"] == "part"]


def with_graph(reckon, *operations, **keys):
    return reckon.write("mine.yaml", {"extends": "ask", "graphs": {"mine": operations}} | keys)
