"""Tasks whose prompts a script can read, and scripted players for the built-in ones."""

import json
import re
import sys
from collections import Counter

PROMPTS = {
    "answer": "{{input}}",
    "reason": "{{input}}",
    "critique": "{{draft}}",
    "refine": "{{input}}|{{draft}}|{{feedback}}",
    "decompose": "{{input}}",
    "subproblem": "{{state}}|{{steps}}",
    "propose": "{{state}}",
    "sample": "{{state}}",
    "conclude": "{{steps}}",
    "value": "{{state}}",
    "rate": "{{draft}}",
    "vote": "{{choices}}",
    "split": "{{k}}|{{state}}",
    "solve": "{{input}}",
    "merge": "{{thoughts}}",
    "aot_start": "{{input}}",
    "aot": "{{input}}|{{steps}}",
}


def readable(reckon, **keys):
    """Writes a task in which each prompt is its name, a space, and its variables between bars."""
    prompts = {name: f"{name} {text}" for name, text in PROMPTS.items()} | keys.pop("prompts", {})
    base = {} if "extends" in keys else {"description": "A test."}
    return reckon.write("task.yaml", base | keys | {"prompts": prompts})


def player(**replies):
    """A script from prompt names to replies: texts, or functions of the prompt's variables."""

    def script(request):
        name, _, rest = request.prompt.partition(" ")
        reply = replies[name]
        return reply(*rest.split("|")) if callable(reply) else reply

    return script


def names(server):
    return [prompt.split(" ")[0] for prompt in server.prompts]


def check(code):
    """A check command from Python statements about `input` and `answer`."""
    opening = "import json, sys; globals().update(json.load(sys.stdin)); "
    return [sys.executable, "-IS", "-c", opening + code]


def integers(text):
    return [int(word) for word in re.findall(r"-?\d+", text)]


def split_evenly(k, text):
    items = json.loads(text) if text.startswith("[") else re.split(r"(?<=[.!?]) ", text)
    ends = [-(-i * len(items) // int(k)) for i in range(int(k) + 1)]
    parts = [items[a:b] for a, b in zip(ends, ends[1:], strict=False)]
    return json.dumps(parts if text.startswith("[") else [" ".join(part) for part in parts])


def sort(text, *unused):
    return str(sorted(integers(text)))


def intersect(text, *unused):
    first, second = (set(integers(line[len("set1") :])) for line in text.split("\n"))
    return str(sorted(first & second))


def add_counts(text):
    return json.dumps(sum((Counter(json.loads(line)) for line in text.split("\n")), Counter()))
