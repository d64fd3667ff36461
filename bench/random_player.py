"""A stand-in for the model in Game of 24: random legal steps and random values.

Usage: python3 bench/random_player.py RECKON eval bench/random24.yaml DATA [OPTIONS]

It serves on loopback, and runs the command against itself.
"""

import contextlib
import json
import random
import subprocess
import sys
import threading
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import permutations


def legal_steps(state: str) -> list[str]:
    """One step for each state that can follow."""
    hand = [Fraction(number) for number in state.split()]
    steps = {}
    for i, j in permutations(range(len(hand)), 2):
        a, b = hand[i], hand[j]
        rest = [number for k, number in enumerate(hand) if k not in (i, j)]
        results = {"+": a + b, "-": a - b, "*": a * b} | ({"/": a / b} if b else {})
        for sign, result in results.items():
            left = " ".join(map(str, sorted([*rest, result])))
            steps[left] = f"({a}) {sign} ({b}) = {result} (left: {left})"
    return list(steps.values())


def reply_to(prompt: str, chance: random.Random) -> str:
    kind, _, rest = prompt.partition(" ")
    if kind == "value":
        return f"Rating: {chance.randint(0, 100)}/100"
    count, _, state = rest.partition(" ")
    steps = legal_steps(state)
    return "\n".join(chance.sample(steps, min(int(count), len(steps))))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a solved search hangs up
            super().handle()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        chance = random.Random(request["seed"])
        texts = [
            reply_to(request["messages"][-1]["content"], chance) for _ in range(request.get("n", 1))
        ]
        choices = [
            {"index": i, "message": {"content": text}, "finish_reason": "stop"}
            for i, text in enumerate(texts)
        ]
        body = json.dumps({"choices": choices}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> int:
    ThreadingHTTPServer.request_queue_size = 64
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    return subprocess.call([*sys.argv[1:], "--base-url", url, "-m", "random", "--no-store"])


if __name__ == "__main__":
    sys.exit(main())
