"""A question on a folder of 1 MB and of 10 MB, which is indexed, and then a second question."""

import itertools
import random

from bench.speed.harness import RECKON, Bench, report

FILE_BYTES = 20_000
VOCABULARY = 50_000


def write_folder(bench: Bench, megabytes: int) -> str:
    """Wrapped prose under headings, whose words are as unevenly common as a language's."""
    chance = random.Random(0)
    letters = "etaoinshrdlcumwfgypb"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(VOCABULARY)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length)).capitalize()

    folder = bench.home / f"folder-{megabytes}"
    folder.mkdir()
    count = megabytes * 10**6 // FILE_BYTES
    for number in range(count):
        text = "The password is heron.\n\n" if number == count * 2 // 3 else ""
        while len(text) < FILE_BYTES:
            paragraphs = ["\n".join(phrase(12) + "." for _ in range(5)) for _ in range(4)]
            text += "\n\n".join([f"## {phrase(3)}", *paragraphs, ""])
        (folder / f"{number}.md").write_text(text)
    return folder.name


def seconds_of_two_questions(bench: Bench, megabytes: int) -> tuple[float, float]:
    words = ["--field", f"document=@{write_folder(bench, megabytes)}", "-s", "got:graph=find"]
    words += ["-m", "reader", "--base-url", bench.url("0")]
    first = bench.reckon("solve", "ask", "What is the password?", *words)
    words += ["--json", "--store", "store.db"]
    second = bench.time(RECKON, "solve", "ask", "Which password is it?", *words)
    assert first.json["answer"] == second.json["answer"] == "heron"
    return first.cpu, second.cpu


def measure(bench: Bench) -> None:
    """Processor time of the whole command, with reading the files and storing the run."""
    small, _ = seconds_of_two_questions(bench, 1)
    large, again = seconds_of_two_questions(bench, 10)
    report("10 MB, first question", f"{large:.1f} s", "at most 5 s", large <= 5)
    report("  times that of 1 MB", f"{large / small:.1f}", "in proportion", large / small < 12)
    report("  second question", f"{again:.1f} s")
