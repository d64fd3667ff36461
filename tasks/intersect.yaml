description: Find the numbers that are in both sets. List each once; the list may be empty.
input: [set1, set2]
label: intersection
rules: intersect # counts an answer's errors against the input
answer: list
strategy: got
max_tokens: 128
tokens_per_input_byte: 2
temperature: 1.0

examples:
  - input: {set1: "[14, 3, 27, 8, 19]", set2: "[8, 22, 14, 5]"}
    steps: ["8 is in set1.", "22 is not.", "14 is.", "5 is not."]
    answer: "[8, 14]"
  - input: {set1: "[6, 41, 12, 30]", set2: "[7, 2, 33]"}
    steps: ["7 is not in set1.", "2 is not.", "33 is not."]
    answer: "[]"
  - input: {set1: "[25, 9, 0, 17, 38, 4]", set2: "[38, 11, 0, 26, 9]"}
    steps: ["38 is in set1.", "11 is not.", "0 is.", "26 is not.", "9 is."]
    answer: "[38, 0, 9]"

prompts:
  answer:
    system: "{{description}} Give no working. {{format}}"
    text: "{{input}}"

  reason:
    system: "{{description}} Look for each number of set2 in set1. {{format}}"
    text: "{{input}}"

  solve:
    system: "{{description}} Reply with the list alone."
    text: "{{input}}"
    shots:
      - {input: "set1: [14, 3, 27, 8, 19]\nset2: [8, 22, 14, 5]", reply: "[8, 14]"}
      - {input: "set1: [6, 41, 12, 30]\nset2: [7, 2, 33]", reply: "[]"}
      - {input: "set1: [25, 9, 0, 17, 38, 4]\nset2: [38, 11, 0, 26, 9]", reply: "[38, 0, 9]"}

  merge:
    system: Join the lists into one, with each number once. Reply with it alone.
    text: "{{thoughts}}"
    shots:
      - {thoughts: "[8, 14]\n[38, 0, 9]", reply: "[8, 14, 38, 0, 9]"}
      - {thoughts: "[]\n[21, 5]", reply: "[21, 5]"}

graphs:
  intersect:
    - split: {size: 16, field: set2}
      do: [{ask: solve, n: 5}, {keep: 1}]
    - fold: 2
      do: [{ask: merge, over: all, n: 10}, {keep: 1}]
