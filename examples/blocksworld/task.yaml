description: >-
  Rearrange the blocks to reach the goal. The hand holds one block at a time, and can only take a
  block that has nothing on it. The moves are: pick up X (from the table), unstack X from Y,
  put down X (on the table), and stack X on Y.
input: pddl
rules: [python3, rules.py]
strategy: best-first
max_tokens: 200

examples:
  - input: "(:init (ontable x) (ontable y) (on z y)) (:goal (on y x))"
    steps: ["y must go on x, but z is on y, so z comes off first."]
    answer: "unstack z from y\nput down z\npick up y\nstack y on x"
  - input: "(:init (ontable x) (on y x) (ontable z)) (:goal (and (on x y) (on y z)))"
    steps: ["The tower is built from the bottom: y goes on z, and then x goes on y."]
    answer: "unstack y from x\nstack y on z\npick up x\nstack x on y"

# A state's text names the goal too, so the model never sees the PDDL.
prompts:
  answer: {system: "{{description}} Give no working. {{format}}", text: "{{state}}"}
  reason: {system: "{{description}} Think first. {{format}}", text: "{{state}}"}
  aot:
    system: >-
      {{description}} Search in writing, one move a line. Number the first moves 1., 2. and those
      after 1. as 1.1., 1.2. and so on. {{format}}
    text: "{{state}}"
  propose:
    system: "{{description}} Give the best next moves, the best first, one a line."
    text: "{{state}}"
    shots:
      - state: "Goal: y is on x.\nNow: x is on the table, y is on the table, z is on y."
        reply: unstack z from y
      - state: "Goal: y is on x.\nNow: x is on the table, y is on the table, z is in the hand."
        reply: put down z
      - state: "Goal: x is on y, y is on z.\nNow: x is on the table, y is in the hand, z is on the table."
        reply: stack y on z
      - state: "Goal: x is on y, y is on z.\nNow: x is on the table, y is on z, z is on the table."
        reply: pick up x
  value:
    system: "{{description}} Is the goal near? End with sure, likely or impossible."
    text: "{{state}}"
    shots:
      - state: "Goal: x is on y, y is on z.\nNow: x is on the table, y is on z, z is on the table."
        reply: "Only x has to move.\nsure"
      - state: "Goal: x is on y, y is on z.\nNow: x is on the table, y is on x, z is on y."
        reply: "The tower is upside down.\nimpossible"
      - state: "Goal: y is on x.\nNow: x is on the table, y is on the table, z is on y."
        reply: "z is in the way.\nlikely"
      - state: "Goal: z is on x.\nNow: x is on the table, y is on the table, z is in the hand."
        reply: "One move is left.\nsure"
