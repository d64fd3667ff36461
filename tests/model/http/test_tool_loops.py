"""Tool loops through the server, against mocks that enforce what each service is reported to."""

import json

import pytest
from support import services
from support.server import Response, calling, choice, error, events, streamed
from support.serving import tool

TOOLS = [tool("read", path="string"), tool("clock")]
READ = ("read", {"path": "a"})
ASK = [{"role": "user", "content": "Read a."}]
UNSIGNED = "skip_thought_signature_validator"
BLOCKS = [
    {"type": "thinking", "thinking": " Look at a.\n", "signature": "SIG1"},
    {"type": "redacted_thinking", "data": "SEALED"},
    {"type": "thinking", "thinking": "", "signature": "SIG2"},
]
DETAILS = [
    {"type": "reasoning.text", "text": "so so on", "signature": "S", "format": "f", "index": 0},
    {"type": "reasoning.encrypted", "data": "ONE", "id": "a", "index": 0},
    {"type": "reasoning.encrypted", "data": "TWO", "id": "b", "index": 0},
]
SIGNED = {"google": {"thought_signature": "SIG"}}


@pytest.fixture
def through(serve, service):
    """Starts a mock as that service, or as an unknown one, and a server in front of it."""

    def start(name, script, *flags):
        model = serve(script)
        if name:
            return model, service(*flags, env=services.environment(name, model))
        return model, service(*model.flags, *flags)

    return start


def earlier(request):
    return [it for it in request.body["messages"] if it["role"] == "assistant"]


def first_reply(request, members, pieces=None, **of_call):
    """A call with those members. In a stream they come as `pieces`, and the call's come last."""
    entry = calling(READ)
    (call,) = entry["message"]["tool_calls"]
    if request.body.get("stream"):
        late = {"tool_calls": [{"index": 0, **of_call}]}
        return streamed([*(pieces or [members]), {"tool_calls": [{"index": 0, **call}]}, late])
    call |= of_call
    entry["message"] |= members
    return [entry] * request.n


def done(request):
    return streamed(["Done."]) if request.body.get("stream") else "Done."


def groq(request):
    for name in {name for it in earlier(request) for name in it}:
        if name not in ("role", "content", "tool_calls", "reasoning"):
            return error(400, f"'messages.1' : property '{name}' is unsupported")
    return done(request) if earlier(request) else first_reply(request, {"reasoning": "Hm."})


def deepseek(request):
    if not all(it.get("reasoning_content") for it in earlier(request)):
        return error(400, "The `reasoning_content` in the thinking mode must be passed back.")
    return done(request) if earlier(request) else first_reply(request, {"reasoning_content": "Hm."})


def gemini(request):
    if not earlier(request):
        return first_reply(request, {}, extra_content=SIGNED)
    given = earlier(request)[0]["tool_calls"][0].get("extra_content")
    if not given:
        return error(400, "Function call is missing a thought_signature in functionCall parts.")
    is_valid = given["google"]["thought_signature"] in ("SIG", UNSIGNED)
    return done(request) if is_valid else error(400, "Corrupted thought signature.")


def openrouter(request):
    if not earlier(request):
        text = DETAILS[0] | {"signature": None}
        parts = [text | {"text": it} for it in ("so ", "so ", "on")]
        parts += [{"type": "reasoning.text", "signature": "S", "index": 0}, *DETAILS[1:]]
        pieces = [{"reasoning_details": [it]} for it in parts]
        return first_reply(request, {"reasoning_details": DETAILS}, pieces)
    given = earlier(request)[0].get("reasoning_details")
    if given and (given == DETAILS or given[0]["data"] == UNSIGNED):
        return done(request)
    raw = "Gemini models require OpenRouter reasoning details to be preserved in each request."
    return error(400, "Provider returned error", metadata={"raw": raw})


def unheard_of(request):
    state = {"note": "ab", "version": "v1", "turn": 1}
    if not earlier(request):
        pieces = [{"state": state | {"note": it}} for it in "ab"]
        return first_reply(request, {"state": state, "annotations": []}, pieces, seal="X")
    (given,) = earlier(request)
    return done(request) if (given["state"], given["tool_calls"][0]["seal"]) == (state, "X") else ""


def claude_says(request, blocks, **usage):
    stop = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    usage |= {"input_tokens": 10, "output_tokens": 50}
    if not request.body.get("stream"):
        return Response({"content": blocks, "stop_reason": stop, "usage": usage})
    stream = []
    for index, block in enumerate(blocks):
        later = {k: v for k, v in block.items() if k in ("thinking", "signature", "text")}
        start = block | dict.fromkeys(later, "")
        deltas = [{k: it} for k, v in later.items() for it in ([v] if k == "signature" else v)]
        if "input" in block:
            start, deltas = block | {"input": {}}, [{"partial_json": json.dumps(block["input"])}]
        stream.append({"type": "content_block_start", "index": index, "content_block": start})
        stream += [{"type": "content_block_delta", "index": index, "delta": it} for it in deltas]
    return events(
        *stream, {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    )


USE = {"type": "tool_use", "id": "toolu_1", "name": READ[0], "input": READ[1]}


def thinks(request):
    return request.body.get("thinking", {}).get("type") == "enabled"


def anthropic(request):
    if not earlier(request):
        return claude_says(request, [*BLOCKS, USE])
    given = [it for it in earlier(request)[0]["content"] if "thinking" in it["type"]]
    if given and given != BLOCKS:
        return error(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    if thinks(request) and not given:
        return error(400, "Expected `thinking` or `redacted_thinking`, but found `tool_use`.")
    return claude_says(request, [{"type": "text", "text": "Done."}])


def message_of(reply):
    """As a client gathers it, from a stream too."""
    assert reply.status == 200, reply.text
    if not reply.events:
        return reply.message
    message = {}
    for event in reply.events:
        for name, value in event["choices"][0]["delta"].items():
            message[name] = message[name] + value if name in message else value
    return message


def second_turn(message):
    result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": "text"}
    return [*ASK, message, result]


def bare(message):
    calls = [{k: it[k] for k in ("id", "type", "function")} for it in message["tool_calls"]]
    return {"role": "assistant", "content": None, "tool_calls": calls}


RULES = [anthropic, groq, deepseek, gemini, openrouter]


@pytest.mark.parametrize("rule", RULES)
def test_a_service_gets_back_what_it_wants_and_a_client_may_drop_that(through, rule):
    model, front = through(rule.__name__, rule, "--think", "on")
    for strategy, stream in ("io", False), ("io", True), ("cot-sc:n=2", True):
        keys = {"model": f"chat/{strategy}", "tools": TOOLS, "stream": stream}
        message = message_of(front.chat(messages=ASK, **keys))
        dropped = front.chat(messages=second_turn(bare(message)), **keys)
        assert message_of(dropped)["content"] == "Done."
        model.requests.clear()
        assert message_of(front.chat(messages=second_turn(message), **keys))["content"] == "Done."
        assert sum(request.n for request in model.requests) == (1 if strategy == "io" else 2)
        (sent,) = earlier(model.requests[0])
        assert UNSIGNED not in str(sent)
        assert rule is not anthropic or (
            thinks(model.requests[0]) and sent["content"][:3] == BLOCKS
        )
        assert rule is not groq or sent["reasoning"] == "Hm."
        assert rule is not deepseek or sent["reasoning_content"] == "Hm."


@pytest.mark.parametrize("rule", [unheard_of, groq, deepseek, gemini, openrouter])
def test_so_does_a_server_that_is_known_only_by_its_address(through, rule):
    _, front = through(None, rule)
    for stream in False, True:
        message = message_of(front.chat(messages=ASK, tools=TOOLS, stream=stream))
        assert "annotations" not in message
        echoed = message | {"refusal": None, "audio": None}
        for sent in [echoed] if rule is unheard_of else [echoed, bare(message)]:
            assert front.chat(messages=second_turn(sent), tools=TOOLS).content == "Done."


@pytest.mark.parametrize("rule", RULES)
def test_a_chat_that_began_with_other_services_goes_on(through, rule):
    message = calling(READ)["message"] | {"reasoning_content": "Hm.", "reasoning_details": DETAILS}
    message["thinking_blocks"] = [BLOCKS[0] | {"signature": "OTHER"}, {"thinking": "unsigned"}, 7]
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "OTHER"}}
    _, front = through(rule.__name__, rule, "--think", "on")
    assert front.chat(messages=second_turn(message), tools=TOOLS).content == "Done."


def test_the_members_are_the_winners_and_are_stored_without_the_key(reckon, serve):
    drawn = [calling(("clock", {})), calling(READ), calling(READ)]
    for i, entry in enumerate(drawn):
        entry["message"]["sealed"] = [i, services.KEY]
    model = serve(drawn)
    words = ["solve", "chat", "--json", "-s", "cot-sc:n=3", "--field", "messages=q"]
    words += ["--field", f"tools={json.dumps(TOOLS)}"]
    for flags in [], ["--replay"]:
        result = reckon(*words, *flags, env=services.environment("openai", model))
        assert result["message"]["sealed"] == [1, "[key]"]
    assert len(model.requests) == 1


def piece(name=None, arguments=None, **keys):
    return {"function": {"name": name, "arguments": arguments}, **keys}


A, B = '{"path": "a}{\\""}', '{"path": "b"}'


def test_calls_are_told_apart_however_a_stream_numbers_them(through):
    both = [("read", A), ("read", B)]
    cases = [
        ([piece("read", A, index=0), piece("read", B, index=0)], both),
        ([piece("read", A), piece("read", B)], both),
        ([piece("read", A, index=0, id="x"), piece("read", B, index=0, id="x")], both),
        ([piece("read", A, index=0), piece("read", A, index=0)], [both[0]] * 2),
        ([piece("read", it, index=0) for it in A + B], both),
        (
            [piece(*it, index=0, id="") for it in [("read", ""), ("", A), ("read", ""), ("", B)]],
            both,
        ),
        ([piece("clock", "", index=0), piece("read", B, index=0)], [("clock", "{}"), both[1]]),
        ([piece("read", A, index=0, id="x")] * 2, both[:1]),
        ([piece("read", index=0), *(piece(None, it, index=0, id=it) for it in B)], both[1:]),
        ([piece(None, B, index=0), piece("read", index=0, id="x")], both[1:]),
        (
            [piece("read", index=0, id=it) for it in "xy"]
            + [piece(None, A, index=0, id="x"), piece(None, B, index=0, id="y")],
            both,
        ),
    ]
    _, front = through(
        None, lambda r: streamed({"tool_calls": [it]} for it in cases[int(r.prompt)][0])
    )
    for i, (_, expected) in enumerate(cases):
        calls = message_of(front.chat(text=str(i), tools=TOOLS, stream=True))["tool_calls"]
        assert [tuple(it["function"].values()) for it in calls] == expected, i
        assert len({it["id"] for it in calls} - {""}) == len(calls)


@pytest.mark.parametrize("takes", ["none", None])
def test_tools_go_with_the_reasoning_effort_that_the_model_takes(through, takes):
    def script(request):
        if "tools" in request.body and request.body.get("reasoning_effort") != takes:
            words = "Function tools with reasoning_effort are not supported for gpt-5.6."
            return error(400, words, param="reasoning_effort")
        return [calling(READ)]

    model, front = through("openai", script)
    for keys in {}, {"reasoning_effort": "high"}:
        assert front.chat(tools=TOOLS, **keys).calls == [READ]
    front.chat("chat/io", reasoning_effort="high")
    assert model.requests[-1].body["reasoning_effort"] == "high"


def test_an_agents_effort_is_left_out_for_a_model_that_does_not_reason(through):
    def script(request):
        is_asked = request.body.get("reasoning_effort", "none") != "none"
        return error(400, '"m" does not support thinking') if is_asked else "1"

    model, front = through("ollama", script)
    assert front.chat("chat/io", reasoning_effort="high").content == "1"
    assert len(model.requests) == 2


FORCED = [
    ("required", "You must call a function now."),
    ({"type": "function", "function": {"name": "read"}}, "You must call the function read now."),
]


@pytest.mark.parametrize("name", ["anthropic", "openrouter", None])
def test_a_call_that_cannot_be_forced_is_asked_for_in_words_and_still_checked(through, name):
    def script(request):
        given = request.body.get("tool_choice", {"type": "auto"})
        if given != {"type": "auto"} and name == "openrouter":
            return error(404, "No endpoints found that support the provided 'tool_choice' value.")
        if given != {"type": "auto"}:
            return error(
                400, 'tool_choice: type "tool" and "any" are not supported for this model.'
            )
        talks = "Talk" in str(request.body)
        if name == "anthropic":
            return claude_says(request, [{"type": "text", "text": "No."} if talks else USE])
        return [choice("No.") if talks else calling(READ)]

    model, front = through(name, script)
    for forced, note in FORCED:
        assert front.chat(tools=TOOLS, tool_choice=forced).calls == [READ]
        assert note in str(model.requests[-1].body["messages"][-1])
    talk = front.chat(text="Talk.", tools=TOOLS, tool_choice="required")
    assert talk["reckon"]["status"] == "unsolved"


@pytest.mark.parametrize("name", ["anthropic", "deepseek"])
def test_thinking_gives_way_to_a_forced_call_in_that_request_alone(through, name):
    def script(request):
        if thinks(request) and request.body.get("tool_choice") in ("required", {"type": "any"}):
            return error(400, "Thinking may not be enabled when tool_choice forces tool use.")
        return claude_says(request, [USE]) if name == "anthropic" else [calling(READ)]

    model, front = through(name, script, "--think", "on")
    assert front.chat(tools=TOOLS, tool_choice="required").calls == [READ]
    assert front.chat(tools=TOOLS).calls == [READ]
    assert [thinks(request) for request in model.requests] == [True, False, True]
    assert model.requests[1].body["tool_choice"] == model.requests[0].body["tool_choice"]


def test_allowed_tools_are_the_only_ones_offered(through):
    model, front = through(None, [calling(("clock", {})), calling(READ)])
    allowed = {"mode": "required", "tools": [{"type": "function", "function": {"name": "read"}}]}
    keys = {"tools": TOOLS, "tool_choice": {"type": "allowed_tools", "allowed_tools": allowed}}
    assert front.chat("cot-sc:n=2", **keys).calls == [READ]
    assert (model.requests[0].body["tools"], model.requests[0].body["tool_choice"]) == (
        TOOLS[:1],
        "required",
    )
    assert front.chat(**keys | {"tools": TOOLS[1:]})["error"]["param"] == "tool_choice"


def marks(request):
    """The places that are marked for Anthropic's cache."""
    messages = enumerate(request.body["messages"])
    found = [i for i, it in messages if "cache_control" in it["content"][-1]]
    return ["system"] * ("cache_control" in str(request.body.get("system"))) + found


def test_what_a_chat_will_repeat_is_marked_for_anthropics_cache(through):
    def script(request):
        if "no marks" in str(request.body) and marks(request):
            return error(400, "cache_control: Extra inputs are not permitted")
        return claude_says(request, [{"type": "text", "text": "Answer: 1"}])

    model, front = through("anthropic", script)
    long = "word " * 9600
    loop = [{"role": "system", "content": long}, *second_turn(calling(READ)["message"])]
    for keys, expected in [
        ({"model": "chat/cot-sc:n=5", "text": long + "no marks"}, None),
        ({"model": "chat/cot-sc:n=5", "text": long}, [0]),
        ({"model": "chat/io", "messages": loop, "tools": TOOLS}, ["system", 0, 2]),
        ({"model": "chat/io", "text": long}, []),
        ({"model": "chat/cot-sc:n=2", "tools": TOOLS}, []),
    ]:
        model.requests.clear()
        assert front.chat(**keys).content == "Answer: 1"
        assert expected is None or all(marks(it) == expected for it in model.requests)
        if expected == [0]:  # so that the others can follow as soon as it has begun
            assert model.requests[0].body["stream"]


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_anthropics_thinking_tokens_are_counted(reckon, serve, flags):
    blocks = [BLOCKS[2], {"type": "text", "text": "7"}]
    model = serve(lambda r: claude_says(r, blocks, output_tokens_details={"thinking_tokens": 42}))
    env = services.environment("anthropic", model)
    usage = reckon("solve", "math", "q", "-s", "io", "--json", *flags, env=env)["usage"]
    assert (usage["completion_tokens"], usage["reasoning_tokens"]) == (50, 42)


def test_a_tools_numbers_reach_anthropic_with_every_digit(through):
    bounded = tool("seek", at="number")
    bounded["function"]["parameters"]["properties"]["at"] |= {"minimum": 0.1 + 0.2}
    model, front = through("anthropic", lambda request: claude_says(request, [USE]))
    front.chat(tools=[bounded])
    assert model.requests[0].body["tools"][0]["input_schema"] == bounded["function"]["parameters"]
