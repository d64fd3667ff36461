"""Tokens a second from set-up's libllama and the package's, beside llama.cpp's own native build."""

import os
import statistics

from bench.speed.harness import RECKON, ROOT, Bench, report

MODEL = ROOT / ".deps/models/SmolLM2-360M-Instruct.gguf"
NATIVE = os.environ.get("NATIVE_LLAMA", ROOT / ".deps/llama-plain/bin")
PACKAGES = ROOT / "build/portable"
ROUNDS = 3


def tokens_a_second(bench: Bench, program: object, env: dict[str, str]) -> float:
    words = ["solve", "ask", "Tell a long story about a dragon.", "-s", "cot-sc:n=16"]
    words += ["--max-tokens", "64", "-m", str(MODEL), "--no-store", "--json"]
    run = bench.time(program, *words, env=env)
    return float(run.json["usage"]["completion_tokens"]) / run.seconds


def measure(bench: Bench) -> None:
    builds = {
        "llama.cpp's own native build": (RECKON, {"LD_LIBRARY_PATH": str(NATIVE)}, 1.0),
        "set-up's build": (RECKON, {}, 0.95),
        "the portable build": (PACKAGES / "reckon", {}, 0.9),
    }
    rounds = [
        [tokens_a_second(bench, program, env) for program, env, _ in builds.values()]
        for _ in range(ROUNDS)
    ]
    speeds = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for (name, (_, _, least)), speed in zip(builds.items(), speeds, strict=True):
        share = speed / speeds[0]
        report(
            name, f"{speed:.0f} tokens a second, {share:.2f}", f"at least {least}", share >= least
        )
    for package in PACKAGES.glob("reckon_*.deb"):
        megabytes = package.stat().st_size / 1e6
        report("The package", f"{megabytes:.1f} MB", "under 30", megabytes < 30)
