"""A refusal of one client's request: what that client is told, and that no other one notices."""

import threading

import pytest
from support import services
from support.server import Response, calling, choice, error, events
from support.serving import question, receive, tool

TOOLS = [tool("read", path="string")]
FORMAT = {"type": "json_schema", "json_schema": {"name": "any", "schema": {"type": "object"}}}

REFUSALS = [
    "Unsupported value: 'temperature'",
    "Unsupported parameter: 'top_p'",
    "Invalid 'seed'",
    "Invalid 'stop': too many",
    "'n' must be at most 1",
    "'max_tokens' is not supported; use 'max_completion_tokens' instead",
    "max_tokens is too large. This model supports at most 100 completion tokens.",
    "Unknown field stream_options",
    "stream is not supported with this",
    "response_format is invalid",
    "reasoning_effort is invalid here",
    "chat_template_kwargs is unknown",
    "Function tools with reasoning_effort are not supported",
    "This tool_choice is not supported",
    "The `reasoning_content` in the thinking mode must be passed back",
    "Function call is missing a thought_signature",
    "'messages.1' : property 'reasoning_content' is unsupported",
    "Invalid",
]


@pytest.mark.parametrize("task", ["chat", "ask"])
def test_no_refusal_changes_another_clients_request(serve, service, task):
    refusals = []
    model = serve(lambda r: error(400, refusals.pop()) if refusals else "Answer: 1")
    front = service(*model.flags, "--think", "off", "--stream", "--top-p", 0.9, "--no-store")
    keys = {"model": f"{task}/cot-sc:n=2", "temperature": 0.5, "seed": 3, "stop": ["END"]}
    if task == "chat":
        said = calling(("read", {}))["message"] | {"reasoning_content": "Hm."}
        result = {"role": "tool", "tool_call_id": "call_0", "content": "text"}
        keys["messages"] = [{"role": "user", "content": "q"}, said, result]
        keys |= {"tools": TOOLS, "tool_choice": "required", "response_format": FORMAT}

    def first_sent():
        model.requests.clear()
        assert front.chat(**keys).status == 200
        return model.requests[0].body

    usual = first_sent()
    for words in REFUSALS:
        refusals.append(words)
        first_sent()
        assert words.startswith(("The", "Function call")) or model.requests[1].body != usual, words
        assert first_sent() == usual, words


def test_room_that_one_reply_needed_to_think_does_not_raise_a_clients_limit(serve, service):
    model = serve(lambda r: [choice("1") if r.limit > 5000 else choice("<think>Hm", "length")])
    front = service(*model.flags)
    assert front.chat("chat/io").content == "1"
    front.chat("chat/io", max_tokens=9)
    assert model.requests[-1].limit == 9


def test_one_clients_trial_holds_up_no_other(serve, service):
    both = threading.Barrier(2, timeout=60)

    def script(request):
        if request.n > 1:
            return error(400, "Invalid")
        both.wait()
        return "Answer: 1"

    front = service(*serve(script).flags)
    sent = [front.send(question("chat/cot-sc:n=2", text)) for text in "ab"]
    assert [receive(it).content for it in sent] == ["Answer: 1"] * 2


def test_a_clients_own_mistake_is_a_400_and_costs_one_call(serve, service):
    cases = [
        ({"top_k": -5}, error(400, "Unrecognized request argument supplied: top_k")),
        ({"top_p": 0.001}, error(400, "top_p must be in (0.01, 1]")),
        ({"temperature": 1.9}, error(400, "temperature must be between 0 and 1")),
        ({"reasoning_effort": "much"}, error(400, "Invalid value", param="reasoning_effort")),
        ({"tools": TOOLS}, error(422, "Invalid 'tools[0].function.name'")),
        ({"tools": TOOLS}, error(400, "messages.0: each call needs a result")),
        ({}, error(400, "It was filtered", code="content_filter")),
    ]
    refusals = [refusal for _, refusal in cases] * 2

    def script(request):
        return refusals.pop(0) if refusals else "Answer: 1"

    models = [serve(script), serve(script)]
    front = service(*models[0].flags, "--base-url", models[1].url)
    for stream in False, True:
        for keys, refusal in cases:
            reply = front.chat("chat/cot-sc:n=2", stream=stream, **keys)
            assert reply.status == 400, keys
            assert refusal.body["error"]["message"] in reply["error"]["message"]
    assert front.chat("chat/io").content == "Answer: 1" and "another replica" not in front.log


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unrecognized request argument supplied: mine_k"),
        error(400, "m is not a valid model ID"),
        error(400, "parameters did not match schema", code="tool_use_failed"),
    ],
    ids=["extra body", "model", "generation"],
)
def test_a_400_that_is_none_of_the_clients_doing_is_the_models_failure(serve, service, refusal):
    front = service(*serve(refusal).flags, "--extra-body", '{"mine_k": 1}')
    assert front.chat(tools=TOOLS).status == 502


def test_an_overflow_has_its_code_however_it_is_reported(serve, service):
    words = "This model's maximum context length is 2048 tokens."
    refusals = [
        error(400, "Too long", code="context_length_exceeded"),
        error(500, words),
        error(400, "Provider returned error", metadata={"raw": "prompt is too long"}),
        events({"error": {"message": words}}),
        Response({"error": {"message": words}}),
        error(400, "input length and `max_tokens` exceed context limit: 1990 + 4096 > 2000"),
    ]
    model = serve(lambda request: refusals[int(request.prompt)])
    front = service(*model.flags)
    for i in range(len(refusals)):
        for name in "chat/io", "chat/cot-sc:n=2":
            reply = front.chat(name, str(i))
            assert (reply.status, reply["error"]["code"]) == (400, "context_length_exceeded"), i
    assert len(model.requests) == 2 * len(refusals)


def test_a_reply_limit_is_lowered_to_what_anthropics_context_leaves(serve, service):
    def script(request):
        words = f"input length and `max_tokens` exceed context limit: 1500 + {request.limit} > 2000"
        return (
            error(400, words) if request.limit > 500 else services.anthropic_message(request, "1")
        )

    model = serve(script)
    assert service(env=services.environment("anthropic", model)).chat("chat/io").content == "1"
    assert model.requests[-1].limit == 500
