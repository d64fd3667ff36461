# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: writing
description: Write a coherent passage with one short paragraph for each of the given sentences. Each paragraph
  must end with its sentence, word for word, in the order given.
format: Write the passage after a line "Passage:", with a blank line between paragraphs.
prompts:
  sample:
    text: |
      {{description}}
      For now write only a short plan: the thread that ties the sentences together, and what each
      paragraph will say.

      Sentences:
      {{input}}

      Notes so far (there may be none):
      {{steps}}
    stop:
    - |2-

      Passage:
  rate: |
    Read the passage below, and say briefly how well it hangs together. End with a line in the form
    "coherence: N/10", where 1 is disjointed and 10 seamless.

    {{draft}}
