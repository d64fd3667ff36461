"""Copies the outcome of each row to bench/rows, and leaves out the public data.

Usage: keep_rows.py FILE.jsonl...

Each file is one that `bench/results` wrote, and its copy has the same name.
"""

import json
import sys
from pathlib import Path

ROWS = Path(__file__).parent / "rows"
KEPT = (
    *("row", "id", "strategy", "status", "correct", "any_correct", "failure", "metrics"),
    *("prompt_tokens", "completion_tokens"),  # from here up, of `reckon eval`
    *("right", "right_section", "not_found", "tokens", "seconds", "answer"),  # of FairytaleQA
    *("graph", "cut", "joined"),  # the three summaries of a meeting, with their scores
)


def keep(path: Path) -> None:
    lines = path.read_text().split("\n")[:-1]  # a run may be writing the last
    rows = [
        {key: row[key] for key in KEPT if row.get(key) is not None}
        for row in map(json.loads, lines)
    ]
    name = f"fairytaleqa-{path.name}" if path.parent.name == "fairytaleqa" else path.name
    (ROWS / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    for word in sys.argv[1:]:
        keep(Path(word))
