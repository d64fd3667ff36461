"""The table of services, their dialects, and what happens to keys."""

import json
import math
import time

import pytest
from support import services
from support.server import Response, choice, completion, error, events
from support.services import KEY, anthropic_message

ALL_KEYS = {key: f"sk-other-{key}" for _, key, _ in services.SERVICES.values() if key}


@pytest.mark.parametrize(
    ("service", "path", "header"),
    [
        ("openai", "/v1/chat/completions", "authorization"),
        ("azure", "/openai/v1/chat/completions", "api-key"),
        ("anthropic", "/v1/messages", "x-api-key"),
        ("gemini", "/v1beta/openai/chat/completions", "authorization"),
        ("openrouter", "/api/v1/chat/completions", "authorization"),
        ("deepseek", "/chat/completions", "authorization"),
        ("groq", "/openai/v1/chat/completions", "authorization"),
        ("ollama", "/v1/chat/completions", None),
        ("vllm", "/v1/chat/completions", "authorization"),
        ("sglang", "/v1/chat/completions", "authorization"),
        ("llama-server", "/v1/chat/completions", "authorization"),
    ],
)
def test_each_service_gets_its_path_and_only_its_own_key(reckon, serve, service, path, header):
    server = serve(lambda r: anthropic_message(r, "7") if service == "anthropic" else "7")
    result = reckon(
        "solve",
        "math",
        "q",
        "-s",
        "cot-sc:n=5",
        env=ALL_KEYS | services.environment(service, server),
    )
    assert result.out == "7\n"
    assert sum(request.n for request in server.requests) == 5
    for request in server.requests:
        assert (request.path, request.body["model"]) == (path, "m")
        assert "sk-other" not in str(request.headers)
        assert request.headers[header].endswith(KEY) if header else KEY not in str(request.headers)


def test_azure_with_an_api_version_uses_the_deployment_path(reckon, serve):
    server = serve("7")
    env = services.environment("azure", server) | {"OPENAI_API_VERSION": "2024-10-21"}
    reckon("solve", "ask", "q", "-m", "azure/my model", env=env)
    expected = "/openai/deployments/my%20model/chat/completions?api-version=2024-10-21"
    assert server.requests[0].path == expected


def test_a_hosted_service_without_its_key_is_refused_before_any_call(reckon):
    result = reckon("solve", "ask", "q", "-m", "openai/gpt-4o")
    assert result.code == 2 and "OPENAI_API_KEY" in result.err


def test_a_redirect_is_not_followed_with_the_key(reckon, serve):
    elsewhere = serve("7")
    server = serve(Response("", 307, {"location": elsewhere.url + "/chat/completions"}))
    assert reckon("solve", "ask", "q", env=services.environment("openai", server)).code == 3
    assert not elsewhere.requests


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Incorrect API key: {KEY}"),
        error(400, f"Cannot parse {KEY}"),
        error(500, f"Failed for {KEY}"),
        Response(f"<html>{KEY}</html>"),
        f"Answer: {KEY}",
    ],
)
def test_a_key_appears_in_no_message_and_no_store(reckon, serve, reply):
    server = serve(reply)
    env = services.environment("openai", server)
    result = reckon("solve", "ask", "q", "--graph", "--retries", 1, env=env)
    assert "[key]" in result.out + result.err
    assert KEY not in result.out + result.err
    assert all(KEY.encode() not in file.read_bytes() for file in reckon.store.parent.iterdir())


def test_secrets_in_a_url_are_neither_shown_nor_stored(reckon, serve):
    server = serve(error(400, "no"))
    url = server.url.replace("//", "//me:hunter2hunter2@") + "?key=hunter2hunter2"
    result = reckon("solve", "ask", "q", "--graph", "--base-url", url)
    assert server.requests[0].path.endswith("?key=hunter2hunter2")
    assert "hunter2" not in result.out + result.err
    assert b"hunter2" not in reckon.store.read_bytes()


def test_a_stream_of_interleaved_choices_may_arrive_a_byte_at_a_time(reckon, serve):
    def chunk(index, finish=None, **delta):
        return {"choices": [{"index": index, "delta": delta, "finish_reason": finish}]}

    whole = events(
        chunk(1, reasoning_content="Answer: no"),
        chunk(0, content="日本"),
        chunk(1, content="b"),
        chunk(0, "stop", content="語"),
        chunk(1, "stop"),
        {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}},
        "[DONE]",
    )
    raw = (": wait\n\n" + whole.body).replace("\n", "\r\n").encode()
    server = serve(Response((raw[i : i + 1] for i in range(len(raw))), headers=whole.headers))
    result = reckon.solve(server, "ask", "q", "cot-sc:n=2", "--stream")
    assert (result.texts(), result["usage"]["completion_tokens"]) == (["日本語", "b"], 4)
    assert server.requests[0].body["stream_options"] == {"include_usage": True}


def test_anthropic_gets_its_own_shape_and_streams(reckon, serve):
    server = serve(lambda request: anthropic_message(request, "Answer: 4*6*(3-2)"))
    words = ["-s", "io", "--temperature", 1.5, "--stream", "--json"]
    env = services.environment("anthropic", server)
    result = reckon("solve", "game24", "2 3 4 6", *words, env=env)
    assert (result["status"], result["usage"]["completion_tokens"]) == ("solved", 5)
    request = server.requests[0]
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert set(request.body) == {
        *["model", "messages", "max_tokens", "system", "temperature", "stream"]
    }
    assert request.body["temperature"] == 1
    assert {message["role"] for message in request.body["messages"]} == {"user", "assistant"}


def test_anthropic_siblings_wait_until_the_first_has_filled_the_cache(reckon, serve):
    alone = []

    def script(request):
        if request is server.requests[0]:
            time.sleep(0.2)
            alone.append(len(server.requests) == 1)
        return anthropic_message(request, "7")

    server = serve(script)
    env = services.environment("anthropic", server)
    assert reckon("solve", "math", "long " * 1000, "-s", "cot-sc:n=5", env=env).out == "7\n"
    assert alone == [True] and len(server.requests) == 5
    assert all(json.dumps(r.body).count('"cache_control"') == 1 for r in server.requests)


def test_a_short_prompt_pays_for_no_cache_write(reckon, serve):
    server = serve(lambda request: anthropic_message(request, "7"))
    reckon("solve", "math", "q", env=services.environment("anthropic", server))
    assert "cache_control" not in json.dumps([request.body for request in server.requests])


def test_log_probabilities_score_states_over_http(reckon, serve):
    chances = {" Sure": 0.3, "sure": 0.1, "like": 0.2, "imp": 0.2, "the": 0.2}
    top = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
    weighed = completion([choice("Sure", "length", logprobs={"content": [{"top_logprobs": top}]})])
    server = serve(lambda request: weighed if "logprobs" in request.body else "a step")
    result = reckon.solve(server, "ask", "q", "tot-bfs:depth=1,evaluate=logprob")
    assert result.thoughts()[0]["score"] == pytest.approx((0.4 + 0.2 / 2) / 0.8)


def test_a_server_without_log_probabilities_is_named_with_the_alternative(reckon, serve):
    result = reckon.solve(serve("sure"), "ask", "q", "tot-bfs:evaluate=logprob")
    assert result.code == 3 and "no log-probabilities; use evaluate=value" in result.err


@pytest.mark.parametrize(
    ("service", "strategy", "advice"),
    [("anthropic", "evaluate=logprob", "evaluate=value"), ("openai", "grammar=on", "grammar=off")],
)
def test_a_feature_that_a_service_lacks_is_refused_before_any_call(
    reckon, serve, service, strategy, advice
):
    server = serve("1 + 2 = 3")
    env = services.environment(service, server)
    result = reckon("solve", "game24", "1 2 3 4", "-s", f"tot-bfs:{strategy}", env=env)
    assert (result.code, server.requests) == (2, []) and advice in result.err


@pytest.mark.parametrize(
    ("service", "field"),
    [("llama-server", "grammar"), ("vllm", "structured_outputs"), ("sglang", "ebnf")],
)
def test_a_grammar_goes_in_the_field_that_the_server_reads(reckon, serve, service, field):
    server = serve("")
    env = services.environment(service, server)
    reckon("solve", "game24", "1 2 3 4", "-s", "tot-bfs:grammar=on", env=env)
    body = server.requests[0].body
    assert {"grammar", "structured_outputs", "ebnf"} & set(body) == {field}
    assert "3 * 4 = 12 (left: 1 2 12)" in str(body[field])
