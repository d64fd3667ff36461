description: >-
  Write a coherent passage with one short paragraph for each of the given sentences. Each paragraph
  must end with its sentence, word for word, in the order given.
input: sentences
rules: writing # checks the number of paragraphs and their endings
answer: document
format: 'Write the passage after a line "Passage:", with a blank line between paragraphs.'
goal: best
ratings: coherence
strategy: tot-bfs
defaults: {generate: sample, k: 5, evaluate: vote, votes: 5, shuffle: on, beam: 1, depth: 2}
temperature: 1.0

prompts:
  reason: |
    {{description}}
    First make a short plan that ties the sentences together. {{format}}

    Sentences:
    {{input}}

  sample:
    text: |
      {{description}}
      For now write only a short plan: the thread that ties the sentences together, and what each
      paragraph will say.

      Sentences:
      {{input}}

      Notes so far (there may be none):
      {{steps}}
    stop: ["\nPassage:"]

  propose: |
    {{description}}
    For now list up to {{k}} different ideas for a thread that ties the sentences together, one a
    line. Write nothing else.

    Sentences:
    {{input}}

    Notes so far (there may be none):
    {{steps}}

  conclude: |
    {{description}}
    Follow the plan below. {{format}}

    Sentences:
    {{input}}

    Plan:
    {{steps}}

  vote: |
    A writer has this task: {{description}}
    Decide which choice below makes, or will make, the most coherent passage. Give your reasons
    briefly, then end with "Best choice:" and its number.

    Sentences:
    {{input}}

    The plan that all choices follow (there may be none):
    {{steps}}

    {{choices}}

  rate: |
    Read the passage below, and say briefly how well it hangs together. End with a line in the form
    "coherence: N/10", where 1 is disjointed and 10 seamless.

    {{draft}}
