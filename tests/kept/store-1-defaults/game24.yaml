# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: game24
description: Make 24 from four numbers with + - * / and brackets, using each number once.
format: End with "Answer:" and the whole expression.
examples:
- input: 1 3 4 7
  steps:
  - '4 * 7 = 28 (left: 1 3 28)'
  - '28 - 3 = 25 (left: 1 25)'
  - '25 - 1 = 24 (left: 24)'
  answer: 4 * 7 - 3 - 1
- input: 2 3 7 11
  steps:
  - '2 * 3 = 6 (left: 6 7 11)'
  - '6 + 7 = 13 (left: 11 13)'
  - '11 + 13 = 24 (left: 24)'
  answer: 2 * 3 + 7 + 11
- input: 2 5 8 9
  steps:
  - '8 - 5 = 3 (left: 2 3 9)'
  - '3 + 9 = 12 (left: 2 12)'
  - '2 * 12 = 24 (left: 24)'
  answer: 2 * (8 - 5 + 9)
- input: 3 4 5 12
  steps:
  - '12 / 4 = 3 (left: 3 3 5)'
  - '3 + 5 = 8 (left: 3 8)'
  - '3 * 8 = 24 (left: 24)'
  answer: 12 / 4 * (3 + 5)
- input: 2 6 7 13
  steps:
  - '13 - 7 = 6 (left: 2 6 6)'
  - '6 + 6 = 12 (left: 2 12)'
  - '2 * 12 = 24 (left: 24)'
  answer: 2 * (6 + 13 - 7)
prompts:
  propose:
    system: The goal is to make 24. List different ways to combine two of the numbers with + - * or /,
      one a line, with the numbers then left.
    text: '{{state}}'
    shots:
    - state: 2 7 8 12
      reply: |
        12 - 2 = 10 (left: 7 8 10)
        2 * 7 = 14 (left: 8 12 14)
        8 - 7 = 1 (left: 1 2 12)
        7 + 12 = 19 (left: 2 8 19)
        12 - 8 = 4 (left: 2 4 7)
        2 + 8 = 10 (left: 7 10 12)
        12 / 2 = 6 (left: 6 7 8)
        2 * 8 = 16 (left: 7 12 16)
  value:
    system: Can the numbers make 24 with + - * /, using each once? End with sure, likely or impossible.
    text: '{{state}}'
    shots:
    - state: 3 8
      reply: |-
        3 * 8 = 24
        sure
    - state: 7 91
      reply: |-
        They give 98, 84, 637 and 13.
        impossible
    - state: 2 5 7
      reply: |-
        2 * 5 + 7 = 17, 2 * 7 + 5 = 19. Nothing yet, but it is near.
        likely
    - state: -3 5/7
      reply: |-
        Every result is far below 24.
        impossible
    - state: 11 13
      reply: |-
        11 + 13 = 24
        sure
    - state: 2 12
      reply: |-
        2 * 12 = 24
        sure
    - state: 13 48 110
      reply: |-
        110 - 48 - 13 = 49. They are too large.
        impossible
    - state: 2 3 4
      reply: |-
        2 * 3 * 4 = 24
        sure
    - state: 1 5
      reply: |-
        They give 6, 4 and 5.
        impossible
    - state: 3 7 10
      reply: |-
        3 + 7 + 10 = 20, 3 * 10 - 7 = 23. Nothing yet, but it is near.
        likely
    - state: 2/9 7 11
      reply: |-
        Nothing cancels the ninths.
        impossible
  label_only: Reply with one word only.
  aot:
    system: '{{description}} Search in writing. Number each first step, and under it each second step,
      with the results that the last two numbers give after an arrow. When 24 appears, repeat the three
      steps that led to it. {{format}}'
    text: '{{input}}'
    max_tokens: 1024
