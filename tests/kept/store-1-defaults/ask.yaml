# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: ask
description: Answer the question.
format: Put the final answer last, on a line that starts with "Answer:".
prompts:
  reason: |
    {{description}}
    Work it out step by step. {{format}}

    {{input}}
