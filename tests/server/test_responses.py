"""POST /v1/responses, over plain HTTP. test_serve_clients.py has it under the SDKs."""

import json

from support.server import calling, choice, streamed

CLOCK = {"type": "function", "name": "clock", "parameters": {"type": "object"}, "strict": None}


def space(name, *tools):
    return {"type": "namespace", "name": name, "description": "Some tools.", "tools": tools}


def respond(front, **keys):
    return front.ask(json.dumps({"model": "chat/io", "input": "q"} | keys), "/v1/responses")


def test_items_become_messages_and_the_reply_items(serve, service):
    model = serve([calling(("clock", {}), content="Again.")])
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": "Time?"}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "call_0", "name": "clock", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "call_0", "output": "noon"},
    ]
    reply = respond(
        service(*model.flags), input=items, instructions="Hi.", tools=[CLOCK], max_output_tokens=9
    )
    assert model.requests[0].body["messages"] == [
        {"role": "system", "content": "Hi."},
        {"role": "user", "content": "Time?"},
        calling(("clock", {}))["message"],
        {"role": "tool", "tool_call_id": "call_0", "content": "noon"},
    ]
    function = {"name": "clock", "parameters": {"type": "object"}}
    assert model.requests[0].body["tools"] == [{"type": "function", "function": function}]
    text, call = reply["output"]
    assert (text["content"][0]["text"], call["name"], call["call_id"]) == (
        "Again.",
        "clock",
        "call_0",
    )
    assert (reply["status"], reply["usage"]["total_tokens"], reply["tools"]) == (
        "completed",
        15,
        [CLOCK],
    )


def test_hosted_tools_are_left_out_and_the_others_become_functions(serve, service):
    def script(request):
        names = [it["function"]["name"] for it in request.body["tools"]]
        return [calling(*((name, {"input": "a\nb"}) for name in names))]

    model = serve(script)
    front = service(*model.flags)
    long = "mcp__" + "server" * 12
    patch = {"type": "custom", "name": "patch", "format": {"syntax": "regex", "definition": "a+"}}
    tools = [{"type": "web_search"}, space("time", CLOCK), space(long, CLOCK), patch]
    reply = respond(front, tools=tools)
    assert [(it["type"], it.get("namespace"), it["name"]) for it in reply["output"]] == [
        ("function_call", "time", "clock"),
        ("function_call", long, "clock"),
        ("custom_tool_call", None, "patch"),
    ]
    assert (reply["output"][2]["input"], reply["reckon"]["ignored"]) == (
        "a\nb",
        ["tools.web_search"],
    )
    first, second, third = (it["function"] for it in model.requests[0].body["tools"])
    assert (first["name"], first["description"]) == ("time__clock", "Some tools.")
    assert len(second["name"]) == 64 and "a+" in json.dumps(third["parameters"])

    user = {"role": "user", "content": "q"}
    outputs = [
        {"type": f"{it['type']}_output", "call_id": it["call_id"], "output": "done"}
        for it in reply["output"]
    ]
    remark = {"role": "developer", "content": "Approved."}
    history = [user, {"type": "web_search_call"}, *reply["output"], remark, *outputs]
    allowed = {"type": "allowed_tools", "mode": "required", "tools": [patch]}
    respond(front, tools=tools, input=history, tool_choice=allowed)
    sent = model.requests[1].body
    roles = ["user", "assistant", "tool", "tool", "tool", "system"]
    assert [it["role"] for it in sent["messages"]] == roles
    calls = [it["function"] for it in sent["messages"][1]["tool_calls"]]
    assert [it["name"] for it in calls] == [first["name"], second["name"], "patch"]
    assert json.loads(calls[2]["arguments"]) == {"input": "a\nb"}
    assert ([it["function"] for it in sent["tools"]], sent["tool_choice"]) == ([third], "required")


def test_any_task_can_be_searched(serve, service):
    reply = respond(service(*serve("4 * 6 * 1 * 1").flags), model="game24/io", input="1 1 4 6")
    assert reply["reckon"]["verified"] and eval(reply["output"][0]["content"][0]["text"]) == 24


def test_a_stream_has_each_event_in_order(serve, service):
    reply = respond(service(*serve(lambda request: streamed(["a", "b"])).flags), stream=True)
    assert [event["type"].removeprefix("response.") for event in reply.events] == [
        *["created", "in_progress", "output_item.added", "content_part.added"],
        *["output_text.delta", "output_text.delta", "output_text.done", "content_part.done"],
        *["output_item.done", "completed"],
    ]
    assert [event["sequence_number"] for event in reply.events] == list(range(10))
    assert reply.text.startswith("event: response.created\n")


def test_a_limit_makes_it_incomplete_and_a_broken_stream_fails(serve, service):
    def script(request):
        return streamed(["a"], None) if request.body.get("stream") else [choice("a", "length")]

    front = service(*serve(script).flags)
    assert respond(front, max_output_tokens=1)["incomplete_details"] == {
        "reason": "max_output_tokens"
    }
    assert respond(front, stream=True).events[-1]["response"]["status"] == "failed"


def test_what_needs_state_or_is_malformed_is_refused_by_name(serve, service):
    model = serve("1")
    front = service(*model.flags)
    picture = [{"role": "user", "content": [{"type": "input_image", "image_url": model.url}]}]
    for keys, words in [
        ({"previous_response_id": "resp_1"}, "'previous_response_id'"),
        ({"conversation": "c"}, "'conversation'"),
        ({"background": True}, "'background'"),
        ({"tools": [{"type": "web_search"}], "tool_choice": "required"}, "no 'tools'"),
        ({"tools": [CLOCK | {"name": "a__clock"}, space("a", CLOCK)]}, "both be called"),
        ({"tools": [{"type": "custom"}]}, "'name'"),
        ({"input": [{"role": "user", "content": [{"type": "input_file"}]}]}, "input[0].content[0]"),
        ({"input": [{"type": "item_reference", "id": "x"}]}, "'item_reference'"),
        ({"input": picture}, "not text"),
        ({"input": 3}, "'input'"),
    ]:
        reply = respond(front, **keys)
        assert reply.status == 400 and words in reply["error"]["message"], reply.text
    assert model.requests == []
