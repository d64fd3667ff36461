"""No answer comes from a prompt that a server has cut in silence."""

import pytest
from support import services
from support.server import STALL, Response, completion

LONG = "The deed was signed. " * 1500  # 7,900 of the mock's tokens


@pytest.fixture
def ollama(serve):
    """Lists a model once it is loaded, and cuts a prompt to half of its context, as Ollama does."""

    def start(context=4096, bytes_a_token=4, reply_tokens=5):
        def script(request):
            if request.path == "/api/generate":
                server.loaded = server.context
                return Response({"done": True, "done_reason": "load"})
            size = sum(len(message["content"]) for message in request.body["messages"])
            tokens = int(size / bytes_a_token)
            server.fitted.append(tokens <= server.context)
            counted = tokens if server.fitted[-1] else server.context // 2 + 2
            text = "Answer: 7" if server.fitted[-1] else "Answer: cut"
            text = f"Quote: It was 7.\n{text}" if "It was 7." in request.prompt else text
            return completion([text], (counted, reply_tokens))

        def about(request):
            models = [{"name": "other:latest", "context_length": 999999}]
            if server.loaded:
                models.append({"name": "m:latest", "context_length": server.loaded})
            return Response({"models": models})

        server = serve(script)
        server.context, server.loaded, server.fitted, server.about = context, None, [], about
        server.env = services.environment("ollama", server)
        return server

    return start


@pytest.mark.parametrize(
    "words",
    [
        ["ask", LONG, "-s", "io"],
        ["ask", LONG, "-s", "cot-sc:n=3", "--context", 32768],
        ["chat", LONG],
        ["code", "--field", f"prompt={LONG}", "--field", "tests=assert f() == 7"],
    ],
    ids=["named strategy", "wrong --context", "chat", "code"],
)
def test_a_prompt_over_the_context_is_not_sent(reckon, ollama, words):
    server = ollama()
    result = reckon("solve", *words, env=server.env)
    assert (result.out, server.fitted) == ("", []) and result.code != 0
    assert "holds 4096" in result.err and "OLLAMA_CONTEXT_LENGTH" in result.err


def test_a_larger_context_is_used(reckon, ollama):
    server = ollama(32768)
    assert reckon("solve", "ask", LONG, "-s", "io", env=server.env).out == "7\n"


def test_the_context_that_another_client_loaded_does_not_count(reckon, ollama):
    server = ollama()
    server.loaded = 32768
    assert reckon("solve", "ask", LONG, "-s", "io", env=server.env).code != 0
    assert server.fitted == []


@pytest.mark.parametrize("by_url", [False, True])
def test_a_long_input_is_read_in_parts_that_fit_the_real_context(reckon, ollama, by_url):
    server = ollama(2048)
    half = LONG[: len(LONG) // 2]
    words = ["solve", "ask", "Who?", "--field", f"document={half}It was 7. {half}"]
    address = ["--base-url", server.url, "-m", "m"]
    result = reckon(*words, *address) if by_url else reckon(*words, env=server.env)
    assert result.out == "7\n" and len(server.fitted) > 3 and all(server.fitted), result.err


def test_an_ollama_that_names_no_context_is_taken_to_have_the_usual_one(reckon, serve):
    server = serve("Answer: 7")
    words, env = ["solve", "ask", LONG, "-s", "io"], services.environment("ollama", server)
    refused = reckon(*words, env=env)
    assert refused.code != 0 and "--context" in refused.err and not server.requests
    assert reckon(*words, "--context", 32768, env=env).out == "7\n"


@pytest.mark.parametrize("how", [{"bytes_a_token": 2}, {"reply_tokens": 2000}])
def test_a_reply_is_not_kept_if_the_prompt_was_cut_all_the_same(reckon, ollama, how):
    server = ollama(**how)
    words = ["solve", "ask", LONG[:11000], "-s", "io"]
    result = reckon(*words, env=server.env)
    assert (result.out, len(server.fitted)) == ("", 1) and "cut the prompt" in result.err
    server.context = 32768
    assert reckon(*words, env=server.env).out == "7\n"


@pytest.mark.parametrize(
    "sizes, bytes_a_token, status",
    [
        ([600] * 21, 2.8, 400),
        ([12500, 50, 50], 2.8, 400),
        ([600] * 17, 2.8, 200),
        ([10000, 50, 50], 2.8, 200),
        ([600] * 21, 4.2, 200),
    ],
)
def test_a_chat_that_lost_its_first_turns_is_refused(ollama, service, sizes, bytes_a_token, status):
    def drops_turns(request):
        tokens = [
            8 + int(len(it["content"]) / bytes_a_token) for it in request.body.get("messages", [])
        ]
        while sum(tokens) > 4096:
            tokens.pop(0)
        return completion(["Fine."], (sum(tokens), 2))

    server = ollama()
    server.script, server.loaded = drops_turns, 4096
    messages = [
        {"role": ["user", "assistant"][i % 2], "content": LONG[:size]}
        for i, size in enumerate(sizes)
    ]
    assert service(env=server.env).chat("chat/io", messages=messages).status == status
    assert server.requests[-1].body["messages"] == messages


def test_the_server_refuses_a_long_chat_until_ollama_has_room(ollama, service):
    server = ollama()
    served = service(env=server.env)
    roles = ["user", "assistant"] * 10 + ["user"]
    messages = [{"role": role, "content": LONG[:1500]} for role in roles]
    for model in "chat/io", "io":
        answer = served.chat(model, messages=messages)
        assert (answer.status, answer["error"]["code"]) == (400, "context_length_exceeded")
    server.context = 32768
    assert served.chat("chat/io", messages=messages).content == "Answer: 7"


def test_a_deadline_ends_the_wait_for_the_model_to_load(reckon, ollama):
    server = ollama()
    server.script = lambda request: STALL
    result = reckon("solve", "ask", "q", "--budget", "seconds=0.3", "--json", env=server.env)
    assert result["stop"] == "budget"


def test_openrouter_is_told_not_to_drop_the_middle(reckon, serve):
    server = serve("x")
    reckon("solve", "ask", "q", "-s", "io", env=services.environment("openrouter", server))
    assert server.requests[0].body["plugins"] == [{"id": "context-compression", "enabled": False}]
