"""Compares votes on tool calls with one try, from the rows that `reckon eval --out` wrote.

Usage: tool_votes.py ONE-TRY VOTE...
An error of the one try could be mended if some sample of any of the votes was right.
"""

import json
import sys
from pathlib import Path
from typing import Any


def read_rows(path: str) -> dict[int, dict[str, Any]]:
    return {row["row"]: row for row in map(json.loads, Path(path).read_text().splitlines())}


def seconds(rows: dict[int, dict[str, Any]]) -> float:
    """Without the first row, which waits for the model to load."""
    return sum(float(row["seconds"]) for number, row in rows.items() if number != min(rows))


def main() -> None:
    one_try, *votes = map(read_rows, sys.argv[1:])
    errors = {number for number, row in one_try.items() if not row["correct"]}
    mendable = {number for number in errors if any(vote[number]["any_correct"] for vote in votes)}
    print(
        f"one try: {len(one_try) - len(errors)} of {len(one_try)} right in {seconds(one_try):.0f} s"
    )
    print(f"some sample was right for {len(mendable)} of its {len(errors)} errors")
    for vote in votes:
        right = {number for number, row in vote.items() if row["correct"]}
        first_wave = sum(row["usage"]["calls"] == 1 for row in vote.values())
        print(
            f"{vote[min(vote)]['strategy']}: {len(right)} right, mended {len(right & errors)} of"
            f" {len(mendable)}, spoilt {len(vote.keys() - right - errors)}, one call for"
            f" {first_wave}, {seconds(vote) / seconds(one_try):.2f} times the time"
        )


if __name__ == "__main__":
    main()
