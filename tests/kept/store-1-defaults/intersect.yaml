# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: intersect
description: Find the numbers that are in both sets. List each once; the list may be empty.
format: Put the final answer last, as "Answer:" and a list in square brackets, with commas.
examples:
- input:
    set1: '[14, 3, 27, 8, 19]'
    set2: '[8, 22, 14, 5]'
  steps:
  - 8 is in set1.
  - 22 is not.
  - 14 is.
  - 5 is not.
  answer: '[8, 14]'
- input:
    set1: '[6, 41, 12, 30]'
    set2: '[7, 2, 33]'
  steps:
  - 7 is not in set1.
  - 2 is not.
  - 33 is not.
  answer: '[]'
- input:
    set1: '[25, 9, 0, 17, 38, 4]'
    set2: '[38, 11, 0, 26, 9]'
  steps:
  - 38 is in set1.
  - 11 is not.
  - 0 is.
  - 26 is not.
  - 9 is.
  answer: '[38, 0, 9]'
prompts:
  solve:
    system: '{{description}} Reply with the list alone.'
    text: '{{input}}'
    shots:
    - input: |-
        set1: [14, 3, 27, 8, 19]
        set2: [8, 22, 14, 5]
      reply: '[8, 14]'
    - input: |-
        set1: [6, 41, 12, 30]
        set2: [7, 2, 33]
      reply: '[]'
    - input: |-
        set1: [25, 9, 0, 17, 38, 4]
        set2: [38, 11, 0, 26, 9]
      reply: '[38, 0, 9]'
