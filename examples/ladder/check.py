"""Checks a word ladder. Exit 0 passes and 1 fails; what it prints is the feedback."""

import json
import sys
from itertools import pairwise
from pathlib import Path


def find_fault(start: str, end: str, ladder: list[str]) -> str | None:
    known = set(Path("words.txt").read_text().split())
    if ladder[:1] != [start] or ladder[-1:] != [end]:
        return f"the ladder must go from {start} to {end}"
    for before, after in pairwise(ladder):
        if after not in known:
            return f"{after} is not in the word list"
        if (
            len(before) != len(after)
            or sum(a != b for a, b in zip(before, after, strict=True)) != 1
        ):
            return f"{before} to {after} is not a change of one letter"
    return None


def main() -> int:
    case = json.load(sys.stdin)
    ladder = [str(word).lower() for word in json.loads(case["answer"])]
    fault = find_fault(case["input"]["start"].lower(), case["input"]["end"].lower(), ladder)
    if fault:
        print(fault)
    return 1 if fault else 0


if __name__ == "__main__":
    sys.exit(main())
