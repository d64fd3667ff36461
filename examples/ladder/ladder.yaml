# reckon solve examples/ladder/ladder.yaml --field start=cold --field end=warm
description: >-
  Turn the start word into the end word by changing one letter at a time. Every word on the way
  must be a common English word. A step is the next word. The answer lists all the words, from
  the start word to the end word.
input: [start, end]
answer: list
check: [python3, check.py]
strategy: tot-dfs:depth=6
