"""`reckon serve`, over plain HTTP."""

import base64
import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import game24, tasks
from support.builtins import STRATEGIES, TRANSLATING_STRATEGIES
from support.program import wait_until
from support.server import STALL, choice, completion, error
from support.serving import question, receive, tool

KEY = {"RECKON_API_KEY": "open-sesame"}


def held_until(release, reply="Answer: 1"):
    return lambda request: reply if release.wait(60) else STALL


def test_a_reply_says_whether_it_is_verified_and_names_a_stored_run(reckon, serve, service, game):
    model = serve(game24.perfect)
    reply = service(*model.flags, "--task", game).chat("game/tot-bfs", "4 9 10 13")
    assert eval(reply.content) == 24 and reply["reckon"]["verified"]
    assert reply.headers["x-reckon-status"] == "solved"
    stored = reckon("show", reply["id"], "--format", "json")
    assert stored["answer"] == reply.content
    assert reply["reckon"]["usage"]["prompt_tokens"] == stored["usage"]["prompt_tokens"] > 10
    assert reply["usage"]["prompt_tokens"] == 10


def test_a_wrong_or_missing_answer_is_not_verified(serve, service):
    front = service(
        *serve(lambda request: "3 * 8" if request.limit > 5 else [choice("3 *", "length")]).flags
    )
    wrong, cut = front.chat("game24/io", "1 1 4 6"), front.chat("io", max_completion_tokens=5)
    assert (wrong.content, wrong["reckon"]["status"], wrong["reckon"]["verified"]) == (
        "3 * 8",
        "unsolved",
        False,
    )
    assert (cut.content, cut["choices"][0]["finish_reason"]) == ("3 *", "length")


def test_models_lists_every_strategy_and_each_can_be_named(serve, service):
    front = service(*serve("Answer: 1").flags, "-m", "other/one:1b")
    names = [entry["id"] for entry in front.get("/v1/models")["data"]]
    assert names[: len(STRATEGIES)] == STRATEGIES and {"game24/tot-bfs", "cot@other/one:1b"} < set(
        names
    )
    assert set(TRANSLATING_STRATEGIES) < set(names)
    assert {front.get(f"/v1/models/{name}").status for name in names} == {200}


def test_several_models_share_one_budget(serve, service):
    model = serve("Answer: 1")
    front = service(*model.flags, "-m", "second", "--budget", "calls=2")
    assert [front.chat(name).status for name in ("io", "math@second", "io@second")] == [
        200,
        200,
        429,
    ]
    assert [request.body["model"] for request in model.requests] == ["scripted", "second"]


def test_system_prompts_and_earlier_turns_reach_the_model(serve, service):
    model = serve("Answer: 4 * 6 * 1 * 1")
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hello."},
        {"role": "assistant", "content": "Hi."},
        {"role": "developer", "content": [{"type": "text", "text": "No jokes."}]},
        {"role": "user", "content": [{"type": "text", "text": "1 1 4 6"}]},
    ]
    front = service(*model.flags)
    for name in ("game24/io", "io"):
        assert front.chat(name, messages=messages).status == 200
        sent = model.requests[-1].body["messages"]
        assert sent[0]["role"] == "system" and sent[0]["content"].startswith(
            "Be brief.\n\nNo jokes."
        )
        assert sent[-3:-1] == messages[1:3] and sent[-1]["content"].endswith("1 1 4 6")


def test_each_request_draws_afresh_unless_it_has_a_seed(serve, service):
    front = service(*serve(lambda request: f"Answer: {request.body['seed']}").flags)
    assert front.chat().content != front.chat().content
    assert front.chat(seed=-5).content == front.chat(seed=-5).content


def test_one_requests_parameters_do_not_outlast_it(serve, service):
    front = service(*serve("Answer: 1").flags)
    assert "depth=5" in front.chat("tot-bfs:depth=5")["reckon"]["strategy"]
    assert "depth=8" in front.chat("tot-bfs")["reckon"]["strategy"]


def test_a_client_may_lower_its_budget_and_not_raise_it(reckon, serve, service):
    model = serve("Answer: 1")
    task = tasks.readable(reckon, check=["false"], max_tokens=50)
    front = service(*model.flags, "--task", task, "--problem-budget", "calls=4")
    for asked, calls in ((2, 2), (99, 4)):
        reply = front.chat("task/refine:rounds=50", budget={"calls": asked}, max_tokens=10 * asked)
        assert (reply["reckon"]["usage"]["calls"], reply["choices"][0]["finish_reason"]) == (
            calls,
            "length",
        )
    assert [request.limit for request in model.requests] == [20] * 2 + [50] * 4


def test_stop_texts_cut_the_answer_and_hints_are_listed_as_ignored(serve, service):
    reply = service(*serve("Answer: one; two").flags).chat(
        stop=";", top_p=0.5, tools=[], n=1, user="u"
    )
    assert (reply.content, reply["reckon"]["ignored"]) == ("one", ["top_p"])


def test_a_stream_has_progress_keep_alives_the_answer_and_the_usage(serve, service, game):
    release = threading.Event()
    model = serve(
        lambda request: (
            (request.prompt.startswith("propose") or release.wait(60)) and game24.perfect(request)
        )
    )
    front = service(*model.flags, "--task", game)
    body = question(
        "game/tot-bfs", "4 9 10 13", stream=True, stream_options={"include_usage": True}
    )
    reply = front.send(body).getresponse()
    early = "".join(line.decode() for line in iter(reply.readline, b": searching\n"))
    release.set()
    *lines, done = (early + reply.read().decode()).replace(": searching\n", "").split("data: ")[1:]
    *chunks, usage = map(json.loads, lines)
    deltas = [chunk["choices"][0]["delta"] for chunk in chunks]
    assert (
        "(left: " in early and done == "[DONE]\n\n" and len({chunk["id"] for chunk in chunks}) == 1
    )
    assert deltas[0]["role"] == "assistant" and deltas[-3]["reasoning_content"].startswith("Solved")
    assert eval(deltas[-2]["content"]) == 24 and chunks[-1]["choices"][0]["finish_reason"] == "stop"
    assert usage["choices"] == [] and usage["usage"]["total_tokens"] > 0


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (error(401, "no key"), 502),
        (error(503, "down"), 502),
        (error(400, "maximum context length is 9 tokens"), 400),
    ],
)
def test_an_upstream_failure_is_an_error_status(serve, service, stream, fault, status):
    reply = service(*serve(fault).flags, "--retries", 1).chat(stream=stream)
    assert (reply.status, reply.headers["x-should-retry"]) == (status, "false")
    assert fault.body["error"]["message"] in reply["error"]["message"]


def test_a_failure_once_a_stream_has_begun_is_an_error_event(serve, service):
    release = threading.Event()
    model = serve(
        lambda request: (
            "Draft." if "Review" not in request.prompt else release.wait(60) and error(401, "no")
        )
    )
    reply = service(*model.flags).send(question("refine", stream=True)).getresponse()
    release.set()
    assert reply.status == 200
    assert json.loads(reply.read().split(b"data: ")[-1])["error"]["code"] == "upstream_error"


def test_bad_requests_get_openais_error_shape_and_no_call(reckon, serve, service):
    model = serve("Answer: 1")
    front = service(*model.flags)
    reckon.write("mine.yaml", {"description": "Not offered."})
    image = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": model.url}}]}]
    for body, status, words in [
        ("{", 400, "as a JSON object"),
        (b"\xff", 400, "as a JSON object"),
        ("[" * 10000, 400, "as a JSON object"),
        ("{}", 400, "'model'"),
        (question("gpt-4o"), 404, "no such strategy"),
        (question(""), 404, "no such strategy"),
        (question("mine.yaml/io"), 404, "no such task"),
        (question(f"{reckon.home}/mine.yaml/io"), 404, "no such task"),
        (question(f"io@{model.url}"), 404, "no such model"),
        (question("io@model.gguf"), 404, "no such model"),
        (question("cot-sc:m=2"), 400, "did you mean"),
        (question("best-of-n:by=person"), 400, "person"),
        (question("game24/io", "1 2 3"), 400, "four whole numbers"),
        (question(text=" "), 400, "empty"),
        (question(messages=[]), 400, "'messages'"),
        (question(messages=[{"role": "assistant", "content": "a"}]), 400, "the user's"),
        (question("ask/io", messages=[{"role": "tool", "content": "a"}]), 400, "tools are not"),
        (question(messages=image), 400, "not text"),
        (question("ask/io", tool_choice="required"), 400, "'tool_choice' is not supported"),
        (question("ask/io", response_format={"type": "json_object"}), 400, "'response_format'"),
        (question(n=17), 400, "'n' must be"),
        (question(temperature="hot"), 400, "'temperature'"),
        (question(budget={"usd": 1}), 400, "no price"),
        (question(text="x" * (17 << 20)), 413, "16 MiB"),
        (iter([b"x" * (1 << 20)] * 17), 413, "16 MiB"),
        (question(x=[{}] * 100000), 413, "100000 JSON values"),
        (question("sort/got:size=1", "1 " * 2000), 400, "2000 parts"),
        (None, 405, "POST"),
    ]:
        reply = front.ask(body)
        assert set(reply["error"]) == {"message", "type", "param", "code"}
        assert reply.status == status and words in reply["error"]["message"], reply.text
    assert model.requests == [] and front.get("/runs/../../etc/passwd").status == 404
    assert front.chat().status == 200


def test_a_stalled_client_is_dropped_and_a_slow_search_is_not(serve, service):
    release = threading.Event()
    front = service(*serve(held_until(release)).flags, "--client-timeout", 1)
    waiting = [front.send(question(stream=stream)) for stream in (False, True)]
    for start in (b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: 99\r\n\r\n{", b"GET /he"):
        with socket.create_connection(("127.0.0.1", front.port), timeout=60) as stalled:
            stalled.sendall(start)
            assert front.get("/health").status == 200
            assert stalled.recv(1) == b""
    release.set()
    whole, streamed = map(receive, waiting)
    assert whole.content == "1" and streamed.text.endswith("[DONE]\n\n")


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_cancels_the_search(reckon, serve, service, stream):
    model = serve(STALL)
    front = service(*model.flags)
    connection = front.send(question("tot-bfs", stream=stream))
    wait_until(lambda: model.requests)
    if stream:
        connection.getresponse().close()
    connection.close()
    wait_until(lambda: front.gauge("running") == 0)
    assert [run["stop"] for run in reckon("runs", "--json").json] == ["interrupted"]


def test_a_full_queue_answers_429_and_sigterm_lets_the_rest_finish(serve, service):
    release = threading.Event()
    model = serve(held_until(release))
    front = service(*model.flags, "--parallel", 1, "--queue", 2)
    connections = [front.send(question(text=str(n), stream=n == 1)) for n in range(3)]
    wait_until(lambda: front.gauge("queued") == 2)
    refused = front.chat()
    assert (refused.status, refused.headers["retry-after"]) == (429, "1")
    front.process.send_signal(signal.SIGTERM)

    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", front.port)) != 0

    wait_until(refuses_connections)
    release.set()
    assert [receive(connection).status for connection in connections] == [200] * 3
    front.wait()
    assert model.most_in_flight == 1


def test_200_clients_at_once_each_get_their_own_answer(serve, service):
    together = threading.Barrier(200, timeout=120)

    def echo(request):
        together.wait()
        return completion(
            [f"Answer: {request.prompt.split()[-1]} {request.n} {request.body['temperature']}"]
            * request.n
        )

    front = service(*serve(echo).flags, "-j", 200)

    def ask(i):
        reply = front.chat(
            f"cot-sc:n={1 + i % 7}", f"client-{i}", temperature=(i + 0.5) / 200, stream=i % 2 == 0
        )
        return reply.events[-2]["choices"][0]["delta"]["content"] if reply.events else reply.content

    with ThreadPoolExecutor(200) as pool:
        assert list(pool.map(ask, range(200))) == [
            f"client-{i} {1 + i % 7} {(i + 0.5) / 200}" for i in range(200)
        ]


@pytest.mark.slow
def test_memory_is_flat_over_20000_requests(serve, service):
    front = service(*serve("Answer: 1").flags)

    def resident_after(count):
        def ask(client):
            connection = front.connect()
            for i in range(count // 4):
                connection.request(
                    "POST",
                    "/v1/chat/completions",
                    question(text=f"{client} {i}", stream=i % 9 == 0),
                )
                reply = connection.getresponse()
                assert (reply.status, bool(reply.read())) == (200, True)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(ask, range(4)))
        return int(Path(f"/proc/{front.process.pid}/statm").read_text().split()[1]) * 4096

    warm = resident_after(4000)
    assert resident_after(16000) - warm < 1 << 20


def test_metrics_are_prometheus_text(serve, service):
    front = service(*serve("Answer: 1").flags)
    front.chat("cot-sc:n=2"), front.chat("nonsense")
    families = text_string_to_metric_families(front.get("/metrics").text)
    found = {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    assert (
        found["reckon_requests_total", "404"]
        == found["reckon_runs_total", "cot-sc", "unverified"]
        == 1
    )
    assert (
        found["reckon_completion_tokens_total",],
        found["reckon_run_seconds_bucket", "+Inf"],
    ) == (10, 1)


def test_it_listens_on_loopback_and_elsewhere_only_with_a_key(reckon, serve, service):
    flags = serve("Answer: 1").flags
    port = service(*flags).port
    listening = [
        line.split()
        for name in ("tcp", "tcp6")
        for line in Path("/proc/net", name).read_text().splitlines()
    ]
    assert [
        cells[1] for cells in listening if cells[1].endswith(f":{port:04X}") and cells[3] == "0A"
    ] == [f"0100007F:{port:04X}"]
    refused = reckon("serve", "--host", "0.0.0.0", *flags)
    assert refused.code == 2 and "RECKON_API_KEY" in refused.err
    assert "in use" in reckon("serve", "--port", port, *flags).err


def test_the_key_guards_the_api_and_the_viewer_and_goes_nowhere(reckon, serve, service):
    model = serve("Answer: 1")
    front = service(*model.flags, env=KEY)
    run = front.ask(question(), headers={"Authorization": "Bearer open-sesame"})["id"]
    basic = "Basic " + base64.b64encode(b"anyone:open-sesame").decode()
    for path in ("/v1/models", "/metrics", "/", f"/runs/{run}", f"/runs/{run}?format=json"):
        for offered in ("", "Bearer", "Bearer open", "Bearer open-sesame!", "Basic !", "Basic "):
            assert front.get(path, {"Authorization": offered}).status == 401
        assert front.get(path, {"Authorization": basic, "Host": "gpu-box:8024"}).status == 200
    assert (front.chat().status, front.get("/health").status) == (401, 200)
    stored = b"".join(path.read_bytes() for path in reckon.store.parent.iterdir())
    assert "sesame" not in front.log + str(model.requests[0].headers) and b"sesame" not in stored


def test_other_origins_and_rebound_names_are_refused(serve, service):
    model = serve("Answer: 1")
    front = service(*model.flags)
    for headers in [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Host": "example.com", "Origin": "http://example.com"},
        {"Host": "127.0.0.1.example.com"},
    ]:
        assert (
            front.ask(question(), headers=headers).status == front.get("/", headers).status == 403
        )
    assert model.requests == []
    assert front.ask(question(), headers={"Origin": front.origin}).status == 200


def test_what_one_request_has_to_adapt_to_leaves_the_others_alone(serve, service):
    def strict(request):
        if request.body["temperature"] > 1:
            return error(400, "temperature: range: 0..1")
        size = len(request.prompt) // 4 + request.limit
        return (
            error(413, f"Request too large: Limit 6000, Requested {size}")
            if size > 6000
            else "Answer: 1"
        )

    model = serve(strict)
    front = service(*model.flags)
    assert (front.chat(temperature=1.5).status, front.chat(text="x" * 23000).status) == (400, 200)
    assert front.chat(temperature=0).status == 200
    assert (model.requests[-1].limit, model.requests[-1].body["temperature"]) == (1024, 0)


def test_a_wide_search_keeps_no_other_client_waiting(serve, service):
    release = threading.Event()
    model = serve(held_until(release, "[1]"))
    front = service(*model.flags, "-j", 1)
    wide = front.send(
        question("sort/got:size=1", " ".join(map(str, range(30))), budget={"calls": 40})
    )
    wait_until(lambda: model.requests)
    narrow = front.send(question(text="narrow"))
    wait_until(lambda: len(front.get("/?format=json")["runs"]) == 2)
    release.set()
    assert (receive(narrow).status, receive(wide).status) == (200, 200)
    assert any("narrow" in prompt for prompt in model.prompts[:3])


def test_a_budget_that_ends_before_any_reply_is_an_error(serve, service):
    front = service(*serve(STALL).flags, "--budget", "tokens=100000")
    assert front.chat(text="x" * 120000)["error"]["code"] == "insufficient_quota"
    assert front.chat(budget={"seconds": 0.2})["error"]["code"] == "upstream_timeout"
    assert front.chat(budget={"calls": 0})["error"]["code"] == "budget_too_small"


def test_a_solution_that_a_stop_text_cuts_is_not_verified(serve, service):
    reply = service(*serve("4 * 6 * 1 * 1").flags).chat("game24/io", "1 1 4 6", stop="*")
    assert (reply.content, reply["reckon"]["verified"]) == ("4 ", False)


@pytest.mark.slow
def test_a_client_that_trickles_its_headers_is_dropped(serve, service):
    front = service(*serve("1").flags, "--client-timeout", 1)
    with socket.create_connection(("127.0.0.1", front.port)) as slow, pytest.raises(OSError):
        for byte in b"GET / HTTP/1.1\r\nX: " + b"x" * 200:
            slow.send(bytes([byte]))
            time.sleep(0.2)


def test_ask_keeps_the_fences_of_a_reply_that_marks_no_answer(serve, service):
    fenced = "Like so:\n```c\nint x;\n```\nor\n```c\nlong x;\n```"
    front = service(*serve(lambda r: fenced + "\nAnswer: int" * ("marked" in r.prompt)).flags)
    assert (front.chat().content, front.chat(text="marked").content) == (fenced, "int")


def test_max_tokens_is_honoured_up_to_the_servers_cap(serve, service):
    model = serve("Answer: 1")
    free, capped = service(*model.flags), service(*model.flags, "--max-tokens", 3000)
    for front, asked in [(free, 8000), (free, -1), (free, 10**9), (capped, 8000)]:
        for name in "io", "chat/io":
            assert front.chat(name, max_tokens=asked).status == 200
    limits = [request.limit for request in model.requests]
    assert limits == [8000, 8000, 1024, 4096, 125000, 125000, 3000, 3000]


@pytest.mark.parametrize("name", ["io", "chat/io"])
def test_what_front_ends_send_is_accepted(serve, service, name):
    model = serve("Answer: 1")
    front = service(*model.flags)
    turns = [
        {"role": "user", "content": "Hello."},
        {"role": "assistant", "content": None},
        {"role": "user", "content": "Count."},
        {"role": "assistant", "content": "Counting:"},
    ]
    assert front.chat(name, stop="", messages=turns).content.endswith("1")
    sent = model.requests[0].body
    assert "stop" not in sent and turns[3] in sent["messages"]


def test_a_named_task_answers_a_front_end_that_lists_its_tools(serve, service):
    model = serve("Answer: 1")
    reply = service(*model.flags).chat("math/cot", tools=[tool("search")])
    assert (reply.content, reply["reckon"]["ignored"]) == ("1", ["tools"])
    assert "tools" not in model.requests[0].body


@pytest.mark.parametrize("stream", [False, True])
def test_n_searches_differ_and_share_the_budget(reckon, serve, service, stream):
    model = serve(lambda request: f"Answer: {request.body['seed']}")
    front = service(*model.flags, "--task", tasks.readable(reckon, check=["false"]))
    reply = front.chat("task/refine:rounds=9", n=3, seed=1, budget={"calls": 7}, stream=stream)
    if stream:
        choices = [event["choices"][0] for event in reply.events]
        said = {it["index"]: it["delta"]["content"] for it in choices if "content" in it["delta"]}
    else:
        said = {it["index"]: it["message"]["content"] for it in reply["choices"]}
        assert sum(it["reckon"]["usage"]["prompt_tokens"] for it in reply["choices"]) == 60
        assert (reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"]) == (10, 15)
    assert (list(said), len(set(said.values())), len(model.requests)) == ([0, 1, 2], 3, 6)


def test_the_time_cap_counts_the_queue(serve, service):
    model = serve(STALL)
    front = service(*model.flags, "--parallel", 1)
    first = front.send(question())
    wait_until(lambda: model.requests)
    late = front.chat(budget={"seconds": 0.3})
    assert (late.status, late["error"]["code"], len(model.requests)) == (504, "queue_timeout", 1)
    first.close()


def test_an_allowed_origin_may_use_the_api_and_nothing_else(reckon, serve, service):
    app, key = "app://obsidian.md", {"Authorization": "Bearer open-sesame"}
    front = service(*serve("Answer: 1").flags, "--allow-origin", app, env=KEY)
    asking = front.connect()
    wanted = {"Origin": app, "Access-Control-Request-Headers": "authorization,x-stainless-os"}
    asking.request("OPTIONS", "/v1/chat/completions", headers=wanted)
    allowed = receive(asking)
    assert allowed.status == 204 and "stainless" in allowed.headers["access-control-allow-headers"]
    reply = front.ask(question(), headers={"Origin": app} | key)
    assert (reply.content, reply.headers["access-control-allow-origin"]) == ("1", app)
    assert front.ask(question(), headers={"Origin": app}).status == 401
    assert front.get("/", {"Origin": app} | key).status == 403
    assert front.ask(question(), headers={"Origin": app + ".evil"} | key).status == 403
    assert reckon("serve", "--allow-origin", "*").code == 2
