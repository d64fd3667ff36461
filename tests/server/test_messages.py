"""POST /v1/messages, over plain HTTP. test_agents.py has it under Anthropic's SDK."""

import json

from support import services
from support.server import calling, choice, error, in_turn, streamed

USER = [{"role": "user", "content": "q"}]
CLOCK = {"name": "clock", "description": "The time.", "input_schema": {"type": "object"}}
THINKING = {"type": "enabled", "budget_tokens": 2000}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def send(front, path="/v1/messages?beta=true", headers=None, **keys):
    body = {"model": "chat/io", "max_tokens": 50, "messages": USER} | keys
    return front.ask(json.dumps(body), path, headers)


def test_blocks_become_messages_and_the_reply_blocks(serve, service):
    model = serve([calling(("clock", {"zone": "UTC"}), content="Again.")])
    uses = [{"type": "tool_use", "id": f"call_{i}", "name": "clock", "input": {}} for i in (0, 1)]
    searched = [{"type": "server_tool_use", "id": "s"}, {"type": "web_search_tool_result"}]
    document = {"type": "document", "title": "Notes", "source": {"type": "text", "data": "Late."}}
    pdf = {"type": "document", "source": {"type": "base64", "data": "AA=="}}
    answers = [
        {"type": "tool_result", "tool_use_id": "call_0", "content": [text("noon"), pdf]},
        text("Hurry."),
        {"type": "tool_result", "tool_use_id": "call_1", "content": "no", "is_error": True},
    ]
    reply = send(
        service(*model.flags),
        system=[
            text("x-anthropic-billing-header: cch=1f3a;"),
            text("Be brief.", cache_control={"type": "ephemeral"}),
            text("No jokes."),
        ],
        messages=[
            {"role": "user", "content": [document, text("Time?")]},
            {"role": "assistant", "content": searched + uses},
            {"role": "user", "content": answers},
        ],
        tools=[CLOCK, {"type": "web_search_20250305", "name": "web_search"}],
        tool_choice={"type": "any", "disable_parallel_tool_use": True},
        stop_sequences=["END"],
        top_k=3,
        output_config={"effort": "max"},
        metadata={"user_id": "ann"},
    )
    function = {"name": "clock", "description": "The time.", "parameters": {"type": "object"}}
    left_out = "[An image or file was here, which this model cannot be shown.]"
    assert model.requests[0].body == {
        "model": "scripted",
        "messages": [
            {"role": "system", "content": "Be brief.\nNo jokes."},
            {"role": "user", "content": "Notes\nLate.\nTime?"},
            calling(("clock", {}), ("clock", {}))["message"],
            {"role": "tool", "tool_call_id": "call_0", "content": f"noon\n{left_out}"},
            {"role": "tool", "tool_call_id": "call_1", "content": "The call failed.\nno"},
            {"role": "user", "content": "Hurry."},
        ],
        "tools": [{"type": "function", "function": function}],
        "tool_choice": "required",
        "parallel_tool_calls": False,
        "stop": ["END"],
        "top_k": 3,
        "max_tokens": 50,
        "reasoning_effort": "high",
    }
    use = {"type": "tool_use", "id": "call_0", "name": "clock", "input": {"zone": "UTC"}}
    assert (reply["content"], reply["stop_reason"]) == ([text("Again."), use], "tool_use")
    assert reply["reckon"]["ignored"] == ["metadata", "tools.web_search_20250305"]


def test_a_stream_has_each_event_in_order(serve, service):
    front = service(*serve(lambda r: streamed([{"reasoning_content": "Hm."}, "a", "b"])).flags)
    reply = send(front, stream=True, thinking=THINKING)
    assert [it.get("delta", {}).get("type", it["type"]) for it in reply.events] == [
        "message_start",
        *["content_block_start", "thinking_delta", "signature_delta", "content_block_stop"],
        *["content_block_start", "text_delta", "text_delta", "content_block_stop"],
        *["message_delta", "message_stop"],
    ]
    assert reply.text.startswith("event: message_start\n")
    assert reply.events[-2]["delta"]["stop_reason"] == "end_turn"


def test_thinking_is_shown_only_to_a_client_that_asks(serve, service):
    front = service(*serve("<think>Hm.</think>Yes.").flags)
    assert send(front, thinking=THINKING)["content"][0]["thinking"] == "Hm."
    for thinking in None, {"type": "disabled"}, THINKING | {"display": "omitted"}:
        assert send(front, thinking=thinking)["content"] == [text("Yes.")]


def test_blocks_that_anthropic_signed_go_back_to_it(serve, service):
    model = serve(lambda request: services.anthropic_message(request, "Fine."))
    signed = [{"type": "thinking", "thinking": "Hm.", "signature": "S"}, text("Hello.")]
    turns = [*USER, {"role": "assistant", "content": signed}, *USER]
    send(service(env=services.environment("anthropic", model)), messages=turns)
    assert model.requests[0].body["messages"][1]["content"] == signed


def test_each_ending_has_its_reason(serve, service):
    replies = [choice("a", "length")], [choice("", "content_filter")], [calling(("clock", "{"))]
    front = service(*serve(in_turn(*replies)).flags)
    cut, refused, broken = (send(front, tools=[CLOCK]) for _ in replies)
    assert (cut["stop_reason"], refused["stop_reason"]) == ("max_tokens", "refusal")
    assert broken["content"][0]["input"] == {"INVALID_JSON": "{"}
    assert broken["reckon"]["status"] == "unsolved"


def test_any_task_can_be_searched_and_a_format_is_kept(serve, service):
    model = serve(in_turn("4 * 6 * 1 * 1", 'Here: {"a": 1}'))
    front = service(*model.flags)
    reply = send(front, model="game24/io", messages=[{"role": "user", "content": "1 1 4 6"}])
    assert reply["reckon"]["verified"] and eval(reply["content"][0]["text"]) == 24
    form = {"type": "json_schema", "schema": {"type": "object"}}
    assert send(front, output_config={"format": form})["content"] == [text('{"a":1}')]


def test_tokens_are_counted_with_no_call(serve, service):
    model = serve("1")
    front = service(*model.flags)

    def count(**keys):
        return send(front, "/v1/messages/count_tokens", max_tokens=None, **keys)["input_tokens"]

    for name in "chat/io", "cot":
        assert 400 <= count(model=name, system="word " * 400) - count(model=name) <= 600
    assert count(tools=[CLOCK]) > count() > 0 and model.requests == []


def test_errors_have_anthropics_form_and_the_key_its_header(serve, service):
    model = serve(error(401, "no"))
    front = service(*model.flags, env={"RECKON_API_KEY": "key"})
    key = {"x-api-key": "key", "Authorization": "Bearer other"}
    pdf = {"type": "document", "source": {"type": "base64", "data": "AA=="}}
    linked = {"type": "image", "source": {"type": "url", "url": model.url}}
    for keys, words in [
        ({"messages": []}, "'messages'"),
        ({"messages": [{"role": "tool", "content": "a"}]}, "messages[0] needs a 'role'"),
        ({"messages": [{"role": "user"}]}, "messages[0] needs 'content'"),
        ({"messages": [{"role": "user", "content": [text("a"), pdf]}]}, "content[1]"),
        ({"messages": [{"role": "user", "content": [3]}]}, "content[0]"),
        ({"messages": [{"role": "user", "content": [linked]}]}, "not text"),
        ({"messages": [{"role": "user", "content": [{"type": "tool_use"}]}]}, "'tool_use'"),
        ({"messages": [{"role": "assistant", "content": [{"type": "tool_use"}]}]}, "'id'"),
        ({"system": [3]}, "'system'"),
        ({"tools": [{"name": "f"}]}, "'input_schema'"),
        ({"tools": [CLOCK], "tool_choice": "auto"}, "'tool_choice'"),
        ({"output_config": {"format": {"type": "regex"}}}, "json_schema"),
        ({"max_tokens": "many"}, "'max_tokens'"),
    ]:
        reply = send(front, headers=key, **keys)
        assert (reply.status, reply["type"]) == (400, "error"), reply.text
        assert reply["error"]["type"] == "invalid_request_error"
        assert words in reply["error"]["message"]
    assert model.requests == []
    for reply, status, kind in [
        (send(front), 401, "authentication_error"),
        (send(front, headers={"x-api-key": "wrong"}), 401, "authentication_error"),
        (send(front, headers=key, model="claude"), 404, "not_found_error"),
        (send(front, "/v1/messages/batches", key), 404, "not_found_error"),
        (send(front, headers=key), 502, "api_error"),
    ]:
        assert (reply.status, reply["error"]["type"]) == (status, kind)
