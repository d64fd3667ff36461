"""Reckon's kernels beside ggml's on the default model, and beside what the processor can do."""

import json
import random
import statistics
from typing import Any

from bench.speed.harness import BUILD, DEFAULT_MODEL, RECKON, ROOT, THREADS, Bench, Timed, report

PROSE = ROOT / "docs/results.md"
ROWS = (1, 8, 16, 62)
OWN_CELLS = 16  # about as many as each sequence has written during the timed steps


def lines_of(bench: Bench, isa: str, *command: object) -> list[Any]:
    run = bench.time(*command, env={"RECKON_ISA": isa})
    return [json.loads(line) for line in run.out.splitlines()]


def least_seconds(limits: Any, model: Any, rows: int, outputs: int, cells: float) -> float:
    """For one batch: the longer of reading the weights and multiplying by them, then attention."""
    in_output = model["width"] * model["vocabulary"]
    products = 2 * (rows * (model["weights"] - in_output) + outputs * in_output)
    attention = 4 * rows * cells * model["width"] * model["layers"]
    weights = max(model["bytes"] / limits["memory"], products / limits["bytes"])
    return float(weights + attention / limits["floats"])


def report_times(title: str, times: Any, least: float, target: float) -> None:
    ratio = times["ggml"] / times["own"]
    figure = (
        f"{times['own'] * 1e3:.0f} ms, ggml {times['ggml'] * 1e3:.0f} ms, {ratio:.2f} times; "
        f"the processor's limit is {least * 1e3:.0f} ms"
    )
    report(title, figure, f"at least {target}", ratio >= target)


def steps(bench: Bench, isa: str) -> None:
    (limits,) = lines_of(bench, isa, BUILD / "processor_limits", THREADS)
    report(
        f"{limits['kernels']} on {THREADS} threads",
        f"{limits['memory'] / 1e9:.0f} GB/s from memory, {limits['bytes'] / 1e9:.0f} G operations "
        f"a second on bytes and {limits['floats'] / 1e9:.0f} G on floats",
    )
    timer = [BUILD / "timed_steps", DEFAULT_MODEL, THREADS, "both"]
    for prompt in (32, 1100):
        model, *measured = lines_of(bench, isa, *timer, prompt, *ROWS)
        for times in measured:
            rows = times["rows"]
            least = least_seconds(limits, model, rows, rows, prompt + OWN_CELLS)
            target = (1 if isa else 1.3) if rows == 1 else 1.5 if isa else 2.5
            report_times(f"  {rows} rows after {prompt} tokens", times, least, target)
    if not isa:
        (model,) = lines_of(bench, isa, *timer, 4000)
        least = least_seconds(limits, model, 4000, 1, 2000)
        report_times("  a prompt of 4,000 tokens", model, least, 2)


def divergence(bench: Bench) -> None:
    (found,) = lines_of(bench, "", BUILD / "divergence", DEFAULT_MODEL, PROSE, 2000, 32)
    worst = max(found["own_large"], found["own_small"])
    figure = (
        f"{found['own_large']:.5f} in batches of 512, {found['own_small']:.5f} in those of 32; "
        f"ggml's own batches of 32 give {found['ggml_small']:.5f}"
    )
    is_met = worst <= max(found["ggml_small"], 0.001)
    report(f"KL divergence over {found['tokens']} tokens", figure, "at most ggml's own", is_met)


def solve(bench: Bench, text: str, *words: object) -> Timed:
    (bench.home / "plain.yaml").write_text(
        "description: x\nanswer: raw\nprompts: {answer: '{{input}}'}"
    )
    options = ["-m", DEFAULT_MODEL, "--threads", THREADS, "--temperature", 0, "--no-store"]
    return bench.time(RECKON, "solve", "plain.yaml", text, "-s", "io", *options, "--json", *words)


def first_token(bench: Bench) -> None:
    rounds = [
        [solve(bench, "Hello.", "--max-tokens", 1, "--kernels", it) for it in ("auto", "ggml")]
        for _ in range(5)
    ]
    sides = list(zip(*rounds, strict=True))
    own, ggml = (statistics.median(run.seconds for run in side) for side in sides)
    report("The first token", f"{own:.2f} s, ggml {ggml:.2f} s", "no longer", own <= ggml)
    own, ggml = (max(run.megabytes for run in side) for side in sides)
    report("Peak memory", f"{own:.0f} MB, ggml {ggml:.0f} MB", "1.1 times", own <= 1.1 * ggml)


def rewrite(bench: Bench) -> None:
    chance = random.Random(0)
    things = "apple brick candle drum egg flag glove hammer ink jar kettle lamp map nail oar"
    names = [*things.split(), "pencil", "quilt", "rope", "spoon", "towel"]
    source = "".join(
        f'def {name}_cost(count):\n    """What that many of the {name} cost."""\n'
        f"    return count * {chance.randint(2, 99)} + {chance.randint(1, 9)}\n\n\n"
        for name in names
    )
    text = f"Rename kettle_cost to pot_cost. Reply with the whole file.\n\n```python\n{source}```"
    own = solve(bench, text, "--max-tokens", 1500)
    ggml = solve(bench, text, "--max-tokens", 1500, "--kernels", "ggml", "--lookup", "off")
    ratio = ggml.seconds / own.seconds
    written = [run.json["usage"]["completion_tokens"] for run in (own, ggml)]
    figure = (
        f"{own.seconds:.1f} s for {written[0]} tokens, ggml without lookup {ggml.seconds:.1f} s "
        f"for {written[1]}, {ratio:.2f} times"
    )
    report("Rewriting 100 lines with one change", figure, "at least 3", ratio >= 3)


def measure(bench: Bench) -> None:
    steps(bench, "")
    steps(bench, "avx2")
    first_token(bench)
    rewrite(bench)
    divergence(bench)
