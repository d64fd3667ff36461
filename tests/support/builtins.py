"""An input for each built-in task, and every strategy."""

import json

from support.crossword import CLUES

STRATEGIES = [
    "io",
    "cot",
    "cot-sc",
    "best-of-n",
    "consensus",
    "refine",
    "least-to-most",
    "tot-bfs",
    "tot-dfs",
    "best-first",
    "mcts",
    "ab-mcts",
    "aot",
    "got",
    "auto",
]

# These translate a problem for code to solve, so they serve only some tasks.
TRANSLATING_STRATEGIES = ["program", "constraints"]

INPUTS = {
    "ask": "What is six times four?",
    "math": "What is six times four?",
    "game24": "1 1 4 6",
    "writing": "It rained. We left.",
    "crossword": CLUES,
    "sort": "3 1 2",
    "intersect": '{"set1": [1, 2, 3, 4], "set2": [3, 1, 2, 9]}',
    "keywords": "We saw Peru. It rained.",
    "merge": json.dumps(["It rained.", "We left."]),
}
