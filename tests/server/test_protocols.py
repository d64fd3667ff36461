"""What holds alike for chat completions, responses and messages."""

import json
import threading

import pytest
from support import services
from support.server import Response, calling, choice, completion, error, in_turn, streamed
from support.serving import tool

READ = tool("read", path="string")
USER = {"role": "user", "content": "Go on."}


class Completions:
    """The least client of a protocol: it returns the assistant's turns as they came."""

    path, history = "/v1/chat/completions", "messages"
    keep_alive = b": searching\n"

    def __init__(self):
        self.fixed = {"tools": [READ]}

    def turn(self, reply):
        if not reply.events:
            return [reply.message]
        message = {"role": "assistant", "content": "", "tool_calls": []}
        for event in reply.events:
            for key, value in event["choices"][0]["delta"].items():
                if key != "role":
                    message[key] = message[key] + value if key in message else value
        for call in message["tool_calls"]:
            del call["index"]
        return [message]

    def result(self, text):
        return {"role": "tool", "tool_call_id": "call_0", "content": text}

    def usage(self, reply):
        usage = (reply.events[-1] if reply.events else reply)["usage"]
        return usage["prompt_tokens"], usage["completion_tokens"]


class Responses:
    path, history = "/v1/responses", "input"
    keep_alive = b"event: response.in_progress\n"

    def __init__(self, **more):
        self.fixed = {"tools": [{"type": "function", **READ["function"]}], **more}

    def turn(self, reply):
        if not reply.events:
            return reply["output"]
        items = [it["item"] for it in reply.events if it["type"] == "response.output_item.done"]
        assert items == reply.events[-1]["response"]["output"]
        return items

    def result(self, text):
        return {"type": "function_call_output", "call_id": "call_0", "output": text}

    def usage(self, reply):
        usage = (reply.events[-1]["response"] if reply.events else reply)["usage"]
        return usage["input_tokens"], usage["output_tokens"]


class Messages:
    path, history = "/v1/messages", "messages"
    keep_alive = b"event: ping\n"

    def __init__(self, **more):
        schema = READ["function"]["parameters"]
        self.fixed = {"tools": [{"name": "read", "input_schema": schema}], **more}

    def turn(self, reply):
        blocks = [] if reply.events else reply["content"]
        for event in reply.events:
            if event["type"] == "content_block_start":
                blocks.append(event["content_block"])
            elif event["type"] == "content_block_delta":
                assert event["index"] == len(blocks) - 1
                key, piece = list(event["delta"].items())[1]
                if key == "partial_json":
                    blocks[-1]["input"] = json.loads(piece)
                else:
                    blocks[-1][key] += piece
        return [{"role": "assistant", "content": blocks}]

    def result(self, text):
        block = {"type": "tool_result", "tool_use_id": "call_0", "content": text}
        return {"role": "user", "content": [block]}

    def usage(self, reply):
        usage = (reply.events[-2] if reply.events else reply)["usage"]
        return usage["input_tokens"], usage["output_tokens"]


CLIENTS = [Completions(), Responses(), Messages()]
SHOWN_REASONING = [
    Responses(reasoning={"summary": "auto"}),
    Messages(thinking={"type": "adaptive"}),
]


def body(client, history, **keys):
    return json.dumps({"model": "chat/io", client.history: history} | client.fixed | keys)


def ask(front, client, history, **keys):
    return front.ask(body(client, history, **keys), client.path)


def second_turns(serve, service, name, script, last_words="Done."):
    """What the service gets after one call, from each client. A server that has never seen the
    first turn passes it on, so only the client can have kept anything."""
    model = serve(last_words)
    first, second = (service(env=services.environment(name, it)) for it in (serve(script), model))
    for client in CLIENTS + SHOWN_REASONING:
        for keys in {}, {"stream": True}, {"stream": True, "model": "chat/cot-sc:n=1"}:
            turn = client.turn(ask(first, client, [USER], **keys))
            ask(second, client, [USER, *turn, client.result("text")])
            yield model.requests[-1].body["messages"][1]


@pytest.mark.parametrize(
    ("name", "text", "of_message", "of_call"),
    [
        ("deepseek", "Looking.", {"reasoning_content": "Hm, é."}, {}),
        (
            "openrouter",
            None,
            {"reasoning_details": [{"type": "reasoning.encrypted", "data": "X"}]},
            {},
        ),
        ("gemini", "Looking.", {}, {"extra_content": {"google": {"thought_signature": "X"}}}),
        ("vllm", "Looking.", {"new_member": {"a": [1]}}, {"new_signature": "X"}),
    ],
)
def test_what_a_service_wants_back_comes_back(serve, service, name, of_message, of_call, text):
    call = calling(("read", '{"path":"a"}'))["message"]["tool_calls"][0] | of_call
    message = {"role": "assistant", **of_message, "content": text, "tool_calls": [call]}

    def script(request):
        if request.body.get("stream"):
            return streamed([{key: value} for key, value in message.items()], "tool_calls")
        return [{"message": message, "finish_reason": "tool_calls"}]

    for sent in second_turns(serve, service, name, script):
        assert sent | {"content": sent["content"] or None} == message


def test_anthropics_signed_blocks_come_back(serve, service):
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "SIGNED"},
        {"type": "redacted_thinking", "data": "HIDDEN"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "call_0", "name": "read", "input": {"path": "a"}},
    ]
    reply = Response({"content": blocks, "stop_reason": "tool_use"})
    for sent in second_turns(
        serve, service, "anthropic", reply, lambda r: services.anthropic_message(r, "Done.")
    ):
        assert sent["content"] == blocks


def test_members_that_litellm_has_moved_go_back_to_their_place(serve, service):
    model = serve("Fine.")
    said, details = {"role": "assistant", "content": "Hi."}, {"reasoning_details": [{"data": "X"}]}
    moved = said | {"provider_specific_fields": details | {"refusal": None}}
    ask(service(env=services.environment("openrouter", model)), Completions(), [USER, moved, USER])
    assert model.requests[0].body["messages"][1] == said | details


def test_a_damaged_seal_costs_only_what_it_held(serve, service):
    model = serve("Fine.")
    front = service(*model.flags)
    for sealed in "reckon1:", "reckon1:!!", "reckon1:eyJtZXNzYWdl", "reckon1:WzFd", "gAAAA":
        item = {"type": "reasoning", "summary": [], "encrypted_content": sealed}
        assert ask(front, Responses(), [USER, item, USER]).status == 200
        assert model.requests[-1].body["messages"] == [USER, USER]


def test_characters_that_a_cut_leaves_do_not_end_a_chat(serve, service):
    model = serve([calling(("read", {"path": "a"}))])
    front = service(*model.flags)
    for client in CLIENTS:
        turn = client.turn(ask(front, client, [USER]))
        output = "\ud83d a\0 \ude00 \U0001f600 \\u0000 RAW"
        sent = body(client, [USER, *turn, client.result(output)]).encode()
        assert front.ask(sent.replace(b"RAW", b"\xf0\x9f"), client.path).status == 200
        got = model.requests[-1].body["messages"][-1]["content"]
        assert got.rstrip("\ufffd") == "\ufffd a\ufffd \ufffd \U0001f600 \\u0000 "


@pytest.mark.parametrize("stream", [False, True])
def test_a_calls_numbers_keep_every_digit(serve, service, stream):
    arguments = {"path": "a", "id": 2**70, "x": 0.1234567890123456, "y": 0.1}
    model = serve([calling(("read", arguments))])
    front = service(*model.flags)
    for client in CLIENTS:
        turn = client.turn(ask(front, client, [USER], stream=stream))
        ask(front, client, [USER, *turn, client.result("text")])
        (call,) = model.requests[-1].body["messages"][1]["tool_calls"]
        assert json.loads(call["function"]["arguments"]) == arguments


@pytest.mark.parametrize("takes_n", [True, False])
def test_the_usage_of_a_vote_is_the_winners(serve, service, takes_n):
    def script(request):
        count = request.n if takes_n else 1
        return completion([calling(("read", {"path": "a"}))] * count, (3000, 20 * count))

    front = service(*serve(script).flags)
    for client in CLIENTS:
        for stream in True, False:
            reply = ask(front, client, [USER], model="cot-sc:n=4,early=off", stream=stream)
            assert client.usage(reply) == (3000, 20)
        total = reply["reckon"]["usage"]
        assert total["completion_tokens"] == 80
        assert total["prompt_tokens"] == (3000 if takes_n else 12000)


@pytest.mark.slow
def test_a_waiting_stream_is_kept_alive_and_then_gets_the_real_error(serve, service):
    release = threading.Event()
    too_long = error(400, "maximum context length is 9000 tokens")
    front = service(*serve(lambda request: release.wait(60) and too_long).flags)
    sent = [front.send(body(it, [USER], stream=True), it.path) for it in CLIENTS]
    replies = [connection.getresponse() for connection in sent]
    for client, reply in zip(CLIENTS, replies, strict=True):
        for _ in range(2 if isinstance(client, Responses) else 1):  # its first opens the stream
            assert all(iter(reply.readline, client.keep_alive))
    release.set()
    chat, response, message = (json.loads(it.read().split(b"data: ")[-1]) for it in replies)
    assert chat["error"]["code"] == response["response"]["error"]["code"]
    assert chat["error"]["code"] == "context_length_exceeded"
    assert message["error"]["type"] == "invalid_request_error"
    assert message["error"]["message"].startswith("prompt is too long")


def test_a_refusal_of_a_clients_own_member_is_a_400(serve, service):
    refusal = error(400, "Invalid value for 'parallel_tool_calls'", param="parallel_tool_calls")
    front = service(*serve(in_turn("Fine.", refusal)).flags)
    ask(front, Completions(), [USER])
    reply = ask(front, Completions(), [USER], parallel_tool_calls=False)
    assert (reply.status, reply["error"]["param"]) == (400, "parallel_tool_calls")
    assert ask(front, Responses(), [USER], parallel_tool_calls=False).status == 400
    single = {"type": "auto", "disable_parallel_tool_use": True}
    assert ask(front, Messages(), [USER], tool_choice=single).status == 400


PNG = {"type": "base64", "media_type": "image/png", "data": "AA=="}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
PICTURES = [
    IMAGE,
    {"type": "input_image", "image_url": IMAGE["image_url"]["url"]},
    {"type": "image", "source": PNG},
]
LOOK = {"type": "text", "text": "Look:"}


def with_pictures(serve, service):
    """For each client, a chat in which the user shows an image, and one in which a tool does."""
    front = service(*serve([calling(("read", {"path": "a"}))]).flags)
    for client, picture in zip(CLIENTS, PICTURES, strict=True):
        turn = client.turn(ask(front, client, [USER]))
        of_user = [{"role": "user", "content": [LOOK, picture]}]
        yield client, of_user, [USER, *turn, client.result([LOOK, picture])]


def test_images_reach_a_service_where_it_takes_them(serve, service):
    model, claude = serve("Fine."), serve(lambda r: services.anthropic_message(r, "Fine."))
    fronts = service(*model.flags), service(env=services.environment("anthropic", claude))
    for client, *chats in with_pictures(serve, service):
        assert {ask(front, client, chat).status for front in fronts for chat in chats} == {200}
        of_user, of_tool = (request.body["messages"] for request in model.requests[-2:])
        assert of_user[0]["content"] == [LOOK, IMAGE]
        assert of_tool[2]["content"].startswith("Look:\n")
        assert of_tool[3] == {"role": "user", "content": [IMAGE]}
        of_user, of_tool = (request.body["messages"] for request in claude.requests[-2:])
        assert of_user[0]["content"] == of_tool[2]["content"][0]["content"] == [LOOK, PICTURES[2]]


def test_a_model_that_sees_no_images_refuses_a_users_and_is_told_of_a_tools(serve, service):
    refusal = error(400, "this model does not support image input")
    model = serve(lambda request: refusal if "base64" in str(request.body) else "Fine.")
    front = service(*model.flags)
    for client, of_user, of_tool in with_pictures(serve, service):
        assert (ask(front, client, of_user).status, ask(front, client, of_tool).status) == (
            400,
            200,
        )
        assert "cannot be shown" in model.requests[-1].prompt


def test_a_model_of_ones_own_takes_no_image_from_the_user(engine):
    with pytest.raises(ValueError, match="only text"):
        engine(lambda request: "A cat.").solve(
            "chat", {"messages": [{"role": "user", "content": [IMAGE]}]}
        )


def test_reasoning_that_comes_after_text_splits_no_text(serve, service):
    deltas = [{"reasoning_content": "One."}, "A", {"reasoning_content": " Two."}, "B"]
    model = serve(lambda r: streamed(deltas) if r.body.get("stream") else [choice("Fine.")])
    front = service(env=services.environment("deepseek", model))
    client = SHOWN_REASONING[0]
    turn = client.turn(ask(front, client, [USER], stream=True))
    assert [item["type"] for item in turn] == ["reasoning", "message", "reasoning"]
    ask(front, client, [USER, *turn, USER])
    sent = model.requests[-1].body["messages"][1]
    assert (sent["content"], sent["reasoning_content"]) == ("AB", "One. Two.")
