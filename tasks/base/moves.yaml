# What a task with rules of its own has in place of the generic settings and prompts.
format: 'End with a line "Answer:", and then all the moves in order, one a line.'
defaults: {depth: 20}

prompts:
  answer: |
    {{description}}
    Give no working. {{format}}

    Problem:
    {{input}}

    The state at the start:
    {{state}}

  reason: |
    {{description}}
    Work it out step by step. {{format}}

    Problem:
    {{input}}

    The state at the start:
    {{state}}

  propose: |
    {{description}}
    List the most promising options for the very next move, best first, at most {{k}}, one a line.
    Write nothing else.

    Problem:
    {{input}}

    The state now:
    {{state}}

    Legal moves (they may not be listed):
    {{moves}}

  sample: |
    {{description}}
    Write the best next move, on one line, and nothing else.

    Problem:
    {{input}}

    The state now:
    {{state}}

    Legal moves (they may not be listed):
    {{moves}}

  value: |
    {{description}}
    Judge whether a good solution is near from the state below. End with one word on a line of its
    own: sure, likely or impossible.

    Problem:
    {{input}}

    The state now:
    {{state}}

  aot: |
    {{description}}
    Search in writing, one move a line. Number the options for the first move 1., 2. and so on, and
    those that follow from option 1. as 1.1., 1.2. and so on. Follow one option as far as it goes; at
    a dead end, go back and try the next. Stop once you have a solution. {{format}}

    Problem:
    {{input}}

    The state at the start:
    {{state}}
