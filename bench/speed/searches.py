"""Whole searches on a slow server, beside their longest chain of calls and the official code."""

import random
from collections import defaultdict
from typing import Any

from bench.speed.harness import Bench, peer_python, report

NUMBERS = str(random.Random(0).choices(range(10), k=128))


def longest_chain(result: Any, requests: Any) -> float:
    """In seconds of the server's latency, by the dependencies in the run's graph."""
    latency = {request["messages"][-1]["content"]: request["seconds"] for request in requests}
    took = {call["id"]: latency[call["prompt"]] for call in result["exchanges"]}
    by_levels = result["strategy"].startswith("tot-bfs")
    ready: dict[int, float] = {0: 0}  # when the search can go on from each thought
    level_done: dict[int, float] = defaultdict(float)
    rivals_done: dict[object, float] = defaultdict(float)
    for thought in result["graph"][1:]:
        parents = [result["graph"][parent] for parent in thought["parents"]]
        # A beam needs every score of its level, and `keep` every sample for its slice.
        start = (
            level_done[thought["hops"] - 1]
            if by_levels
            else max(
                rivals_done[parent["scope"], parent["hops"]] or ready[parent["id"]]
                for parent in parents
            )
        )
        end = ready[thought["id"]] = (
            start + took.get(thought["made_by"], 0) + took.get(thought["scored_by"], 0)
        )
        level_done[thought["hops"]] = max(level_done[thought["hops"]], end)
        key = thought["scope"], thought["hops"]
        rivals_done[key] = max(rivals_done[key], end)
    return max(ready.values())


def compare(
    bench: Bench, title: str, latency: str, words: list[str], peer: list[str], wanted: int
) -> None:
    words = ["solve", *words, "--graph", "--base-url", bench.url(latency)]
    bench.requests()
    own = bench.reckon(*words)
    requests = bench.requests()
    chain = longest_chain(own.json, requests)
    title += ", 50 to 550 ms a call" if latency == "uneven" else f", {latency} ms a call"
    figure = (
        f"{own.seconds:.2f} s for {len(requests)} calls, {own.seconds / chain:.2f} times "
        f"the longest chain of {chain:.2f} s"
    )
    report(title, figure, "at most 1.1", own.seconds <= 1.1 * chain)
    python = peer_python(peer[0])
    try:
        if not python:
            raise RuntimeError("it is not installed")
        other = bench.time(
            python,
            "-m",
            f"bench.speed.peer_{peer[0]}",
            *peer[1:],
            env={"OPENAI_API_BASE": bench.url(latency)},
        )
        name = "  the official code"
    except RuntimeError as error:
        other = bench.reckon(*words, "-j", 1)
        name = f"  Reckon at -j 1, as the official code did not run ({error})"
    ratio = other.seconds / own.seconds
    figure = (
        f"{other.seconds:.2f} s for {len(bench.requests())} calls, {ratio:.1f} times as "
        f"long; {other.megabytes:.0f} MB against {own.megabytes:.0f}"
    )
    report(name, figure, "" if latency == "uneven" else f"over {wanted}", ratio > wanted)


def measure(bench: Bench) -> None:
    for latency in ("300", "uneven"):
        compare(bench, "ToT, Game of 24", latency, ["game24", "4 9 10 13"], ["tot"], 10)
        for title, model, strategy in [
            ("GoT, sorting 128, every reply right", "right", "got"),
            ("GoT, sorting 128, every reply wrong, early=off", "slipping", "got:early=off"),
        ]:
            compare(
                bench,
                title,
                latency,
                ["sort", NUMBERS, "-s", strategy, "-m", model],
                ["got", model, NUMBERS],
                4,
            )
