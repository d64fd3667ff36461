# reckon eval examples/code/task.yaml examples/code/problems.jsonl -s cot -s best-of-n -s refine
# The rows have the columns of HumanEval, so that set runs as it is.
description: Complete the Python function. Give the whole function, with any imports that it needs.
input: [prompt, entry_point]
label: test # the hidden tests
answer: code
check: [python3, run_tests.py, visible] # the >>> examples of the docstring
grade: [python3, run_tests.py, hidden]
check_timeout: 30
strategy: refine
prompts:
  answer: &plain |
    {{description}} {{format}}

    ```python
    {{input.prompt}}
    ```
  reason: *plain
