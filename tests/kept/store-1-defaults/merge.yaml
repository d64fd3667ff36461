# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: merge
description: Merge the documents into one that keeps all of their information and says nothing twice.
format: Reply with the finished text. If you write anything before it, end that with a line "Answer:".
prompts:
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
  solve: |
    {{description}} {{format}}

    {{input}}
  merge: |
    Below are some documents, and drafts that each merge some or all of them. Combine the best of
    the drafts into one that keeps all of the information and says nothing twice. {{format}}

    {{input}}

    Drafts:
    {{thoughts}}
