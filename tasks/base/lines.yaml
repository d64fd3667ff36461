# The prompts of line-search, which the task of `reckon improve` has beside its own.
prompts:
  # `state` is the function, `part` its line, and `thoughts` the files to show.
  mend_line:
    max_tokens: 200
    text: |
      {{thoughts}}
      {{input.instruction}}
      {{state}}
      It fails: {{feedback}}
      Wrong line: {{part}}
    shots:
      - input.instruction: Fix it. Reply with only the line, or the few lines, to put in its place.
        state: |-
          ```
          def mean(xs):
              total = sum(xs)
              return total / (len(xs) - 1)
          ```
        feedback: assert mean([2, 4]) == 3
        part: return total / (len(xs) - 1)
        reply: "Right line: return total / len(xs)"
  # In-process, the reply begins with a function's lines, so that the model expects the next.
  write_on:
    max_tokens: 60
    text: Write the code.
