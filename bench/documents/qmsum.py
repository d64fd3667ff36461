"""Summarises QMSum's meetings in three ways, with a context of 2,048 tokens, and scores them.

Usage: qmsum.py RECKON MEETINGS.jsonl FIRST-LAST OUT.jsonl [OPTIONS OF reckon solve]

Rows count from 1. The published ones are 1-5, and the prompts were chosen on the others. OUT gets a
line for each meeting, and a meeting that it has is not run again. The means are printed last.

  graph   got:graph=summary
  cut     one greedy reply to the same request, from as much of the text's start as fits
  joined  the graph's own notes on the parts, in order, cut to as many words as the graph's summary

ROUGE is the F1 against the annotators' summary, over Porter stems. It is that of the rouge-score
package, but for the few words that SQLite's stemmer cuts otherwise. A topic of the annotators' is
covered if the summary has at least half of its stems, leaving out those in UNCOUNTED.
"""

import contextlib
import json
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

CONTEXT, WORDS = 2048, 120
CUT_TOKENS, REPLY_TOKENS = 1650, 260  # the rest of the context is for the request and the template
REQUEST = f"Summarize the whole meeting in at most {WORDS} words."
WAYS = ["graph", "cut", "joined"]
MEASURES = ["rouge1", "rouge2", "rougeL", "topics", "words"]
UNCOUNTED = re.compile("an?|about|and|as|at|by|for|from|in|of|on|or|the|to|with|discuss")
Row = dict[str, Any]

BASELINE = {
    "extends": "ask",
    "answer": "document",
    "max_tokens": REPLY_TOKENS,
    "prompts": {
        "answer": "{{input.document}}\n\n---\n{{input.question}}\nReply with the summary alone."
    },
    "graphs": {"parts": [{"split": {"unit": "token", "size": CUT_TOKENS}}]},
}


def stems_of(text: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", text.lower())
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript("""CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = porter);
                                  CREATE VIRTUAL TABLE stems USING fts5vocab(texts, instance)""")
        database.execute("INSERT INTO texts VALUES (?)", [" ".join(words)])
        stems = database.execute('SELECT term FROM stems ORDER BY "offset"').fetchall()
    return [stem if len(word) > 3 else word for word, (stem,) in zip(words, stems, strict=True)]


def f1(shared: int, first: int, second: int) -> float:
    return 2 * shared / (first + second) if shared else 0.0


def rouge_n(summary: list[str], reference: list[str], n: int) -> float:
    own, theirs = (
        Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))
        for words in (summary, reference)
    )
    return f1(sum((own & theirs).values()), sum(own.values()), sum(theirs.values()))


def rouge_l(summary: list[str], reference: list[str]) -> float:
    longest = [0] * (len(reference) + 1)
    for word in summary:
        before = longest.copy()
        for i, other in enumerate(reference):
            longest[i + 1] = before[i] + 1 if word == other else max(before[i + 1], longest[i])
    return f1(longest[-1], len(summary), len(reference))


def covers(summary: list[str], topic: str) -> bool:
    wanted = {stem for stem in stems_of(topic) if not UNCOUNTED.fullmatch(stem)}
    return 2 * len(wanted & set(summary)) >= len(wanted) > 0


def score(summary: str, meeting: Row) -> Row:
    own, reference = stems_of(summary), stems_of(meeting["summary"])
    return {
        "rouge1": rouge_n(own, reference, 1),
        "rouge2": rouge_n(own, reference, 2),
        "rougeL": rouge_l(own, reference),
        "topics": statistics.mean(covers(own, topic) for topic in meeting["topics"]),
        "words": len(summary.split()),
        "summary": summary,
    }


def first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count])


def notes_on_parts(thoughts: list[Row]) -> list[str]:
    parts = {thought["id"] for thought in thoughts if thought["kind"] == "part"}
    return [
        thought["text"]
        for thought in thoughts
        if thought["kind"] == "step" and thought["status"] == "kept"
        if thought["parents"][0] in parts
    ]


def run_meeting(reckon: str, meeting: Row, options: list[str], folder: Path) -> Row:
    def solve(task: str, strategy: str, text: str) -> Row:
        (folder / "meeting.txt").write_text(text)
        fields = [f"--field=question={REQUEST}", f"--field=document=@{folder / 'meeting.txt'}"]
        flags = ["-s", strategy, "--context", str(CONTEXT), "--graph", *options]
        done = subprocess.run(
            [reckon, "solve", task, *fields, *flags], stdout=subprocess.PIPE, check=False
        )
        if done.returncode > 1:
            sys.exit(f"{strategy} ended with {done.returncode}")
        return dict(json.loads(done.stdout))

    baseline = folder / "baseline.yaml"
    baseline.write_text(json.dumps(BASELINE))
    graph = solve("ask", "got:graph=summary", meeting["transcript"])
    parts = solve(str(baseline), "got:graph=parts", meeting["transcript"])["graph"]
    start = next((t["text"] for t in parts if t["kind"] == "part"), meeting["transcript"])
    cut = solve(str(baseline), "io", start)
    summary = graph["answer"] or ""
    summaries = {
        "graph": summary,
        "cut": first_words(cut["answer"] or cut["graph"][-1]["text"], WORDS),  # even if cut off
        "joined": first_words(" ".join(notes_on_parts(graph["graph"])), len(summary.split())),
    }
    line = {way: score(text, meeting) for way, text in summaries.items()}
    for way, result in ("graph", graph), ("cut", cut):
        line[way] |= {key: result[key] for key in ("usage", "seconds", "warnings")}
    line["graph"]["sourced"] = [bool(point["sources"]) for point in graph.get("points", [])]
    return line


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    reckon, data, rows, out, *options = sys.argv[1:]
    first, last = map(int, rows.split("-"))
    meetings = [json.loads(line) for line in Path(data).read_text().splitlines()]
    Path(out).touch()
    lines = {line["row"]: line for line in map(json.loads, Path(out).read_text().splitlines())}
    for row in range(first, last + 1):
        if row not in lines:
            with tempfile.TemporaryDirectory() as folder:
                lines[row] = {"row": row} | run_meeting(
                    reckon, meetings[row - 1], options, Path(folder)
                )
            with Path(out).open("a") as file:
                print(json.dumps(lines[row]), file=file)
    print(f"{'':8}", *(f"{measure:>8}" for measure in MEASURES))
    for way in WAYS:
        chosen = [lines[row][way] for row in range(first, last + 1)]
        print(f"{way:8}", *(f"{statistics.mean(it[m] for it in chosen):8.3f}" for m in MEASURES))


if __name__ == "__main__":
    main()
