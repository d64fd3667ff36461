"""The in-process back end beside llama-server, from the same build and with the same model."""

import contextlib
import json
import os
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.speed.harness import RECKON, ROOT, Bench, Timed, fetch, free_port, report

MODEL = ROOT / ".deps/models/SmolLM2-360M-Instruct-bf16.gguf"
LLAMA = Path(os.environ.get("LLAMA_PREFIX", ROOT / ".deps/llama"))
SLOTS = (8, 16, 32)  # the server gets the best of these
PUZZLES = 5


@contextlib.contextmanager
def llama_server(bench: Bench, slots: int) -> Iterator[str]:
    port = free_port()
    command = [LLAMA / "bin/llama-server", "--model", MODEL, "--host", "127.0.0.1", "--port", port]
    command += ["--offline", "--no-webui", "--ctx-size", 8192, "--kv-unified", "--parallel", slots]
    with bench.serving(port, *command, "--threads", min(len(os.sched_getaffinity(0)), 8)):
        yield f"http://127.0.0.1:{port}"


def workloads(bench: Bench) -> dict[str, list[object]]:
    """Their requests do not depend on the replies, so both sides get the same ones."""
    built_in = subprocess.check_output([RECKON, "tasks", "game24"], text=True)
    value = built_in[built_in.index("  value:\n") : built_in.index("  # The rules write")]
    (bench.home / "value.yaml").write_text(
        "description: Judge.\nprompts:\n" + value.replace("value:", "reason:")
    )
    chance = random.Random(0)
    states = {" ".join(map(str, sorted(chance.choices(range(1, 40), k=3)))) for _ in range(48)}
    (bench.home / "states.txt").write_text("\n".join(sorted(states)))
    return {
        "48 values of 3 samples": [
            "value.yaml",
            "states.txt",
            "-s",
            "cot-sc:n=3",
            "--max-tokens",
            24,
        ],
        "8 chains for each of 8 puzzles": [
            "game24",
            "--generate",
            8,
            "-s",
            "cot-sc:n=8",
            "--max-tokens",
            64,
        ],
    }


def usage(run: Timed) -> Any:
    return run.json["strategies"][0]["usage"]


def distinct_tokens(origin: str, conversations: list[Any]) -> int:
    """The size of the prompts' prefix tree, by the server's tokenizer."""
    tree: dict[tuple[int, int], int] = {}
    for messages in conversations:
        prompt = fetch(f"{origin}/apply-template", {"messages": messages})["prompt"]
        node = 0
        for token in fetch(f"{origin}/tokenize", {"content": prompt, "add_special": True})[
            "tokens"
        ]:
            node = tree.setdefault((node, token), len(tree) + 1)
    return len(tree)


def report_reuse(title: str, used: Any, distinct: int) -> None:
    evaluated = used["prompt_tokens"] - used["reused_prompt_tokens"]
    figure = (
        f"{evaluated} of {used['prompt_tokens']} prompt tokens evaluated, "
        f"{evaluated / distinct:.2f} times the {distinct} distinct ones"
    )
    report(title, figure, "at most 1.1", evaluated <= 1.1 * distinct)


def same_requests(bench: Bench, title: str, words: list[object]) -> None:
    bench.reckon("eval", *words, "--base-url", bench.url("0"))
    conversations = [request["messages"] for request in bench.requests()]
    own = bench.reckon("eval", *words, "-m", MODEL, "--store-as", "unhashed")
    served = {}
    for slots in SLOTS:
        with llama_server(bench, slots) as origin:
            served[slots] = bench.reckon(
                "eval", *words, "--base-url", origin + "/v1", "--stream", "--parallel", slots
            )
            distinct = distinct_tokens(origin, conversations)
    slots = min(served, key=lambda count: served[count].seconds)
    ratio = served[slots].seconds / own.seconds
    figure = (
        f"{own.seconds:.1f} s and {usage(own)['completion_tokens']} tokens written, "
        f"{ratio:.2f} times faster"
    )
    report(title, figure, "at least 2", ratio >= 2)
    for slots, run in served.items():
        report(
            f"  llama-server with {slots} slots",
            f"{run.seconds:.1f} s and {usage(run)['completion_tokens']} tokens written",
        )
    report_reuse("  reuse", usage(own), distinct)


def reuse_in_a_search(bench: Bench) -> None:
    words = ["solve", "game24", "4 9 10 13", "--graph"]
    with contextlib.suppress(RuntimeError):  # it has no log-probabilities, but sees the prompts
        bench.reckon(*words, "-s", "tot-bfs:evaluate=logprob", "--base-url", bench.url("0"))
    propose, value, *_ = (request["messages"][:-1] for request in bench.requests())
    result = bench.reckon(*words, "-m", MODEL, "--store-as", "unhashed").json
    conversations = [
        [
            *(value if call["name"] == "value" else propose),
            {"role": "user", "content": call["prompt"]},
        ]
        for call in result["exchanges"]
    ]
    with llama_server(bench, 1) as origin:
        report_reuse("One tree search", result["usage"], distinct_tokens(origin, conversations))


def defaults_against_the_paper(bench: Bench) -> None:
    words = ["eval", "game24", "--generate", f"{PUZZLES},seed=1", "--max-tokens", 200]
    own = bench.reckon(*words, "-m", MODEL, "--store-as", "unhashed")
    with llama_server(bench, 16) as origin:
        papers = bench.reckon(
            *words, "-s", "tot-bfs:evaluate=value,votes=3", "--base-url", origin + "/v1"
        )

    def outcome(run: Timed) -> str:
        (strategy,) = json.loads(run.out)["strategies"]
        return (
            f"{run.seconds / PUZZLES:.1f} s and {strategy['per_problem']['calls']:.0f} calls a "
            f"puzzle, {strategy['correct']} of {PUZZLES} solved"
        )

    ratio = papers.seconds / own.seconds
    report(
        "Game of 24, in-process defaults",
        f"{outcome(own)}; {ratio:.1f} times faster",
        "at least 5",
        ratio >= 5,
    )
    report("  the paper's text-sampled values over llama-server", outcome(papers))


def measure(bench: Bench) -> None:
    print(subprocess.check_output([RECKON, "--version"], text=True), end="")
    for title, words in workloads(bench).items():
        same_requests(bench, title, words)
    reuse_in_a_search(bench)
    defaults_against_the_paper(bench)
