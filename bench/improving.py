"""Runs `reckon improve` on a real model, for docs/results.md. bench/results calls it.

Usage: improving.py mend MBPP-FILE | pack TOKENS, and then the engine's options as NAME=VALUE
"""

import itertools
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import reckon

from bench.mutants import Mutant, mutants

PACKING = Path(__file__).parents[1] / "examples/packing"
PROJECTS, FIRST_ROW, SEEDS = 30, 8, 3


def show(result: reckon.Result, **facts: object) -> None:
    tokens = result.usage.prompt_tokens + result.usage.completion_tokens
    line = json.dumps(facts | {"status": result.status, "tokens": tokens})
    print(line + "\n", end="", flush=True)  # one write, as threads share the output


def passes_hidden(mutant: Mutant, code: str) -> bool:
    """By the `code` task's sandbox."""
    given = {"prompt": mutant.instruction, "tests": mutant.hidden}
    result = reckon.solve("code", given, "io", model=lambda _: f"```\n{code}```", no_store=True)
    return bool(result.status == "solved")


def mend(engine: reckon.Engine, mutant: Mutant, strategy: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "solution.py")
        source.write_text(mutant.code)
        Path(folder, "check.py").write_text(f"from solution import *\n{mutant.seen}\n")
        result = engine.improve(
            mutant.instruction,
            source,
            "python3 check.py",
            strategy,
            dir=folder,
            write=True,
            check_timeout=10,
        )
        is_mended = result.status == "solved" and passes_hidden(mutant, source.read_text())
    show(result, project=mutant.name, strategy=strategy, mended=is_mended)


def pack(engine: reckon.Engine, strategy: str, seed: int, tokens: int) -> None:
    result = engine.improve(
        "Use fewer bins.",
        "pack.py",
        "python3 score.py",
        strategy,
        dir=PACKING,
        minimize=True,
        check_timeout=10,
        seed=seed,
        problem_budget={"tokens": tokens},
        max_tokens=300,
    )
    show(result, strategy=strategy, seed=seed, start=result.start_score, score=result.score)


def main() -> None:
    job, given, *words = sys.argv[1:]
    options: dict[str, Any] = dict(word.split("=", 1) for word in words)
    with reckon.Engine(**options) as engine, ThreadPoolExecutor(2 * PROJECTS) as pool:
        if job == "mend":
            runs = [
                pool.submit(mend, engine, mutant, strategy)
                for mutant in itertools.islice(mutants(Path(given), FIRST_ROW), PROJECTS)
                for strategy in ("cot", "best-of-n:n=8,early=on")
            ]
        else:
            runs = [
                pool.submit(pack, engine, strategy, seed, int(given))
                for strategy in (
                    "best-of-n:n=99,early=on",
                    "refine:rounds=99",
                    "ab-mcts:steps=99,width=2",
                )
                for seed in range(SEEDS)
            ]
        for run in runs:
            run.result()


if __name__ == "__main__":
    main()
