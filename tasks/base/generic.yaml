# Every task starts from this file, so a description is all that a task needs.
input: input
answer: text
strategy: cot
max_tokens: 1024
temperature: 0.7
check_timeout: 10

prompts:
  answer: |
    {{description}}
    Give the answer alone, with no working. {{format}}

    {{input}}

  reason: |
    {{description}}
    Work it out step by step. {{format}}

    {{input}}

  propose: |
    {{description}}
    We solve this one step at a time. List a few different options for the very next step, at
    most {{k}}, each on one line and complete in itself. Write nothing else. If the steps so far
    are enough to finish, give the answer as an option. {{format}}

    Problem:
    {{input}}

    Steps so far (there may be none):
    {{steps}}

  sample: |
    {{description}}
    We solve this one step at a time. Write the very next step and nothing more. Only if the
    steps so far are enough to finish, give the answer instead. {{format}}

    Problem:
    {{input}}

    Steps so far (there may be none):
    {{steps}}

  conclude: |
    {{description}}
    Finish from the steps below. {{format}}

    Problem:
    {{input}}

    Steps so far:
    {{steps}}

  value: |
    {{description}}
    Judge the attempt below. Are its steps correct, and do they lead to a right answer? End with
    one word on a line of its own: sure, likely or impossible.

    Problem:
    {{input}}

    Attempt:
    {{steps}}

  label_only: Reply with one word only.

  vote: |
    {{description}}
    Decide which choice below is correct so far and most likely to lead to a right answer. Give
    your reasons briefly, then end with "Best choice:" and its number.

    Problem:
    {{input}}

    Steps that all choices share (there may be none):
    {{steps}}

    {{choices}}
