"""Makes the figures on problems in words of docs/results.md.

Usage: python3 -m bench.words.run DATA-FOLDER SET STRATEGY [OPTIONS OF reckon eval]

It prints one JSON line: the rows that were right, wrong and declined, and the mean of written
tokens and of processor seconds. Use a store that does not hold the replies yet, or the seconds
leave those out.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
Row = dict[str, Any]


def by_label(row: Row) -> bool:
    return row["correct"] is True


def within_tolerance(row: Row) -> bool:
    """GSM-Hard's labels are floats with rounding errors of their own."""
    try:
        answer, label = Fraction(row["answer"]), Fraction(str(row["label"]))
    except (ValueError, ZeroDivisionError):
        return by_label(row)
    return abs(answer - label) <= max(Fraction(1, 1000), abs(label) / 10**6)


def same_words(row: Row) -> bool:
    """A sorted list may come with commas, quotes, brackets or numbers."""
    words = re.compile(r"[a-z](?:[a-z&']*[a-z])?")
    return words.findall(row["answer"].lower()) == words.findall(row["label"].lower())


def names_only_the_answer(row: Row) -> bool:
    """The answer names the right value, and no other that the question allows."""
    lines = (HERE / "word_problems.jsonl").read_text().splitlines()
    problem = json.loads(lines[row["row"] - 1])

    def is_named(value: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", row["answer"], re.I))

    return is_named(str(problem["answer"])) and not any(is_named(str(v)) for v in problem["others"])


class DataSet(NamedTuple):
    task: str
    file: str
    rows: str
    is_right: Callable[[Row], bool] = by_label


SETS = {
    "gsm8k": DataSet("number", "gsm8k/test_200.jsonl", "151-200"),
    "gsm-hard": DataSet("number", "gsm-hard/first_200.jsonl", "1-100", within_tolerance),
    "five": DataSet("choice", "bbh/logical_deduction_five_objects.json", "1-50"),
    "seven": DataSet("choice", "bbh/logical_deduction_seven_objects.json", "1-50"),
    "dates": DataSet("choice", "bbh/date_understanding.json", "1-20"),
    "swaps": DataSet("choice", "bbh/tracking_shuffled_objects_five_objects.json", "1-20"),
    "arithmetic": DataSet("number", "bbh/multistep_arithmetic_two.json", "1-20"),
    "counting": DataSet("number", "bbh/object_counting.json", "1-20"),
    "sorting": DataSet("text", "bbh/word_sorting.json", "1-20", same_words),
    "everyday": DataSet("text", str(HERE / "word_problems.jsonl"), "1-40", names_only_the_answer),
}


def evaluate(data: Path, chosen: DataSet, options: list[str]) -> list[Row]:
    reckon = os.environ.get("RECKON", HERE.parent.parent / "build/reckon")
    is_bbh_form = chosen.file.startswith(("bbh", "gsm-hard"))
    columns = ["--input-column", "input", "--label-column", "target"] if is_bbh_form else []
    rows = [] if "--rows" in options else ["--rows", chosen.rows]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(os.environ.get("ROWS_FILE", Path(folder, "rows.jsonl")))
        task = HERE / f"{chosen.task}.yaml"
        command = [reckon, "eval", task, data / chosen.file, *columns, *rows, "--out", out]
        subprocess.run([*command, *options], stdout=sys.stderr, check=False)
        return [json.loads(line) for line in out.read_text().splitlines()]


def main() -> None:
    data, name, strategy, *options = sys.argv[1:]
    chosen = SETS[name]
    rows = evaluate(Path(data), chosen, ["-s", strategy, *options])
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    answered = [row for row in rows if row["answer"] is not None]
    right = sorted(row["row"] for row in answered if chosen.is_right(row))
    summary = {
        "set": name,
        "strategy": strategy,
        "rows": len(rows),
        "right": len(right),
        "wrong": len(answered) - len(right),
        "declined": len(rows) - len(answered),
        "written_tokens": round(sum(row["usage"]["completion_tokens"] for row in rows) / len(rows)),
        "seconds": round((used.ru_utime + used.ru_stime) / len(rows), 1),
        "right_rows": right,
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
