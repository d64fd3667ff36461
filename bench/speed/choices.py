"""`reckon batch --choices` in-process, beside llama-server with its prompt cache and a grammar.

CHOICES_DATA names a CSV file with the columns `text` and `category`, such as rows of Banking77.
CHOICES_SLOTS lists the server's numbers of slots. Both sides get the same prompts. Reckon's time
includes loading the model, and the server's does not.
"""

import csv
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.speed.harness import Bench, fetch, report
from bench.speed.in_process import IN_PROCESS, llama_server

QUESTION = "What is this bank customer's message about?"


def on_server(
    origin: str, chats: list[Any], labels: list[str], slots: int
) -> tuple[float, list[str]]:
    settings = {
        "grammar": "root ::= " + " | ".join(map(json.dumps, labels)),
        "temperature": 0,
        "max_tokens": 32,
        "cache_prompt": True,
        "chat_template_kwargs": {"enable_thinking": False},
    }

    def ask(messages: Any) -> str:
        reply = fetch(f"{origin}/v1/chat/completions", {"messages": messages, **settings})
        return str(reply["choices"][0]["message"]["content"]).strip()

    started = time.monotonic()
    with ThreadPoolExecutor(slots) as pool:
        answers = list(pool.map(ask, chats))
    return time.monotonic() - started, answers


def measure(bench: Bench) -> None:
    if "CHOICES_DATA" not in os.environ:
        report("Choices", "left out, as CHOICES_DATA is not set")
        return
    data = Path(os.environ["CHOICES_DATA"]).absolute()
    with open(data, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labels = sorted({row["category"] for row in rows})
    words = ["batch", "ask", data, "--input-column", "text", "-o", "out.jsonl"]
    words += ["--question", QUESTION, "--choices", ",".join(labels)]

    def describe(seconds: float, answers: list[str]) -> tuple[float, int, str]:
        right = sum(answer == row["category"] for answer, row in zip(answers, rows, strict=True))
        speed = 60 * len(rows) / seconds
        return speed, right, f"{speed:.0f} rows a minute, {right} of {len(rows)} right"

    bench.reckon(*words, "-s", "classify:n=1", "--base-url", bench.url("0"))
    sent = {
        r["messages"][-1]["content"].rpartition("Text: ")[2].strip(): r for r in bench.requests()
    }
    chats = [sent[row["text"].strip()]["messages"] for row in rows]

    own = bench.reckon(*words, *IN_PROCESS)
    answered = [json.loads(line) for line in (bench.home / "out.jsonl").read_text().splitlines()]
    speed, right, figure = describe(own.seconds, [row["answer"] for row in answered])
    report("In-process", figure)
    surer = sorted(answered, key=lambda row: -row["agreement"])[: len(rows) // 2]
    errors = sum(row["answer"] != row["category"] for row in surer) / len(surer)
    overall = 1 - right / len(rows)
    figure = f"{errors:.1%} wrong, against {overall:.1%} of all"
    report("  the surer half", figure, "at most half", errors <= overall / 2)

    served = []
    for slots in map(int, os.environ.get("CHOICES_SLOTS", "1,4,8,16,32").split(",")):
        with llama_server(bench, slots) as origin:
            served.append(describe(*on_server(origin, chats, labels, slots)))
        report(f"llama-server with {slots} slots", served[-1][2])
    best_speed, best_right, _ = max(served)
    ratio = speed / best_speed
    report("Against the fastest of those", f"{ratio:.2f} times", "at least 2.5", ratio >= 2.5)
    report("  rows right", f"{right - best_right:+d}", "no fewer", right >= best_right)
