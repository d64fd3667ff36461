"""What a candidate's copy of a folder of 5,000 files costs, after the first."""

from statistics import median

from bench.speed.harness import Bench, report

FILES, CANDIDATES = 5000, 40


def seconds(bench: Bench, folder: str, steps: int) -> float:
    words = ["Change it.", "main.py", "--dir", folder, "--check", "false", "--check-jobs", 1]
    words += ["-s", f"best-of-n:n={steps}", "--reuse-checks=off", "--graph"]
    run = bench.reckon("improve", *words, "-m", "rewriter", "--base-url", bench.url("0"))
    assert sum(thought["status"] == "invalid" for thought in run.json["graph"]) == steps
    return run.seconds


def measure(bench: Bench) -> None:
    for i in range(FILES):
        path = bench.home / f"project/{i // 50}/{i}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x" * 4000)
    (bench.home / "project/main.py").write_text("pass\n")
    pairs = [[seconds(bench, "project", steps) for steps in (1, 1 + CANDIDATES)] for _ in range(3)]
    first, many = map(median, zip(*pairs, strict=True))
    each = 1000 * (many - first) / CANDIDATES
    figure = f"{each:.0f} ms, with its check; a whole run with one candidate takes {first:.1f} s"
    report("A further candidate", figure, "at most 100", each <= 100)
