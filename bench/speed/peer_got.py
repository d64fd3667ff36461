"""Has the official Graph of Thoughts engine run its paper's graph for sorting 128 numbers.

Its package ships no tasks, so the graph is built here. Its local-model libraries are left
unloaded, which spares it seconds of start-up.
"""

import json
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

sys.modules.update({name: ModuleType(name) for name in ("torch", "transformers")})

from graph_of_thoughts import controller, operations  # noqa: E402

State = dict[str, Any]


class Sorting:
    """Both the prompter and the parser."""

    def generate_prompt(self, branches: int, scope: list[int], **state: Any) -> str:
        return f"{'Sort' if 'part' in state else 'Cut the text'}\n{scope}"

    def parse_generate_answer(self, state: State, texts: list[str]) -> list[State]:
        if "part" in state:
            return [{"answer": json.loads(text)} for text in texts]
        return [{"part": i, "scope": part} for i, part in enumerate(json.loads(texts[0]))]

    def aggregation_prompt(self, states: list[State]) -> str:
        return "Merge the sorted lists\n" + "\n".join(str(state["answer"]) for state in states)

    def parse_aggregation_answer(self, states: list[State], texts: list[str]) -> list[State]:
        scope = states[0]["scope"] + states[1]["scope"]
        return [{"scope": scope, "answer": json.loads(text)} for text in texts]


def score(state: State) -> float:
    return -(Counter(state["scope"]) - Counter(state["answer"])).total()


def add(operation: Any, *before: Any) -> Any:
    for earlier in before:
        operation.add_predecessor(earlier)
    graph.add_operation(operation)
    return operation


def best_of(*sources: Any) -> Any:
    return add(operations.KeepBestN(1), add(operations.Score(1, False, score), *sources))


def only_part(index: int, thoughts: list[Any]) -> list[Any]:
    return [thoughts[index]]


graph = operations.GraphOfOperations()
split = add(operations.Generate(8, 1))
parts = [add(operations.Selector(partial(only_part, i)), split) for i in range(8)]
level = [best_of(add(operations.Generate(1, 5), part)) for part in parts]
while len(level) > 1:
    merged = [
        best_of(add(operations.Aggregate(10), *level[i : i + 2])) for i in range(0, len(level), 2)
    ]
    samples = 10 if len(merged) == 1 else 5
    level = [best_of(draft, add(operations.Generate(1, samples), draft)) for draft in merged]

settings = {"model_id": sys.argv[1], "temperature": 1, "max_tokens": 999, "stop": None}
settings |= {"prompt_token_cost": 0, "response_token_cost": 0, "organization": "", "api_key": ""}
Path("got.json").write_text(json.dumps({"chatgpt": settings}))
run = controller.Controller(
    controller.ChatGPT("got.json"), graph, Sorting(), Sorting(), {"scope": json.loads(sys.argv[2])}
)
run.run()
print(run.get_final_thoughts()[0][0].state["answer"])
