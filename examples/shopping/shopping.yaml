# reckon solve examples/shopping/shopping.yaml < examples/shopping/list.txt
description: Work out what the shopping list costs, in cents.
answer: number
check: [python3, check.py] # it is given each part of the list too
strategy: got
prompts:
  solve: |
    {{description}} Multiply each count by its price, then total them. {{format}}

    {{input}}
  merge: |
    Add up these amounts. {{format}}
    {{thoughts}}
graphs:
  by-thirds:
    - split: {count: 3, unit: line}
      do: [{ask: solve, n: 4}, {keep: 1}]
    - fold: 3
      do: [{ask: merge, over: all, n: 4}, {keep: 1}]
