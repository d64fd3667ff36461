"""Has the official Tree of Thoughts code solve 4 9 10 13 with its paper's settings."""

from argparse import Namespace

from tot.methods.bfs import solve
from tot.tasks.game24 import Game24Task

task = Game24Task()
settings = Namespace(
    backend="gpt-4",
    temperature=0.7,
    method_generate="propose",
    method_evaluate="value",
    method_select="greedy",
    n_evaluate_sample=3,
    n_select_sample=5,
)
print(solve(settings, task, task.data.index("4 9 10 13"), to_print=False)[0][0])
