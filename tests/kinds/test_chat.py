"""The `chat` task: messages go on as they came, and a reply comes back as it was written."""

import json
import threading

import pytest
from support import services
from support.package import package
from support.server import Response, calling, choice, error, events, in_turn, streamed
from support.serving import question, tool

WEATHER = tool("weather", city="string", days="integer")
TOOLS = [WEATHER, tool("clock")]
OSLO = ("weather", {"city": "Oslo", "days": 2})
ROME = ("weather", {"city": "Rome", "days": 2})
LOOP = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Oslo and Rome?"}], "name": "ann"},
    calling(OSLO, ROME)["message"],
    {"role": "tool", "tool_call_id": "call_0", "content": "rain"},
    {"role": "tool", "tool_call_id": "call_1", "content": "sun"},
]
AGE = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
FORMAT = {"type": "json_schema", "json_schema": {"name": "person", "schema": AGE, "strict": True}}
WRITTEN = "  Sure! Two ways:\r\n```py\nx = 1\n```\nAnswer: 1\n\nAnswer: 2\n\nHope this helps!\n"


def test_it_is_a_plain_proxy(serve, service):
    model = serve(WRITTEN)
    front = service(*model.flags)
    sent = {"messages": LOOP, "tools": TOOLS, "tool_choice": "auto", "temperature": 0.1}
    sent |= {"top_p": 0.3, "top_k": 7, "seed": 5, "stop": ["END"], "max_tokens": 77}
    sent |= {"presence_penalty": -0.5, "parallel_tool_calls": True, "logit_bias": {"7": 1}}
    reply = front.chat("chat/io", chat_template="{{ x }}", **sent)
    assert model.requests[0].body == sent | {"model": "scripted"}
    assert reply.message == {"role": "assistant", "content": WRITTEN}
    assert reply["reckon"]["ignored"] == ["chat_template"]
    assert front.chat("scripted").content == WRITTEN
    assert set(model.requests[1].body) == {"model", "messages", "max_tokens"}


@pytest.mark.parametrize(
    "keys",
    [
        {"tools": TOOLS},
        {"tools": TOOLS, "tool_choice": "none"},
        {"messages": LOOP},
        {"response_format": {"type": "json_object"}},
    ],
)
def test_it_is_the_task_for_what_ask_cannot_take(serve, service, keys):
    model = serve('{"a": 1}')
    assert service(*model.flags).chat("cot", **keys).content == '{"a": 1}'
    assert keys.items() <= model.requests[0].body.items()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("finish", ["length", "content_filter"])
def test_a_reply_that_was_cut_off_comes_back_as_it_is(serve, service, stream, finish):
    model = serve([choice("<think>Hm.</think>\n\nOnce upon", finish)])
    reply = service(*model.flags).chat("chat", stream=stream, max_tokens=3)
    last = (reply.events[-1] if stream else reply)["choices"][0]
    said = [
        reply.joined(k) if stream else reply.message[k] for k in ("reasoning_content", "content")
    ]
    assert (said, last["finish_reason"], len(model.requests)) == (["Hm.", "Once upon"], finish, 1)


def test_tokens_are_streamed_as_they_arrive(serve, service):
    seen = threading.Event()

    def deltas():
        yield from [{"reasoning_content": "Hm."}, "One"]
        yield " two" if seen.wait(60) else "late"
        yield from [" E", "ND three"]

    front = service(*serve(lambda request: streamed(deltas())).flags)
    reply = front.send(question("chat/io", stream=True, stop="END")).getresponse()
    early = b""
    while b'"One"' not in early:
        early += reply.readline()
    seen.set()
    chunks = (early + reply.read()).decode().split("data: ")[1:-1]
    sent = [json.loads(chunk)["choices"][0]["delta"] for chunk in chunks]
    assert sent[1:] == [
        {"reasoning_content": "Hm."},
        *({"content": t} for t in ("One", " two", " ")),
        {},
    ]


def test_however_a_reply_is_cut_into_deltas_the_stream_is_the_whole_reply(serve, service):
    text = "<think>a é</think>\n\n Café <b> EN D \U0001f600 EEND not this"
    front = service(
        *serve(
            lambda r: streamed(
                text[i : i + int(r.prompt)] for i in range(0, len(text), int(r.prompt))
            )
        ).flags
    )
    for size in range(1, 12):
        reply = front.chat("chat/io", str(size), stream=True, stop="END")
        assert reply.joined("reasoning_content") == "a é"
        assert reply.joined() == " Café <b> EN D \U0001f600 E"


def test_a_stream_that_breaks_off_is_not_said_twice(serve, service):
    model = serve(lambda request: streamed(["One", " two"], finish=None))
    reply = service(*model.flags).chat("chat/io", stream=True)
    assert (reply.joined(), len(model.requests)) == ("One two", 1)
    assert reply.events[-1]["error"]["code"] == "upstream_error"


def test_calls_that_come_in_pieces_are_joined(serve, service):
    pieces = [
        {
            "index": 0,
            "id": "a",
            "function": {"name": "weather", "arguments": '{"city": '},
            "sig": 1,
        },
        {"index": 1, "id": "b", "function": {"name": "clock", "arguments": ""}},
        {"index": 0, "function": {"arguments": '"Oslo", "days": 2}'}},
    ]
    model = serve(lambda request: streamed({"tool_calls": [piece]} for piece in pieces))
    reply = service(*model.flags).chat(tools=TOOLS, stream=True)
    *deltas, last = [event["choices"][0] for event in reply.events[1:]]
    first, second = (entry["delta"]["tool_calls"][0] for entry in deltas)
    assert json.loads(first["function"]["arguments"]) == OSLO[1] and first["sig"] == 1
    assert (second["index"], second["id"], second["function"]["arguments"]) == (1, "b", "{}")
    assert last["finish_reason"] == "tool_calls"


@pytest.mark.parametrize("strategy", ["cot-sc", "consensus"])
def test_replies_are_voted_on_by_their_final_answer(serve, service, strategy):
    replies = ["Answer: 7", "Add them.\n\n**Answer:** 12", "Hello.", "So \\boxed{12}.", "Answer: 8"]
    model = serve(replies)
    reply = service(*model.flags).chat(f"chat/{strategy}:n=5")
    assert (reply.content, reply["reckon"]["agreement"]) == (replies[1], {"votes": 2, "of": 5})
    assert len(model.requests) == 1


def test_the_judge_picks_among_replies_with_no_final_answer(serve, service):
    def script(request):
        if "Judge" not in request.prompt:
            return ["Roses are red.", "Violets are blue.", "Grass is green."]
        return "sure" if "Violets" in request.prompt else "impossible"

    assert service(*serve(script).flags).chat("chat/cot-sc:n=3").content == "Violets are blue."


def dealing(samples):
    """A script that hands out the samples in order, however many each request asks for."""
    left = list(samples)
    return lambda request: [left.pop(0) for _ in range(request.body.get("n", 1))]


ILL_FORMED = [
    calling(("forecast", OSLO[1])),
    calling(("weather", '{"city": "Oslo"')),
    calling(("weather", {"city": "Oslo", "days": "two"})),
    calling(("weather", {"city": "Oslo"})),
    calling(OSLO, ("weather", "[]")),
]


@pytest.mark.parametrize("strategy", ["cot-sc", "consensus", "best-of-n"])
def test_no_ill_formed_call_wins_while_a_well_formed_one_was_drawn(serve, service, strategy):
    model = serve(dealing(it for kind in ILL_FORMED for it in [kind] * 4 + [calling(ROME)]))
    front = service(*model.flags)
    for kind in range(len(ILL_FORMED)):
        reply = front.chat(f"{strategy}:n=5", str(kind), tools=TOOLS)
        assert (reply.calls, reply["choices"][0]["finish_reason"]) == ([ROME], "tool_calls")


def test_with_none_well_formed_the_first_comes_back_as_unsolved(serve, service):
    reply = service(*serve(dealing(ILL_FORMED)).flags).chat("cot-sc:n=5", tools=TOOLS)
    assert reply.message == ILL_FORMED[0]["message"] and reply["reckon"]["status"] == "unsolved"
    assert "'forecast', which is not offered" in reply["reckon"]["feedback"]


@pytest.mark.parametrize(
    ("model", "first", "waves", "winner"),
    [
        ("cot-sc:n=5", [calling(OSLO)] * 2, [2], OSLO),
        ("consensus:n=9", [calling(OSLO)] * 3, [3], OSLO),
        ("cot-sc:n=5", [calling(OSLO), calling(ROME)], [2, 3], ROME),
        ("cot-sc:n=5", [calling(OSLO), ILL_FORMED[0]], [2, 3], ROME),
        ("cot-sc:n=5,early=off", [calling(OSLO)] * 2, [5], ROME),
    ],
)
def test_a_vote_on_a_call_ends_when_the_first_samples_agree(
    serve, service, model, first, waves, winner
):
    server = serve(dealing(first + [calling(ROME)] * 3))
    assert service(*server.flags).chat(model, tools=TOOLS).calls == [winner]
    assert [request.body["n"] for request in server.requests] == waves


@pytest.mark.parametrize(
    ("pieces", "words", "calls"),
    [
        (['{"name": "weather", ', f'"arguments": {json.dumps(OSLO[1])}}}'], None, [OSLO]),
        (["Wait.", "\n<tool", '_call>{"name": "clock"}</tool_call>'], "Wait.", [("clock", {})]),
        (["Send ", '{"name": "clock", "arguments": {}}'], None, []),
    ],
)
def test_a_call_that_comes_as_text_is_a_call(serve, service, pieces, words, calls):
    def script(request):
        deltas = [{"content": piece} for piece in pieces]
        return streamed(deltas) if request.body.get("stream") else "".join(pieces)

    front = service(*serve(script).flags)
    words = words if calls else "".join(pieces)
    reply, stream = front.chat(tools=TOOLS), front.chat(tools=TOOLS, stream=True)
    assert (reply.content, reply.calls, stream.joined()) == (words, calls, words or "")
    assert ("tool_calls" in stream.text) == bool(calls)
    assert front.chat(tools=TOOLS, tool_choice="none").content == "".join(pieces)


def test_calls_are_voted_on_by_value_in_any_order(serve, service):
    same = ("weather", '{ "days": 2.0, "city": "\\u004fslo" }')
    drawn = [calling(ROME), calling(OSLO, ROME, content="Looking."), "No.", calling(ROME, same)]
    reply = service(*serve(dealing(drawn)).flags).chat("cot-sc:n=4", tools=TOOLS)
    assert (reply.message, reply["reckon"]["agreement"]["votes"]) == (drawn[1]["message"], 2)


@pytest.mark.parametrize(
    ("keys", "winner"),
    [
        ({"tool_choice": "required"}, 2),
        ({"tool_choice": "required", "parallel_tool_calls": False}, 3),
        ({"tool_choice": {"type": "function", "function": {"name": "clock"}}}, 4),
        ({"tool_choice": "none"}, 0),
    ],
)
def test_the_winner_keeps_to_tool_choice(serve, service, keys, winner):
    drawn = [
        choice("No."),
        choice("No."),
        calling(OSLO, ROME),
        calling(OSLO),
        calling(("clock", {})),
    ]
    reply = service(*serve(dealing(drawn)).flags).chat("cot-sc:n=5", tools=TOOLS, **keys)
    assert reply.message == drawn[winner]["message"]


def test_a_tools_unknown_keywords_are_passed_over_and_the_rest_still_holds(serve, service):
    odd = json.loads(json.dumps(WEATHER))
    odd["function"]["parameters"] |= {"x-order": 1, "discriminator": {"propertyName": "city"}}
    reply = service(*serve([ILL_FORMED[2], calling(OSLO)]).flags).chat("cot-sc:n=2", tools=[odd])
    assert reply.calls == [OSLO]


def test_null_fits_only_a_nullable_argument(serve, service):
    lax = json.loads(json.dumps(WEATHER))
    lax["function"]["parameters"]["properties"]["days"] |= {"nullable": True, "enum": [1, 2]}
    drawn = [{"city": None, "days": 2}, {"city": "Oslo", "days": 3}, {"city": "Oslo", "days": None}]
    front = service(*serve(lambda r: [calling(("weather", drawn[int(r.prompt)]))]).flags)
    statuses = [front.chat(text=str(i), tools=[lax])["reckon"]["status"] for i in range(3)]
    assert statuses == ["unsolved", "unsolved", "unverified"]


def test_an_earlier_refusal_may_come_back_as_a_part(serve, service):
    model = serve("1")
    refused = {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
    messages = [LOOP[1], refused, LOOP[1]]
    assert service(*model.flags).chat("chat/io", messages=messages).content == "1"
    assert model.requests[0].body["messages"] == messages


def test_a_schema_is_passed_on_checked_and_repaired_once(serve, service):
    model = serve(
        in_turn('{"age":  3}', 'Here:\n```json\n{"age": 4}\n```', "Five.", '{"age": 5}', "No.")
    )
    front = service(*model.flags)
    replies = [front.chat(response_format=FORMAT) for _ in range(4)]
    assert [it.content for it in replies[:3]] == ['{"age":  3}', '{"age":4}', '{"age": 5}']
    assert all(request.body["response_format"] == FORMAT for request in model.requests)
    assert (replies[3]["reckon"]["status"], len(model.requests)) == ("unsolved", 6)


def test_a_service_that_refuses_one_clients_schema_is_told_it_in_words(serve, service):
    def script(request):
        is_refused = "response_format" in request.body and request.prompt == "odd"
        return error(400, "response_format is invalid") if is_refused else '{"age": 3}'

    model = serve(script)
    front = service(*model.flags)
    for text in "odd", "plain":
        assert front.chat(text=text, response_format=FORMAT).content == '{"age": 3}'
    assert '"required":["age"]' in model.requests[1].body["messages"][0]["content"]
    assert "response_format" in model.requests[2].body


def test_what_is_not_supported_is_refused_by_name(serve, service):
    model = serve("1")
    front = service(*model.flags)
    image = {"type": "image_url", "image_url": {"url": model.url}}
    remote = {"type": "json_schema", "json_schema": {"schema": {"$ref": model.url}}}
    odd = {"type": "json_schema", "json_schema": {"schema": {"unevaluatedItems": False}}}
    for keys, param, words in [
        ({"tools": [{"type": "mcp", "server_url": model.url}]}, "tools", "'mcp'"),
        ({"tools": [{"type": "function"}]}, "tools", "'name'"),
        ({"tools": TOOLS, "tool_choice": {"function": {"name": "x"}}}, "tool_choice", "'tools'"),
        ({"tool_choice": "required"}, "tool_choice", "no 'tools'"),
        ({"response_format": {"type": "grammar"}}, "response_format", "json_schema"),
        ({"response_format": remote}, "response_format", "$ref"),
        ({"response_format": odd}, "response_format", "unevaluatedItems"),
        ({"messages": [{"role": "user", "content": [image]}]}, "messages", "not text"),
        ({"messages": [{"role": "tool", "content": "a"}]}, "messages", "tool_call_id"),
        ({"messages": "hello"}, "messages", "a list"),
        ({"functions": [{"name": "f"}]}, "functions", "not supported"),
        ({"logprobs": True}, "logprobs", "not supported"),
    ]:
        reply = front.chat("chat/io", **keys)
        assert (reply.status, reply["error"]["param"]) == (400, param), reply.text
        assert words in reply["error"]["message"]
    assert model.requests == []


def anthropic_reply(stream):
    use = {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": OSLO[1]}
    if not stream:
        blocks = [{"type": "text", "text": "Looking."}, use]
        return Response({"content": blocks, "stop_reason": "tool_use"})
    return events(
        {"type": "content_block_delta", "index": 0, "delta": {"text": "Looking."}},
        {"type": "content_block_start", "index": 1, "content_block": use | {"input": {}}},
        {"type": "content_block_delta", "index": 1, "delta": {"partial_json": '{"city":"Oslo",'}},
        {"type": "content_block_delta", "index": 1, "delta": {"partial_json": '"days":2}'}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    )


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_tools_work_over_anthropics_dialect(serve, service, flags):
    model = serve(lambda request: anthropic_reply(request.body.get("stream")))
    env = {"ANTHROPIC_BASE_URL": model.origin, "ANTHROPIC_API_KEY": "sk-ant-test"}
    front = service("-m", "anthropic/claude", *flags, env=env)
    reply = front.chat("claude", messages=LOOP, tools=TOOLS, tool_choice="required")
    (call,) = reply.message["tool_calls"]
    assert (reply.content, call["id"]) == ("Looking.", "toolu_1")
    assert call["function"]["arguments"] == '{"city":"Oslo","days":2}'
    sent = model.requests[0].body
    assert (sent["system"], sent["tool_choice"]) == ("Be brief.", {"type": "any"})
    assert sent["tools"][0] == {
        "name": "weather",
        "input_schema": WEATHER["function"]["parameters"],
    }
    _, calls, results = sent["messages"]
    assert calls["content"][1] == {
        "type": "tool_use",
        "id": "call_1",
        "name": "weather",
        "input": ROME[1],
    }
    assert [(it["tool_use_id"], it["content"]) for it in results["content"]] == [
        ("call_0", "rain"),
        ("call_1", "sun"),
    ]


def test_a_model_of_ones_own_is_told_of_the_tools_in_words(engine):
    seen = []

    def model(request):
        seen.append(request)
        return 'One moment.\n<tool_call>{"name": "clock", "arguments": {}}</tool_call>'

    result = engine(model).solve("chat", {"messages": LOOP, "tools": TOOLS})
    assert isinstance(result, package.Result) and result.message["content"] == "One moment."
    assert json.loads(result.answer) == [{"name": "clock", "arguments": {}}]
    assert (
        seen[0].messages[-1]["content"]
        == "<tool_response>rain</tool_response>\n\n<tool_response>sun</tool_response>"
    )


def test_calls_are_stored_and_can_be_graded(reckon, serve):
    model = serve([calling(ROME), calling(OSLO), calling(OSLO)])
    label = [{"name": "weather", "arguments": {"days": 2, "city": "Oslo"}}]
    row = {"messages": LOOP[:2], "tools": TOOLS, "reply": label}
    data = reckon.write("rows.jsonl", json.dumps(row))
    for flags in [], ["--replay"]:
        summary = reckon.eval(model, "chat", data, "-s", "cot-sc:n=3", *flags)
        assert summary["strategies"][0]["correct"] == 1
    assert [request.body["messages"] for request in model.requests] == [LOOP[:2]]


def test_any_task_can_keep_its_replies_raw(reckon, serve):
    task = reckon.write("raw.yaml", {"description": "Write.", "answer": "raw"})
    assert reckon.solve(serve(f"<think>x</think>{WRITTEN}"), task, "q")["answer"] == WRITTEN


@pytest.mark.model
def test_in_process_a_stream_is_the_whole_reply_and_a_required_call_fits(service, small_model):
    front = service("-m", small_model)
    keys = {"text": "Name three colours.", "temperature": 0, "max_tokens": 24}
    stream = front.chat("chat/io", stream=True, **keys)
    assert stream.joined() == front.chat("chat/io", **keys).content and len(stream.events) > 4
    forced = {"type": "function", "function": {"name": "weather"}}
    reply = front.chat("cot-sc:n=2", "Oslo, for 2 days.", tools=TOOLS, tool_choice=forced, seed=1)
    ((name, arguments),) = reply.calls
    assert name == "weather" and isinstance(arguments["days"], int)
    person = front.chat(text="Ann is 31.", response_format=FORMAT, temperature=0)
    assert isinstance(json.loads(person.content)["age"], int)


@pytest.mark.parametrize(
    "service_name, role",
    [("ollama", "system"), ("deepseek", "system"), ("vllm", "system"), ("openai", "developer")],
)
def test_a_developer_message_has_a_role_that_the_service_knows(serve, service, service_name, role):
    server = serve("Fine.")
    served = service(env=services.environment(service_name, server))
    messages = [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "q"}]
    served.chat("chat/io", messages=messages)
    served.ask(json.dumps({"model": "chat/io", "input": messages}), "/v1/responses")
    sent = [request.body["messages"] for request in server.requests]
    assert sent == [[{"role": role, "content": "Be brief."}, messages[1]]] * 2
