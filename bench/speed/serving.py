"""`reckon serve` with strategy `io`, beside optillm passing requests through."""

import json
import re

from bench.speed.harness import RECKON, Bench, free_port, peer_python, report

UNITS = {"us": 0.001, "ms": 1, "s": 1000}


def load(bench: Bench, url: str, connections: int, seconds: int) -> tuple[float, float]:
    """Requests a second, and their median time in milliseconds."""
    body = json.dumps({"model": "io", "messages": [{"role": "user", "content": "What is 2 + 2?"}]})
    script = (
        f"wrk.method = 'POST'\nwrk.body = '{body}'\nwrk.headers['Content-Type'] = "
        "'application/json'"
    )
    (bench.home / "post.lua").write_text(script)
    text = bench.time(
        "wrk",
        "-t1",
        f"-c{connections}",
        f"-d{seconds}",
        "--latency",
        "-spost.lua",
        url + "/chat/completions",
    ).out
    rate, middle = re.search(r"Requests/sec: *(\S+)", text), re.search(r"50% +([\d.]+)(\w+)", text)
    if "Non-2xx" in text or not rate or not middle:
        raise RuntimeError(text)
    return float(rate[1]), float(middle[1]) * UNITS[middle[2]]


def through(bench: Bench, *command: object) -> tuple[float, float]:
    port = free_port()
    with bench.serving(
        port, *command, "--host", "127.0.0.1", "--port", port, "--base-url", bench.url("fast")
    ):
        url = f"http://127.0.0.1:{port}/v1"
        delay = load(bench, url, 1, 3)[1]
        return load(bench, url, 32, 6)[0], delay


def measure(bench: Bench) -> None:
    direct = load(bench, bench.url("fast"), 1, 2)[1]
    rate, delay = through(bench, RECKON, "serve")
    report("Added to a request", f"{delay - direct:.2f} ms", "at most 1", delay - direct <= 1)
    try:
        python = peer_python("optillm")
        if not python:
            raise RuntimeError("it is not installed")
        name, (other, other_delay) = (
            "optillm",
            through(bench, python.with_name("optillm"), "--log", "error"),
        )
    except RuntimeError as error:
        name = f"Reckon at -j 1, as optillm did not run ({error}),"
        other, other_delay = through(bench, RECKON, "serve", "-j", 1)
    report(
        "Requests a second from 32 clients",
        f"{rate:.0f}, {rate / other:.0f} times as many",
        "at least 20",
        rate >= 20 * other,
    )
    report(f"  as {name}", f"{other:.0f}, with {other_delay - direct:.1f} ms added")
