# The controls: one brief answer from the text that is given, with no quotation and no check.
extends: ask
strategy: io
max_tokens: 200
prompts:
  answer: |
    {{input.document}}

    Answer this question briefly, from the text above. {{format}}

    {{input.question}}
