"""A small puzzle, and a scripted model that routes, declares and translates it."""

from support.server import in_turn

OPENING = "Ann, Bob and Cy sit in a row."
FIRST, SECOND, QUESTION = "Ann is left of Bob.", "Cy is right of Bob.", "Who is in the middle?"
PUZZLE = f"{OPENING} {FIRST} {SECOND} {QUESTION}"
DECLARATION = "kind: row\nlist of people: Ann, Bob, Cy"
RIGHT = {
    FIRST: "Ann is left of Bob",
    SECOND: "Cy is right of Bob",
    QUESTION: "which of people is second?",
}


def role(request):
    first = request.body["messages"][0]["content"]
    if "\nSentence: " in f"\n{request.prompt}":
        return "translate"
    if "calculation:" in first:
        return "route"
    if any("list of people:" in message["content"] for message in request.body["messages"]):
        return "declare"
    return "program" if "Python" in first else "chain"


def roles(server):
    return [role(request) for request in server.requests]


def translator(sentences=None, **replies):
    """A list is the greedy reply, and then the sampled ones in turn. `replies` go by role."""
    replies = {"route": "puzzle", "declare": DECLARATION, "chain": "Answer: chain"} | replies
    known = RIGHT | (sentences or {}) | replies

    def script(request):
        is_sentence = role(request) == "translate"
        reply = known[request.prompt.rpartition("Sentence: ")[2] if is_sentence else role(request)]
        if not isinstance(reply, list):
            return reply
        sampled = in_turn(*reply[1:])
        greedy = request.body["temperature"] == 0
        return reply[0] if greedy else [sampled(request) for _ in range(request.n)]

    return script
