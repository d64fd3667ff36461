"""What must survive the way from a client of one protocol to a service of another, and back."""

import json
import time

import pytest
from support import services
from support.server import STALL, Response, choice, error, events, in_turn, streamed
from support.serving import tool

USER = {"role": "user", "content": "q"}
READ = tool("read", path="string")
CLOSED = {"type": "object", "properties": {}, "additionalProperties": False}
STRICT = {"name": "read", "input_schema": CLOSED, "strict": True}


def message(front, **keys):
    body = {"model": "chat/io", "max_tokens": 9000, "messages": [USER]} | keys
    return front.ask(json.dumps(body), "/v1/messages")


def response(front, **keys):
    return front.ask(json.dumps({"model": "chat/io", "input": "q"} | keys), "/v1/responses")


def claude_says(*blocks, reason="end_turn", **more):
    return Response({"content": blocks, "stop_reason": reason, **more})


def text(words):
    return {"type": "text", "text": words}


@pytest.fixture
def through(serve, service):
    def start(name, script, *flags):
        model = serve(script)
        return model, service(*flags, env=services.environment(name, model))

    return start


def test_arguments_keep_every_digit_to_and_from_anthropic(through):
    arguments = {"path": "a", "id": 2**70 + 1, "days": 2}
    use = {"type": "tool_use", "id": "t", "name": "read", "input": arguments}
    model, front = through("anthropic", claude_says(use, reason="tool_use"))
    said = front.chat(tools=[READ]).message
    function = said["tool_calls"][0]["function"]
    assert function["arguments"] == json.dumps(arguments, separators=(",", ":"))
    for given in arguments, {"path": "a\0"}:
        function["arguments"] = json.dumps(given)
        result = {"role": "tool", "tool_call_id": "t", "content": "text"}
        front.chat(tools=[READ], messages=[USER, said, result])
        assert model.requests[-1].body["messages"][1]["content"][0]["input"] == given


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("anthropic", claude_says(text("a"), reason="stop_sequence", stop_sequence="END")),
        ("vllm", [choice("a", stop_reason="END")]),
        ("sglang", [choice("a", matched_stop="END")]),
        ("openai", [choice("aEND b", "length")]),
    ],
)
def test_a_stop_sequence_is_named(through, name, reply):
    model, front = through(name, reply)
    keys = {"stop_sequences": ["HALT", "END"], "seed": 1}
    whole, stored = message(front, **keys), message(front, **keys)
    assert whole["content"] == [text("a")] and len(model.requests) == 1
    for it in whole, stored, message(front, stream=True, **keys).events[-2]["delta"]:
        assert (it["stop_reason"], it["stop_sequence"]) == ("stop_sequence", "END")


@pytest.mark.parametrize(
    ("fault", "status", "code", "kind", "wait"),
    [
        (error(429, "Slow", {"retry-after": 300}), 429, "rate_limit_exceeded", "rate_limit", "300"),
        (error(429, "Slow"), 429, "rate_limit_exceeded", "rate_limit", "1"),
        (error(529, "Busy"), 503, "server_is_overloaded", "overloaded", "1"),
        (error(402, "No credit"), 429, "insufficient_quota", "rate_limit", None),
        (error(401, "No key"), 502, "upstream_error", "api", None),
    ],
)
def test_a_client_is_told_what_the_service_lacks(through, fault, status, code, kind, wait):
    _, front = through("openai", fault, "--retries", 0)
    reply = front.chat("chat/io")
    assert (reply.status, reply["error"]["code"]) == (status, code)
    assert reply.headers["retry-after"] == wait
    assert reply.headers["x-should-retry"] == (None if wait else "false")
    if wait != "1":  # a rate limit holds the next request back
        assert message(front, stream=True)["error"]["type"] == kind + "_error"


def test_an_overload_in_the_middle_of_a_stream_keeps_its_name(through):
    begun = {"type": "content_block_delta", "delta": {"text": "Once"}}
    failed = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    _, front = through("anthropic", events(begun, failed))
    assert message(front, stream=True).events[-1]["error"]["type"] == "overloaded_error"
    failure = response(front, stream=True).events[-1]["response"]["error"]
    assert failure["code"] == "server_is_overloaded"
    assert failure["message"].endswith("try again in 1s")


def test_a_clients_thinking_reaches_the_service_unless_the_server_has_chosen(through):
    enabled = {"type": "enabled", "budget_tokens": 2000}
    shown = {"type": "adaptive", "display": "summarized"}
    claude, front = through("anthropic", claude_says(text("a")))
    for thinking in enabled, shown, {"type": "disabled"}:
        message(front, thinking=thinking)
        assert (claude.requests[-1].body["thinking"], claude.requests[-1].limit) == (thinking, 9000)
    for name, flags, sent in [
        ("openai", [], {"reasoning_effort": "low"}),
        ("openrouter", [], {"reasoning": {"max_tokens": 2000}}),
        ("deepseek", [], {"thinking": {"type": "enabled"}}),
        ("openai", ["--think", "off"], {"reasoning_effort": "none"}),
    ]:
        model, front = through(name, "a", *flags)
        message(front, thinking=enabled)
        body = model.requests[0].body
        assert {k: v for k, v in body.items() if k.startswith(("reason", "think"))} == sent


def test_effort_strict_and_a_format_reach_anthropic_until_it_refuses_them(through):
    script = in_turn(
        error(400, "This model does not support the effort parameter."),
        error(400, "tools.0.custom: For 'integer' type, property 'minimum' is not supported"),
        error(400, "output_config.format.schema: this model takes none"),
        claude_says(text("{}")),
    )
    model, front = through("anthropic", script)
    form = {"type": "json_schema", "schema": CLOSED}
    reply = response(
        front,
        reasoning={"effort": "minimal"},
        text={"format": form | {"name": "a"}},
        tools=[{"type": "function", "name": "read", "parameters": CLOSED, "strict": True}],
    )
    first, *_, last = (request.body for request in model.requests)
    assert (first["output_config"], first["tools"]) == ({"effort": "low", "format": form}, [STRICT])
    assert "output_config" not in last and "strict" not in last["tools"][0]
    assert (reply["status"], len(model.requests)) == ("completed", 4)


def test_effort_and_strict_reach_openais_dialect_until_it_refuses_them(through):
    script = in_turn(
        error(400, "`reasoning_effort` must be one of `none` or `default`"),
        error(400, "Invalid schema for function 'read': 'required' is required"),
        "a",
    )
    model, front = through("groq", script)
    assert message(front, tools=[STRICT], output_config={"effort": "high"}).status == 200
    sent = [(it.body.get("reasoning_effort"), it.body["tools"][0]) for it in model.requests]
    got = [(effort, offered["function"].get("strict")) for effort, offered in sent]
    assert got == [("high", True), (None, True), (None, None)]


def test_an_agent_that_names_no_limit_has_room_for_a_file(through):
    model, front = through("openai", "a")
    tools = [{"type": "function", **READ["function"]}]
    for keys in {}, {"tools": tools}, {"tools": tools, "max_output_tokens": 50}:
        response(front, **keys)
    assert [request.limit for request in model.requests] == [4096, 16384, 50]


def test_a_reply_that_took_too_long_is_asked_for_as_a_stream(through):
    _, front = through(
        "openai", lambda r: streamed(["a"]) if r.body.get("stream") else STALL, "--timeout", 0.3
    )
    assert front.chat("chat/io").content == "a"


@pytest.mark.slow
def test_pings_keep_a_reply_that_has_begun_alive(through):
    def pieces():
        yield events({"type": "content_block_delta", "delta": {"text": "a"}}).body
        for _ in range(30):
            time.sleep(0.1)
            yield events({"type": "ping"}).body
        yield events({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}).body

    stream = Response(pieces(), headers={"content-type": "text/event-stream"})
    _, front = through("anthropic", stream, "--timeout", 2)
    assert message(front, stream=True).events[-1]["type"] == "message_stop"


def test_a_cap_on_seconds_that_was_set_holds_for_a_stream(through):
    _, front = through("openai", STALL, "--problem-budget", "seconds=0.2")
    assert "upstream_timeout" in front.chat("chat/io", stream=True).text


def test_thinking_between_text_and_calls_goes_back_to_its_place(through):
    thought = [{"type": "thinking", "thinking": "Hm.", "signature": it} for it in "ABC"]
    use = [{"type": "tool_use", "id": it, "name": "read", "input": {}} for it in "ab"]
    blocks = [thought[0], text("Café."), thought[1], text("So."), use[0], thought[2], use[1]]
    stream = events(
        *(
            {"type": "content_block_start", "index": i, "content_block": it}
            for i, it in enumerate(blocks)
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    )
    whole = claude_says(*blocks, reason="tool_use")
    model, front = through("anthropic", in_turn(whole, whole, stream, whole))
    tools = [{"name": "read", "input_schema": {}}]
    results = [{"type": "tool_result", "tool_use_id": it, "content": "text"} for it in "ab"]
    for _ in whole, stream:
        said = {"role": "assistant", "content": message(front, tools=tools)["content"]}
        message(front, tools=tools, messages=[USER, said, {"role": "user", "content": results}])
        assert model.requests[-1].body["messages"][1]["content"] == blocks


def test_a_call_that_is_written_as_text_keeps_every_digit(through):
    arguments = {"path": "a", "id": 2**70 + 1}
    call = json.dumps({"name": "read", "arguments": arguments})
    _, front = through("openai", in_turn(call, f'A 5" nail. <tool_call>{call}</tool_call>'))
    for _ in range(2):
        assert front.chat(tools=[READ]).calls == [("read", arguments)]
