# The store holds three runs of this task, made with `--store-as kept`; runs.json is what they showed.
description: Spell the word.
input: input
answer: text
max_tokens: 64
temperature: 0.7
check: [grep, -qi, u672c] # the second character of 日本, as JSON spells it
prompts:
  reason: reason {{input}}
  propose: propose {{state}}
  value: value {{state}}
  solve: solve {{input}}
  merge: merge {{thoughts}}
graphs:
  halves:
    - {split: {count: 2, unit: word}, do: [{ask: solve}]}
    - {fold: 2, do: [{ask: merge, over: all}]}
