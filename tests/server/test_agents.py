"""Real agents finish tool loops through the server, with no network and a home of their own."""

import json
import os
import re
import sys
import threading
from pathlib import Path

import pytest
from support import services
from support.clients import PORT, installed, run_offline
from support.program import ROOT
from support.server import calling, choice, completion, error, streamed

pytestmark = pytest.mark.slow

KEY = {"RECKON_API_KEY": "key"}
REAL_MODEL = os.environ.get("RECKON_TEST_AGENT_MODEL")


def details(turn):
    return [{"type": "reasoning.encrypted", "data": f"sealed {turn}", "index": 0}]


def agent_model(*turns):
    """Gives each turn in order: a call, or the last words. Like OpenRouter, it reasons first, and
    refuses a history from which its `reasoning_details` have gone."""

    def script(request):
        earlier = [it for it in request.body["messages"] if it["role"] == "assistant"]
        if any(it.get("reasoning_details") != details(i) for i, it in enumerate(earlier)):
            return error(401, "the earlier reasoning did not come back")
        turn = turns[len(earlier)]
        reply = choice(turn) if isinstance(turn, str) else calling(turn, content="Looking.")
        message = reply["message"]
        message |= {"reasoning": "Hm.", "reasoning_details": details(len(earlier))}
        for call in message.get("tool_calls", []):
            call |= {"id": f"call_{len(earlier)}", "index": 0}
        if not request.body.get("stream"):
            return completion([reply] * request.n)
        order = ["reasoning", "content", "reasoning_details", "tool_calls"]
        deltas = [{key: message[key]} for key in order if key in message]
        return streamed(deltas, reply["finish_reason"])

    return script


def openrouter(service, model, **env):
    return service(env=services.environment("openrouter", model) | env)


def results(request):
    return [it["content"] for it in request.body["messages"] if it["role"] == "tool"]


def manual_block(language, words):
    """The lines that the manual gives, so that those are the ones tested."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/chat.md").read_text(), re.S)
    (block,) = [it for it in blocks if words in it]
    return block


# Telemetry, update checks, and the features that use OpenAI's cloud or start a daemon.
CODEX_OFFLINE = """
check_for_update_on_startup=false analytics.enabled=false feedback.enabled=false
otel.exporter="none" otel.trace_exporter="none" otel.metrics_exporter="none"
features.apps=false features.plugins=false features.remote_plugin=false
features.daemon_auto_start=false features.daemon_updates=false features.in_app_updates=false
features.api_key_model_discovery=false features.skill_mcp_dependency_install=false
features.system_proxy_fallback=false
"""


@pytest.fixture
def codex(tmp_path):
    program = installed("codex") / "codex_cli_bin/bin/codex"
    home = tmp_path / "codex"
    (home / ".codex").mkdir(parents=True)
    (home / ".codex/config.toml").write_text(manual_block("toml", "model_provider"))
    # With Debian 12's bubblewrap, Codex needs a link that it makes in no home under TMPDIR.
    (home / "tmp").mkdir()
    (home / "a.txt").write_text("See b.txt.\n")
    (home / "b.txt").write_bytes(b"marmalade \x00 \xf0\x9f\n")
    settings = [word for setting in CODEX_OFFLINE.split() for word in ("-c", setting)]

    def run(front, *words):
        command = [program, "exec", "--skip-git-repo-check", *settings, *words, "Find the word."]
        return run_offline(command, front, home, {"TMPDIR": str(home / "tmp")})

    return run


def test_codex_finishes_a_tool_loop(serve, service, codex):
    reads = [("exec_command", {"cmd": f"cat {file}"}) for file in ("a.txt", "b.txt")]
    model = serve(agent_model(*reads, "It is marmalade."))
    done = codex(openrouter(service, model))
    assert (done.returncode, done.stdout) == (0, "It is marmalade.\n"), done.stderr
    first, second = results(model.requests[-1])
    assert "See b.txt." in first and "marmalade" in second


def test_codex_takes_calls_of_custom_searched_and_namespaced_tools(serve, service, codex):
    patch = "*** Begin Patch\n*** Add File: c.txt\n+new\n*** End Patch\n"
    turns = [
        ("apply_patch", {"input": patch}),
        ("tool_search", {"query": "close agent"}),
        ("multi_agent_v1__close_agent", {"target": "nobody"}),
    ]
    model = serve(agent_model(*turns, "Done."))
    front = service("-m", "openrouter/gpt-5.5", env=services.environment("openrouter", model))
    done = codex(front, "-m", "gpt-5.5")  # only for a model that it knows does Codex offer these
    assert (done.returncode, done.stdout) == (0, "Done.\n"), done.stderr
    patched, found, closed = results(model.requests[-1])
    assert "read-only" in patched and "multi_agent_v1__close_agent" in found
    assert "nobody" in closed and "unsupported" not in closed


def test_codex_waits_for_a_slow_model_and_knows_a_full_context(serve, service, codex):
    def script(request):
        threading.Event().wait(6)
        return error(400, "maximum context length is 9000 tokens")

    model = serve(script)
    impatient = ["-c", "model_providers.reckon.stream_idle_timeout_ms=4000"]
    done = codex(service(*model.flags), "-m", "chat/io", *impatient)
    assert "ran out of room" in done.stderr and "Reconnecting" not in done.stderr, done.stderr
    assert len(model.requests) == 1


def test_mini_swe_agent_finishes_a_tool_loop(serve, service, tmp_path):
    folder = installed("mini")
    commands = ["echo one", "echo two", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]
    model = serve(agent_model(*(("bash", {"command": it}) for it in commands)))
    (home := tmp_path / "mini").mkdir()
    fetched = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES"
    env = {f"LITELLM_LOCAL_{it}": "True" for it in fetched.split()}
    env |= {"PYTHONPATH": str(folder), "MSWEA_CONFIGURED": "true", "HF_HUB_OFFLINE": "1"}
    env |= {"PATH": f"{folder}/bin:/usr/bin:/bin", "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1"}
    line = manual_block("sh", "mini -m").strip() + " --yolo --exit-immediately -t Count."
    done = run_offline(["/bin/sh", "-c", line], openrouter(service, model), home, env)
    assert done.returncode == 0, done.stdout + done.stderr
    first, second = results(model.requests[-1])
    assert "one" in first and "two" in second


def anthropic_loops(front, home, ways, timeout=120):
    env = {"PYTHONPATH": str(installed("anthropic")), "ANTHROPIC_API_KEY": "key"}
    env |= {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}"}
    script = Path(__file__).with_name("anthropic_loop.py")
    (home := home / "anthropic").mkdir()
    done = run_offline([sys.executable, script, *" ".join(ways).split()], front, home, env, timeout)
    assert done.returncode == 0, done.stderr
    print(done.stdout)
    loops = [json.loads(line) for line in done.stdout.splitlines()]
    assert [loop["paths"] for loop in loops] == [["start.txt", "vault.txt"]] * len(ways)
    assert all("marmalade" in loop["text"].lower() and loop["counted"] > 20 for loop in loops)


def test_the_anthropic_sdk_finishes_a_tool_loop(serve, service, tmp_path):
    reads = [("read_file", {"path": path}) for path in ("start.txt", "vault.txt")]
    model = serve(agent_model(*reads, "Answer: marmalade"))
    ways = ["whole chat/io", "stream chat/io", "stream chat/cot-sc:n=3"]
    anthropic_loops(openrouter(service, model, **KEY), tmp_path, ways)


@pytest.mark.model
@pytest.mark.skipif(not REAL_MODEL, reason="RECKON_TEST_AGENT_MODEL names no GGUF file")
def test_the_anthropic_sdk_finishes_a_tool_loop_with_a_real_model(service, tmp_path):
    front = service("-m", Path(REAL_MODEL).resolve(), env=KEY)
    anthropic_loops(front, tmp_path, ["stream chat/io"], timeout=1800)
