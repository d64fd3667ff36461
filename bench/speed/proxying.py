"""What `chat/io` adds to a reply on each protocol, beside optillm and LiteLLM's proxy."""

import http.client
import json
import secrets
import statistics
import time
from urllib.parse import urlsplit

from bench.speed.harness import RECKON, Bench, free_port, peer_python, report

WARM_UP, REQUESTS = 20, 200
COMPLETIONS = "/chat/completions"
# Each path, and its name for the conversation.
PROTOCOLS = {COMPLETIONS: "messages", "/responses": "input", "/messages": "messages"}
KEY = f"sk-{secrets.token_hex(32)}"  # LiteLLM does not start without one
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"}
# What LiteLLM would otherwise download.
FETCHED = [
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "AUTOROUTER_PRESETS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
]


def one_request(
    connection: http.client.HTTPConnection, path: str, body: str
) -> tuple[float, float]:
    """Milliseconds to the first token and to the end."""
    start = time.perf_counter()
    connection.request("POST", path, body.encode(), HEADERS)
    reply = connection.getresponse()
    seen, first = b"", 0.0
    while piece := reply.read1():
        seen += piece
        if not first and (b"First" in seen or b"Answer" in seen):
            first = time.perf_counter()
    if not first:
        raise RuntimeError(seen.decode())
    reply.close()
    return 1000 * (first - start), 1000 * (time.perf_counter() - start)


def medians(url: str, model: str, protocol: str = COMPLETIONS) -> list[float]:
    """To the first token of a stream, to its end, and to a reply that is not streamed."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    figures = []
    for stream in True, False:
        messages = [{"role": "user", "content": "What is 2 + 2?"}]
        body = json.dumps({"model": model, PROTOCOLS[protocol]: messages, "stream": stream})
        path = parts.path + protocol
        times = [one_request(connection, path, body) for _ in range(WARM_UP + REQUESTS)][WARM_UP:]
        figures += [statistics.median(column) for column in zip(*times, strict=True)]
    return [figures[0], figures[1], figures[3]]


def measure(bench: Bench) -> None:
    upstream = bench.url("fast")
    direct = medians(upstream, "m")
    reckon = [RECKON, "serve", "--base-url", upstream]
    proxies: dict[str, tuple[str, list[object]]] = {
        "Reckon": ("chat/io", [*reckon]),
        "Reckon, --no-store": ("chat/io", [*reckon, "--no-store"]),
    }
    if python := peer_python("optillm"):
        proxies["optillm"] = (
            "m",
            [python.with_name("optillm"), "--log", "error", "--base-url", upstream],
        )
    if python := peer_python("litellm"):
        quiet = [
            "env",
            f"LITELLM_MASTER_KEY={KEY}",
            "LITELLM_LOG=ERROR",
            *(f"LITELLM_LOCAL_{it}=True" for it in FETCHED),
        ]
        flags = ["--telemetry", "False", "--model", "openai/m", "--api_base", upstream]
        proxies["LiteLLM"] = "openai/m", [*quiet, python.with_name("litellm"), *flags]
    for name, (model, command) in proxies.items():
        port = free_port()
        health = "/health/liveliness" if name == "LiteLLM" else "/health"
        protocols = list(PROTOCOLS) if name == "Reckon" else [COMPLETIONS]
        with bench.serving(port, *command, "--host", "127.0.0.1", "--port", port, health=health):
            through = {it: medians(f"http://127.0.0.1:{port}/v1", model, it) for it in protocols}
        for protocol, times in through.items():
            first, end, whole = (it - base for it, base in zip(times, direct, strict=True))
            figure = (
                f"{first:.2f} ms to the first token, {end:.2f} to the last, {whole:.2f} unstreamed"
            )
            label = f"{name} adds" if protocol == COMPLETIONS else f"{name} adds on /v1{protocol}"
            if name == "Reckon":
                report(label, figure, "at most 1", max(first, end, whole) <= 1)
            else:
                report(label, figure)
