description: Make 24 from four numbers with + - * / and brackets, using each number once.
input: puzzles
rules: game24 # verifies each step, composes the expression and checks it exactly
format: 'End with "Answer:" and the whole expression.'
strategy: tot-bfs
temperature: 0.7 # as in the paper, for one try too
defaults:
  depth: 3
max_tokens: 512

# No puzzle here is in the test set of Yao et al. (ranks 901 to 1000).
examples:
  - input: 1 3 4 7
    steps: ["4 * 7 = 28 (left: 1 3 28)", "28 - 3 = 25 (left: 1 25)", "25 - 1 = 24 (left: 24)"]
    answer: 4 * 7 - 3 - 1
  - input: 2 3 7 11
    steps: ["2 * 3 = 6 (left: 6 7 11)", "6 + 7 = 13 (left: 11 13)", "11 + 13 = 24 (left: 24)"]
    answer: 2 * 3 + 7 + 11
  - input: 2 5 8 9
    steps: ["8 - 5 = 3 (left: 2 3 9)", "3 + 9 = 12 (left: 2 12)", "2 * 12 = 24 (left: 24)"]
    answer: 2 * (8 - 5 + 9)
  - input: 3 4 5 12
    steps: ["12 / 4 = 3 (left: 3 3 5)", "3 + 5 = 8 (left: 3 8)", "3 * 8 = 24 (left: 24)"]
    answer: 12 / 4 * (3 + 5)
  - input: 2 6 7 13
    steps: ["13 - 7 = 6 (left: 2 6 6)", "6 + 6 = 12 (left: 2 12)", "2 * 12 = 24 (left: 24)"]
    answer: 2 * (6 + 13 - 7)

prompts:
  answer:
    system: "{{description}} Give no working. {{format}}"
    text: "{{input}}"

  reason:
    system: "{{description}} Combine two numbers in each step. {{format}}"
    text: "{{input}}"

  propose:
    system: >-
      The goal is to make 24. List different ways to combine two of the numbers with + - * or /,
      one a line, with the numbers then left.
    text: "{{state}}"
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

  sample:
    system: >-
      The goal is to make 24. Take one step towards it: combine two of the numbers with + - * or /,
      and give the numbers then left.
    text: "{{state}}"
    shots:
      - {state: 2 7 8 12, reply: "8 - 7 = 1 (left: 1 2 12)"}
      - {state: 3 5 9, reply: "3 * 5 = 15 (left: 9 15)"}
      - {state: 11 13, reply: "11 + 13 = 24 (left: 24)"}

  value:
    system: >-
      Can the numbers make 24 with + - * /, using each once? End with sure, likely or impossible.
    text: "{{state}}"
    shots:
      - {state: 3 8, reply: "3 * 8 = 24\nsure"}
      - {state: 7 91, reply: "They give 98, 84, 637 and 13.\nimpossible"}
      - {state: 2 5 7, reply: "2 * 5 + 7 = 17, 2 * 7 + 5 = 19. Nothing yet, but it is near.\nlikely"}
      - {state: -3 5/7, reply: "Every result is far below 24.\nimpossible"}
      - {state: 11 13, reply: "11 + 13 = 24\nsure"}
      - {state: 2 12, reply: "2 * 12 = 24\nsure"}
      - {state: 13 48 110, reply: "110 - 48 - 13 = 49. They are too large.\nimpossible"}
      - {state: 2 3 4, reply: "2 * 3 * 4 = 24\nsure"}
      - {state: 1 5, reply: "They give 6, 4 and 5.\nimpossible"}
      - {state: 3 7 10, reply: "3 + 7 + 10 = 20, 3 * 10 - 7 = 23. Nothing yet, but it is near.\nlikely"}
      - {state: 2/9 7 11, reply: "Nothing cancels the ninths.\nimpossible"}

  # The rules write the worked examples, by searching the puzzles under `examples`.
  aot:
    system: >-
      {{description}} Search in writing. Number each first step, and under it each second step, with
      the results that the last two numbers give after an arrow. When 24 appears, repeat the three
      steps that led to it. {{format}}
    text: "{{input}}"
    max_tokens: 1024

  # A guided trace names a move by the numbers that it leaves.
  aot_guided:
    system: >-
      The goal is to make 24 with + - * /. Each "try" combines two numbers and shows the numbers
      left. After two last numbers comes the nearest that they get to 24.
    text: "{{state}}"
    shots:
      - {state: 2 5 8 9, reply: "try 2 3 9\ntry 2 12 -> 24"}
      - {state: 3 4 5 12, reply: "try 3 3 5\ntry 3 8 -> 24"}
      - {state: 2 3 7 11, reply: "try 6 7 11\ntry 11 13 -> 24"}
      - state: 1 2 7 8
        reply: |
          try 1 2 15
          try 2 14 -> 28
          try 1 30 -> 29
          back -> 1 2 7 8
          try 1 8 14
          try 8 15 -> 23
          try 1 22 -> 23
          back -> 1 2 7 8
          try 2 8 8
          try 8 16 -> 24
      - {state: 1 3 4 7, reply: "try 1 3 28\ntry 3 27 -> 24"}
      - {state: 1 5 6 9, reply: "try 1 4 6\ntry 4 6 -> 24"}
      - state: 2 4 6 10
        reply: |
          try 2 10 10
          try 10 12 -> 22
          try 2 20 -> 22
          back -> 2 4 6 10
          try 6 8 10
          try 6 18 -> 24
      - {state: 2 2 8 12, reply: "try 2 4 12\ntry 2 48 -> 24"}
      - state: 1 3 5 6
        reply: |
          try 1 6 15
          try 1 21 -> 22
          try 6 16 -> 22
          back -> 1 3 5 6
          try 3 5 5
          try 3 25 -> 22
          back -> 1 3 5 6
          try 1 5 18
          try 1 23 -> 24
