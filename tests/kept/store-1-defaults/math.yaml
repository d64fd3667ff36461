# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: math
description: Solve the maths problem.
format: Put the final answer last, as "Answer:" and one number without units.
prompts:
  answer: |
    {{description}}
    Give the answer alone, with no working. {{format}}

    {{input}}
  reason: |
    {{description}}
    Work it out step by step. {{format}}

    {{input}}
