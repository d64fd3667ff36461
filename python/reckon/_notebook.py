"""Results as HTML with no script, which every notebook shows, trusted or not."""

from collections import defaultdict
from html import escape
from typing import Any

MOST_THOUGHTS = 300
CHARACTERS = 300


def _thought_html(thought: dict[str, Any], wins: bool) -> str:
    text = escape(thought["text"][:CHARACTERS]) + "…" * (len(thought["text"]) > CHARACTERS)
    notes = [] if thought["status"] == "kept" else [thought["status"]]
    notes += [] if thought["score"] is None else [f"{thought['score']:.3g}"]
    note = f" <small>({escape(', '.join(notes))})</small>" if notes else ""
    return (f"<b>{text}</b>" if wins else text) + note


def search_html(result: dict[str, Any], graph: list[dict[str, Any]]) -> str:
    winners = {0}
    at = result["answer_thought"]
    while at:
        winners.add(at)
        at = graph[at]["parents"][0]
    children = defaultdict(list)
    shown = [each for each in graph[1:] if each["id"] <= MOST_THOUGHTS or each["id"] in winners]
    for thought in shown:
        children[thought["parents"][0]].append(thought)
    lines: list[str] = []
    stack: list[dict[str, Any] | None] = [graph[0]]  # None closes a branch
    while stack:
        if (top := stack.pop()) is None:
            lines.append("</div></details>")
            continue
        wins, below = top["id"] in winners, children[top["id"]]
        if below:
            lines.append(f"<details{' open' * wins}><summary>{_thought_html(top, wins)}</summary>")
            lines.append('<div style="margin-left: 1.5em">')
            stack += [None, *reversed(below)]
        else:
            lines.append(f"<div>{_thought_html(top, wins)}</div>")
    usage = result["usage"]
    return (
        f"<div class='tex2jax_ignore'><p><b>{escape(result['status'])}</b></p>"
        f"<pre>{escape(result['answer'] or '')}</pre>{''.join(lines)}"
        f"<p><small>{len(shown) + 1} of {len(graph)} thoughts; {usage['calls']} calls, and "
        f"{usage['cached_calls']} from the store; run {escape(result['run'])}</small></p></div>"
    )


def _cells(entry: dict[str, Any]) -> list[str]:
    means = entry["per_problem"]
    grades = ["-"] * 3
    if entry["accuracy"] is not None:
        interval = "{:.1%} to {:.1%}".format(*entry["ci95"])
        grades = [f"{entry['correct']}/{entry['problems']}", f"{entry['accuracy']:.1%}", interval]
    costs = [means[name] for name in ("calls", "tokens", "seconds")]
    return [entry["name"], *grades, *("-" if cost is None else f"{cost:,.1f}" for cost in costs)]


def report_html(summary: dict[str, Any], whole: str) -> str:
    names = ["Strategy", "Right", "Accuracy", "95% interval", "Calls", "Tokens", "Seconds"]
    head = "".join(f"<th>{name}</th>" for name in names)
    rows = "".join(
        "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in _cells(entry)) + "</tr>"
        for entry in summary["strategies"]
    )
    return (
        f"<table><tr>{head}</tr>{rows}</table>"
        f"<details><summary>All figures</summary><pre>{escape(whole)}</pre></details>"
    )
