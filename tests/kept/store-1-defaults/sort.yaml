# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: sort
description: Sort the list of whole numbers into rising order, keeping every repeat.
format: Put the final answer last, as "Answer:" and a list in square brackets, with commas.
examples:
- input: '[6, 1, 8, 1, 3, 9, 0, 6]'
  steps:
  - 'First half: [6, 1, 8, 1] sorts to [1, 1, 6, 8]'
  - 'Second half: [3, 9, 0, 6] sorts to [0, 3, 6, 9]'
  answer: '[0, 1, 1, 3, 6, 6, 8, 9]'
- input: '[4, 7, 2, 2, 9, 5, 4, 0, 7, 3, 4, 8]'
  steps:
  - 'First half: [4, 7, 2, 2, 9, 5] sorts to [2, 2, 4, 5, 7, 9]'
  - 'Second half: [4, 0, 7, 3, 4, 8] sorts to [0, 3, 4, 4, 7, 8]'
  answer: '[0, 2, 2, 3, 4, 4, 4, 5, 7, 7, 8, 9]'
- input: '[35, -2, 120, 7, 35, 16]'
  steps:
  - 'First half: [35, -2, 120] sorts to [-2, 35, 120]'
  - 'Second half: [7, 35, 16] sorts to [7, 16, 35]'
  answer: '[-2, 7, 16, 35, 35, 120]'
prompts:
  solve:
    max_tokens: 48
    tokens_per_input_byte: 1.2
    system: '{{description}} Reply with the sorted list alone.'
    text: '{{input}}'
    shots:
    - input: '[6, 1, 8, 1, 3, 9, 0, 6]'
      reply: '[0, 1, 1, 3, 6, 6, 8, 9]'
    - input: '[35, -2, 120, 7, 35, 16]'
      reply: '[-2, 7, 16, 35, 35, 120]'
    - input: '[4, 7, 2, 2, 9, 5, 4, 0, 7, 3, 4, 8, 1, 6, 9, 2]'
      reply: '[0, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 7, 7, 8, 9, 9]'
