"""A file of JSON lines with one outcome for each row and strategy, so that a long run can go on."""

import json
import statistics
from pathlib import Path
from typing import Any

Outcome = dict[str, Any]


class Outcomes:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def all(self) -> list[Outcome]:
        return [json.loads(line) for line in self.path.read_text().splitlines()]

    def has(self, row: str, strategy: str) -> bool:
        return any((it["row"], it["strategy"]) == (row, strategy) for it in self.all())

    def add(self, outcome: Outcome) -> None:
        print(json.dumps(outcome), flush=True)
        with self.path.open("a") as file:
            print(json.dumps(outcome), file=file)

    def print_totals(self, *counted: str) -> None:
        """For each strategy: how many rows passed the check, and how many have each member set."""
        for strategy in dict.fromkeys(it["strategy"] for it in self.all()):
            own = [it for it in self.all() if it["strategy"] == strategy]
            passed = [it["seconds"] for it in own if it["status"] == "solved"]
            totals = {"strategy": strategy, "rows": len(own), "passed": len(passed)}
            totals |= {name: sum(bool(it[name]) for it in own) for name in counted}
            totals["mean_seconds"] = round(statistics.mean(it["seconds"] for it in own), 1)
            totals["median_seconds_to_pass"] = statistics.median(passed) if passed else None
            print(json.dumps(totals))
