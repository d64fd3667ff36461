description: >-
  Merge the documents into one that keeps all of their information and says nothing twice.
input: document* # two or more: --field document=@FILE for each
answer: document
goal: best
ratings: [redundancy, retention] # the score is their harmonic mean
strategy: got
defaults: {evaluate: value, votes: 3}
max_tokens: 512
tokens_per_input_byte: 0.4
temperature: 1.0

prompts:
  reason: |
    {{description}}
    First note what they share and what only one of them says. {{format}}

    {{input}}

  solve: |
    {{description}} {{format}}

    {{input}}

  merge: |
    Below are some documents, and drafts that each merge some or all of them. Combine the best of
    the drafts into one that keeps all of the information and says nothing twice. {{format}}

    {{input}}

    Drafts:
    {{thoughts}}

  refine: |
    Below are some documents, and a draft that merges them. Improve the draft: add what it leaves
    out, and cut what it says twice. {{format}}

    {{input}}

    Draft:
    {{draft}}

    Feedback on it (there may be none):
    {{feedback}}

  rate: |
    Below are some documents, and a draft that merges them. Rate the draft from 0 to 10 for
    redundancy (10 if it says nothing twice, 0 if half of it is repeats) and for retention (10 if it
    keeps all of the information, 0 if none). Give your reasons briefly, then end with two lines in
    the form "redundancy: N/10" and "retention: N/10".

    {{input}}

    Draft:
    {{draft}}

  merge_passages: |
    {{part}}

    ---
    Above are passages from several documents. {{description}}
    Keep their order, their language and their wording where you can, and every name and number.
    Add nothing. Reply with the merged text alone.

graphs:
  whole:
    - {ask: solve, n: 5}
    - {keep: 3}
    - {ask: merge, over: all, n: 5, carry: true}
    - {keep: 1}
    - {ask: refine, n: 10, carry: true}
    - {keep: 1}

  pairs:
    - split: {size: 2}
      do: [{ask: solve, n: 5}, {keep: 1}]
    - fold: 2
      do:
        - {ask: merge, over: all, n: 5}
        - {keep: 1}
        - {ask: refine, n: 5, carry: true}
        - {keep: 1}

  # For documents that leave the context no room for their merged text.
  long:
    - {combine: merge_passages, n: 2}
