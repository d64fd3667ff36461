"""What the tenth turn of an agent's conversation costs in-process.

Two agents take turns on one server, one with a single try and one with a vote. Each turn adds the
model's own call and a tool's output, so that the tenth prompt has about 6,000 tokens.
"""

import time
from typing import Any

from bench.speed.harness import DEFAULT_MODEL, RECKON, THREADS, Bench, fetch, free_port, report

TURNS, LINES = 10, 28
PAGE = {"type": "object", "properties": {"page": {"type": "integer"}}, "required": ["page"]}
READ = {"name": "read_log", "description": "Read one page of the log", "parameters": PAGE}


class Agent:
    def __init__(self, url: str, model: str, service: str) -> None:
        self.url, self.model, self.service = url, model, service
        task = f"Read the log of {service} page by page, from page 1, until you find an error."
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": task}]
        self.length = self.new = self.evaluated = 0
        self.seconds = 0.0

    def take_turn(self, turn: int) -> None:
        body = {"model": self.model, "messages": self.messages, "max_tokens": 60, "seed": turn}
        body |= {"tools": [{"type": "function", "function": READ}], "tool_choice": "required"}
        start = time.monotonic()
        reply = fetch(self.url, body)
        self.seconds = time.monotonic() - start
        usage = reply["reckon"]["usage"]
        self.evaluated = usage["prompt_tokens"] - usage["reused_prompt_tokens"]
        length = usage["prompt_tokens"] // usage["calls"]
        self.length, self.new = length, length - self.length
        message = reply["choices"][0]["message"]
        output = "\n".join(
            f"{turn:02}:{line:02} {self.service} served request {turn * 97 + line} in "
            f"{line * 7 % 50} ms, and the cache had all that it needed"
            for line in range(LINES)
        )
        results = [
            {"role": "tool", "tool_call_id": call["id"], "content": output}
            for call in message.get("tool_calls", [])
        ]
        self.messages += [message, *(results or [{"role": "user", "content": output}])]


def measure(bench: Bench) -> None:
    port = free_port()
    command = [RECKON, "serve", "-m", DEFAULT_MODEL, "--threads", THREADS, "--no-store"]
    url = f"http://127.0.0.1:{port}/v1/chat/completions"
    agents = [Agent(url, "chat/io", "billing"), Agent(url, "chat/cot-sc:n=5", "search")]
    with bench.serving(port, *command, "--port", port):
        for turn in range(1, TURNS + 1):
            for agent in agents:
                agent.take_turn(turn)
    for agent in agents:
        ratio = agent.evaluated / agent.new
        report(
            f"{agent.model}, turn {TURNS} of {agent.length} tokens",
            f"{agent.evaluated} evaluated for {agent.new} new, {ratio:.2f} times, "
            f"in {agent.seconds:.1f} s",
            "at most 1.1",
            ratio <= 1.1,
        )
