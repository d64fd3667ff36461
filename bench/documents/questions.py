"""Asks FairytaleQA's questions of a folder of its stories. Running it again resumes.

    python3 -m bench.documents.questions DATA OUT [OPTIONS] -- OPTIONS OF reckon solve

Ways:
    find     got:graph=find on the folder of all 23 stories
    section  a plain reading of only the section that holds the answer
    top5     a plain reading of the five passages that `find` ranks first
    absent   `find` on other questions, each with its story taken out of the folder
    ranking  no model: whether the right section is among the passages that `find` reads first

OUT/WAY.jsonl gets a line for each question, and a line for each way is printed at the end. Those
files hold no question or reference, so they can be published; --show prints verdicts beside both.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from bench.documents.grading import is_right
from bench.documents.stories import Question, Stories

HERE = Path(__file__).parent
RECKON = os.environ.get("RECKON", HERE.parents[1] / "build/reckon")
WAYS = ["ranking", "find", "section", "top5", "absent"]
Row = dict[str, Any]


class Run:
    def __init__(self, stories: Stories, out: Path, options: list[str]) -> None:
        self.stories, self.out, self.options = stories, out, options

    def folder(self, without: str | None = None) -> Path:
        return self.stories.write(
            self.out / (f"without/{without}" if without else "stories"), without
        )

    def solve(self, task: object, question: Question, document: str, *words: object) -> Row:
        fields = ["--field", f"question={question.text}", "--field", f"document={document}"]
        command = [RECKON, "solve", task, *fields, "--json", *words]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(f"{question.id}: {done.stderr}")
        return dict(json.loads(done.stdout))

    def ask(self, task: object, question: Question, document: str, *words: str) -> Row:
        store = ["--store", self.out / "store.db"]
        return self.solve(task, question, document, *words, *store, *self.options)

    def first_passages(self, question: Question, spec: str) -> str:
        """A dry run sends nothing, so the address is never used."""
        words = ["-s", spec, "--dry-run", "--no-store", "-m", "none"]
        words += ["--base-url", "http://127.0.0.1:1/v1"]
        plan = self.solve("ask", question, f"@{self.folder()}", *words)
        prompt = plan["first_requests"][0]["messages"][-1]["content"]
        return str(prompt.removeprefix("document: ").rpartition("\n\nquestion: ")[0])

    def shows_right_section(self, question: Question, passages: str) -> bool:
        """Whether they have half of a right section's sentences, or more."""
        for section in question.sections:
            sentences = re.split(r"(?<=[.!?])\s+", self.stories.sections[question.story][section])
            if 2 * sum(sentence in passages for sentence in sentences) >= len(sentences):
                return True
        return False

    def cites_right_section(self, question: Question, sources: list[Row]) -> bool:
        return any(
            Path(source["file"]).stem == question.story
            and source["start"] < section.stop
            and section.start < source["end"]
            for source in sources
            for section in self.stories.right_ranges(question)
        )

    def row(self, way: str, question: Question) -> Row:
        row: Row = {"id": question.id}
        if way == "ranking":
            passages = self.first_passages(question, "got:graph=find")
            return row | {"right_section": self.shows_right_section(question, passages)}
        if way == "section":
            result = self.ask(HERE / "plain.yaml", question, self.stories.right_text(question))
        elif way == "top5":
            passages = self.first_passages(question, "got:graph=find,top=5")
            result = self.ask(HERE / "plain.yaml", question, passages)
        else:
            folder = self.folder(question.story if way == "absent" else None)
            result = self.ask("ask", question, f"@{folder}", "-s", "got:graph=find")
            row |= {"not_found": result["not_found"], "read_share": result["read_share"]}
        if way == "find":
            row["right_section"] = self.cites_right_section(question, result["sources"])
        if way != "absent":
            row["right"] = is_right(result["answer"], question.text, question.answers)
        usage = result["usage"]
        row["tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
        row["seconds"] = None if usage["cached_calls"] else result["seconds"]
        return row | {"answer": result["answer"]}

    def rows(self, way: str, questions: list[Question]) -> list[Row]:
        path = self.out / f"{way}.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []  # the last may be cut
        done = {row["id"]: row for row in map(json.loads, lines)}
        if path.exists():
            os.truncate(path, sum(len(line.encode()) + 1 for line in lines))
        with path.open("a") as file:
            for question in questions:
                if question.id not in done:
                    done[question.id] = self.row(way, question)
                    print(json.dumps(done[question.id]), file=file, flush=True)
        return [done[question.id] for question in questions]


def summary(way: str, rows: list[Row]) -> str:
    figures = [f"{len(rows)} questions"]
    for key in "right", "right_section", "not_found":
        if key in rows[0]:
            figures.append(f"{key} {sum(row[key] for row in rows)}")
    for key in "tokens", "seconds":
        if values := [row[key] for row in rows if row.get(key) is not None]:
            figures.append(f"median {key} {statistics.median(values):.0f}")
    return f"{way}: {', '.join(figures)}"


def show(question: Question, row: Row) -> None:
    verdict = "right" if row.get("right", row.get("not_found")) else "wrong"
    print(f"{verdict}: {question.text}\n  {' | '.join(question.answers)}\n  {row.get('answer')}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--tuning", help="these of the unpublished questions, from 1")
    parser.add_argument("--show", type=int, default=0, help="print this many verdicts of each way")
    own = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    given = parser.parse_args(own)
    stories = Stories(given.data)
    given.out.mkdir(parents=True, exist_ok=True)
    run = Run(stories, given.out, sys.argv[len(own) + 2 :])
    for way in given.ways:
        questions = stories.absent if way == "absent" else stories.present
        if given.tuning:
            first, last = map(int, given.tuning.split("-"))
            questions = stories.tuning[first - 1 : last]
        rows = run.rows(way, questions)
        for question, row in zip(questions[: given.show], rows, strict=False):
            show(question, row)
        print(summary(way, rows), flush=True)


if __name__ == "__main__":
    main()
