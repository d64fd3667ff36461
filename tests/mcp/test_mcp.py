"""`reckon mcp`, line by line and under the official client."""

import json
import subprocess
import sys

import pytest
from support import game24
from support.program import BUILD, ROOT, wait_until
from support.server import STALL, error

MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}


class Client:
    def __init__(self, process):
        self.process, self.count, self.notices = process, 0, []

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, method, **params):
        self.count += 1
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        self.write(
            json.dumps(message | ({} if "/cancel" in method else {"id": self.count})).encode()
        )
        return self.count

    def read(self):
        while "method" in (message := json.loads(self.process.stdout.readline())):
            self.notices.append(message)
        return message

    def ask(self, method, **params):
        self.send(method, **params)
        return self.read()

    def call(self, name="solve", **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)["result"]


@pytest.fixture
def mcp(reckon, serve):
    started = []

    def start(*words):
        started.append(reckon.start("mcp", *words))
        return Client(started[-1])

    yield start
    for process in started:
        if process.returncode is None:
            outcome = reckon.finish(process)
            assert (outcome.code, outcome.out) == (0, "")


def test_it_speaks_both_versions(mcp, serve):
    client = mcp(*serve("1").flags)
    for asked, given in [("2025-11-25",) * 2, ("2024-11-05",) * 2, ("1999", "2025-11-25")]:
        assert client.ask("initialize", protocolVersion=asked)["result"]["protocolVersion"] == given
    found = client.ask("server/discover", _meta=MODERN)["result"]
    assert "2026-07-28" in found["supportedVersions"] and found["resultType"] == "complete"
    unknown = client.ask("tools/list", _meta=dict.fromkeys(MODERN, "2099-01-01"))["error"]
    assert (unknown["code"], unknown["data"]["requested"]) == (-32022, "2099-01-01")


def test_a_result_has_only_the_members_of_its_version(mcp, serve):
    client = mcp(*serve("1").flags)
    assert client.ask("ping")["result"] == {}
    client.ask("initialize", protocolVersion="2025-11-25")
    assert client.ask("ping")["result"] == {}
    assert list(client.ask("tools/list")["result"]) == ["tools"]
    modern = client.ask("tools/list", _meta=MODERN)["result"]
    assert set(modern) == {"tools", "resultType", "ttlMs", "cacheScope", "_meta"}


def test_a_batch_is_answered_in_one_list_in_the_version_that_has_them(mcp, serve):
    def call(number, text):
        params = {"name": "solve", "arguments": {"task": "ask", "input": text, "strategy": "io"}}
        return {"id": number, "method": "tools/call", "params": params}

    def ask(*batch):
        client.write(json.dumps(batch).encode())
        return client.read()

    client = mcp(*serve(lambda request: STALL if "slow" in request.prompt else "Answer: 2").flags)
    ping, cancel = {"id": "p", "method": "ping"}, {"method": "notifications/cancelled"}
    client.ask("initialize", protocolVersion="2025-06-18")
    assert ask(ping)["error"]["code"] == -32600
    client.ask("initialize", protocolVersion="2025-03-26")
    client.write(json.dumps([cancel]).encode())
    assert ask()["error"]["code"] == ask(*[ping] * 1001)["error"]["code"] == -32600
    cancel["params"] = {"requestId": 2}
    replies = ask(call(1, "q"), call(2, "slow"), cancel, ping, 7, {"id": 3, "method": "initialize"})
    by_id = {reply["id"]: reply for reply in replies}
    assert len(replies) == 4 and by_id["p"] == {"jsonrpc": "2.0", "id": "p", "result": {}}
    assert by_id[1]["result"]["structuredContent"]["answer"] == "2"
    assert by_id[None]["error"]["code"] == by_id[3]["error"]["code"] == -32600


def test_a_budget_is_read_as_models_write_it(mcp, serve):
    client = mcp(*serve("1 + 1").flags, "--problem-budget", "calls=4")
    arguments = {"task": "game24", "input": "1 1 4 6", "strategy": "refine:rounds=99"}
    unset = ["", " ", "null", "{}", None, {"calls": None, "usd": None, "tokens": ""}]
    two = ['{"calls": 2, "usd": null}', "calls=2, seconds=500", {"calls": "2", "seconds": None}]
    for budget in unset + two:
        usage = client.call(**arguments, budget=budget)["structuredContent"]["usage"]
        assert usage["calls"] + usage["cached_calls"] == (2 if budget in two else 4), budget
    for budget in "cheap", "calls", "2", '{"calls": 2', {"calls": "-1"}, {"cals": 2}, [2]:
        result = client.call(**arguments, budget=budget)
        assert result["isError"] and "'budget'" in result["content"][0]["text"], budget


def test_a_broken_character_costs_only_itself_and_a_large_number_nothing(mcp, serve):
    model = serve("Answer: 2")
    client = mcp(*model.flags)
    params = {"name": "solve", "arguments": {"task": "ask", "strategy": "io", "input": "@"}}
    line = json.dumps({"id": 5, "method": "tools/call", "params": params}).encode()
    for spelt, read in [
        (rb'"a\ud83d b\ud83d\ude00"', "a\ufffd b\U0001f600"),
        (rb'"c\u0000d \\u0000"', "c\ufffdd \\u0000"),
        (b'"e\xf0\x9f\0f"', "\ufffdf"),
        (b"9" * 30, "9" * 30),
    ]:
        client.write(line.replace(b'"@"', spelt))
        reply = client.read()
        assert (reply["id"], reply["result"]["isError"]) == (5, False)
        assert read in model.prompts[-1]


def test_a_task_file_is_a_tool_with_its_fields(reckon, mcp, serve):
    keys = {"description": "Name a city.", "input": ["land", "size"], "optional": "hint"}
    task = reckon.write("big city.yaml", keys | {"fixed": {"size": "big"}})
    model = serve("Answer: Oslo")
    client = mcp(*model.flags, "--task", task)
    solve, own = client.ask("tools/list")["result"]["tools"]
    offered = set(solve["inputSchema"]["properties"]["task"]["enum"])
    assert {"math", "big city"} < offered and not {"sql", "code"} & offered
    assert (own["name"], own["description"]) == ("big_city", "Name a city.")
    assert list(own["inputSchema"]["properties"]) == ["land", "hint", "strategy", "budget"]
    assert own["inputSchema"]["required"] == ["land"]
    result = client.call("big_city", land="Norway", strategy="cot-sc:n=2")
    assert result["structuredContent"]["answer"] == "Oslo" and not result["isError"]
    assert result["content"][0]["text"].startswith("Oslo\n\nUnverified")
    assert "Norway" in model.prompts[0] and model.requests[0].n == 2
    assert client.call("big_city", hint="x")["isError"] and len(model.requests) == 1


def test_a_call_reports_progress_and_keeps_to_both_budgets(mcp, serve):
    model = serve("1 + 1")
    client = mcp(*model.flags, "--problem-budget", "calls=4")
    arguments = {"task": "game24", "input": "1 1 4 6", "strategy": "refine:rounds=99"}
    for asked, calls in (2, 2), (99, 4):
        params = {"arguments": arguments | {"budget": {"calls": asked}}}
        reply = client.ask("tools/call", name="solve", _meta={"progressToken": asked}, **params)
        result = reply["result"]["structuredContent"]
        assert result["usage"]["calls"] + result["usage"]["cached_calls"] == calls
        assert (result["stop"], reply["result"]["isError"]) == ("budget", False)
        steps = [it["params"] for it in client.notices if it["params"]["progressToken"] == asked]
        assert steps and [step["progress"] for step in steps] == list(range(1, len(steps) + 1))


def test_a_cancelled_call_stops_and_gets_no_reply(reckon, mcp, serve):
    model = serve(lambda request: STALL if "slow" in request.prompt else "Answer: 2")
    client = mcp(*model.flags)
    slow = client.send("tools/call", name="solve", arguments={"task": "ask", "input": "slow"})
    wait_until(lambda: model.requests)
    assert client.call(task="ask", input="quick")["structuredContent"]["answer"] == "2"
    client.send("notifications/cancelled", requestId=slow)
    wait_until(lambda: "interrupted" in reckon("runs", "--json").out)
    assert client.ask("ping")["id"] == client.count


def test_the_end_of_its_input_ends_its_calls(reckon, mcp, serve):
    client = mcp(*serve(STALL).flags)
    client.send("tools/call", name="solve", arguments={"task": "ask", "input": "q"})
    outcome = reckon.finish(client.process)
    assert (outcome.code, outcome["result"]["structuredContent"]["stop"]) == (0, "interrupted")


def test_a_client_names_no_path_and_bad_messages_do_no_harm(reckon, mcp, serve):
    model = serve(error(401, "no key"))
    client = mcp(*model.flags)
    own = reckon.write("mine.yaml", {"description": "Not offered."})
    for arguments, words in [
        ({"task": str(own), "input": "q"}, "that this server offers"),
        ({"task": "code", "input": "q"}, "that this server offers"),
        ({"task": "ask"}, "'input' is missing"),
        ({"task": "ask", "input": "q", "strategy": "cot-cs"}, "did you mean"),
        ({"task": "ask", "input": "q", "budget": 3}, "'budget'"),
        ({"task": "game24", "input": "1 2"}, "four whole numbers"),
    ]:
        result = client.call(**arguments)
        assert result["isError"] and words in result["content"][0]["text"]
    for line, code in [
        (b"{", -32700),
        (b"\xff", -32700),
        (b"x" * (17 << 20), -32700),
        (b"{}", -32600),
    ]:
        client.write(line)
        assert client.read()["error"]["code"] == code
    assert client.ask("resources/list")["error"]["code"] == -32601
    assert client.ask("tools/call", name="rm")["error"]["code"] == -32602
    assert model.requests == []
    assert "no key" in client.call(task="ask", input="q")["content"][0]["text"]
    assert reckon("mcp", "--no-sandbox").code == reckon("mcp", "--task", "sql").code == 2


OFFICIAL = """
import asyncio, importlib.metadata, json, sys
import mcp

async def use(client):
    steps = []

    async def on_progress(*step):
        steps.append(step)

    tools = await client.list_tools()
    result = await client.call_tool("game", {"puzzles": "4 9 10 13", "strategy": "tot-bfs"},
                                    progress_callback=on_progress)
    solved = result.model_dump(by_alias=True)["structuredContent"]["status"]
    return [[tool.name for tool in tools.tools], solved, bool(steps)]

async def main():
    server = mcp.StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    if importlib.metadata.version("mcp").startswith("2."):
        async with mcp.Client(mcp.stdio_client(server)) as client:
            return [client.protocol_version, *await use(client)]
    async with mcp.stdio_client(server) as streams, mcp.ClientSession(*streams) as client:
        return [(await client.initialize()).protocolVersion, *await use(client)]

print(json.dumps(asyncio.run(main())))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("path", "version"), [("", "2026-07-28"), (".deps/mcp-1", "2025-11-25")])
def test_the_official_client_in_both_major_versions(reckon, serve, game, path, version):
    command = [BUILD / "reckon", "mcp", *serve(game24.perfect).flags, "--task", game]
    env = reckon.environment | {"PYTHONPATH": str(ROOT / path), "OTEL_SDK_DISABLED": "true"}
    out = subprocess.check_output(
        [sys.executable, "-c", OFFICIAL, *command], env=env, cwd=reckon.home
    )
    assert json.loads(out) == [version, ["solve", "game"], "solved", True]


def test_a_program_is_run_and_shown_as_the_working(mcp, serve):
    client = mcp(*serve("```python\nprint(6 * 3)\n```").flags)
    result = client.call(task="math", input="q", strategy="program:n=1")
    assert result["structuredContent"]["working"] == "print(6 * 3)"
    text = result["content"][0]["text"]
    assert text.startswith("18\n") and "Working:\n```\nprint(6 * 3)\n```" in text
