description: Sort the list of whole numbers into rising order, keeping every repeat.
input: unsorted
label: sorted
rules: sort # counts an answer's errors against the input
answer: list
strategy: got
max_tokens: 128
tokens_per_input_byte: 4
temperature: 1.0

examples:
  - input: "[6, 1, 8, 1, 3, 9, 0, 6]"
    steps:
      - "First half: [6, 1, 8, 1] sorts to [1, 1, 6, 8]"
      - "Second half: [3, 9, 0, 6] sorts to [0, 3, 6, 9]"
    answer: "[0, 1, 1, 3, 6, 6, 8, 9]"
  - input: "[4, 7, 2, 2, 9, 5, 4, 0, 7, 3, 4, 8]"
    steps:
      - "First half: [4, 7, 2, 2, 9, 5] sorts to [2, 2, 4, 5, 7, 9]"
      - "Second half: [4, 0, 7, 3, 4, 8] sorts to [0, 3, 4, 4, 7, 8]"
    answer: "[0, 2, 2, 3, 4, 4, 4, 5, 7, 7, 8, 9]"
  - input: "[35, -2, 120, 7, 35, 16]"
    steps:
      - "First half: [35, -2, 120] sorts to [-2, 35, 120]"
      - "Second half: [7, 35, 16] sorts to [7, 16, 35]"
    answer: "[-2, 7, 16, 35, 35, 120]"

# A small model may count on for ever, so a reply that is one list gets room for little more.
prompts:
  answer:
    max_tokens: 48
    tokens_per_input_byte: 1.2
    system: "{{description}} Give no working. {{format}}"
    text: "{{input}}"

  reason:
    system: "{{description}} Sort it in pieces, and then merge them. {{format}}"
    text: "{{input}}"

  solve:
    max_tokens: 48
    tokens_per_input_byte: 1.2
    system: "{{description}} Reply with the sorted list alone."
    text: "{{input}}"
    shots:
      - {input: "[6, 1, 8, 1, 3, 9, 0, 6]", reply: "[0, 1, 1, 3, 6, 6, 8, 9]"}
      - {input: "[35, -2, 120, 7, 35, 16]", reply: "[-2, 7, 16, 35, 35, 120]"}
      - input: "[4, 7, 2, 2, 9, 5, 4, 0, 7, 3, 4, 8, 1, 6, 9, 2]"
        reply: "[0, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 7, 7, 8, 9, 9]"

  merge:
    max_tokens: 48
    tokens_per_input_byte: 1.2
    system: Merge the sorted lists into one sorted list, keeping every repeat. Reply with it alone.
    text: "{{thoughts}}"
    shots:
      - {thoughts: "[1, 1, 6, 8]\n[0, 3, 6, 9]", reply: "[0, 1, 1, 3, 6, 6, 8, 9]"}
      - thoughts: "[0, 2, 2, 4, 4, 5, 7, 9]\n[1, 2, 3, 4, 6, 7, 8, 9]"
        reply: "[0, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 7, 7, 8, 9, 9]"

  refine:
    max_tokens: 48
    tokens_per_input_byte: 1.2
    system: The draft should be the input in rising order. Mend it, and reply with the list alone.
    text: "Input: {{input}}\nDraft: {{draft}}\nFaults: {{feedback}}"
    shots:
      - input: "[6, 1, 8, 1, 3, 9, 0, 6]"
        draft: "[0, 1, 3, 6, 6, 8, 8, 9]"
        feedback: 1 appears 1 time, not 2; 8 appears 2 times, not 1
        reply: "[0, 1, 1, 3, 6, 6, 8, 9]"

graphs:
  sort:
    - split: {size: 16}
      do: [{ask: solve, n: 5}, {keep: 1}]
    - fold: 2
      do:
        - {ask: merge, over: all, n: 10}
        - {keep: 1}
        - {ask: refine, n: 5, n_whole: 10, carry: true}
        - {keep: 1}

  # In-process, the model chooses only the order of the numbers, and code keeps count of them.
  reorder:
    - split: {size: 16}
      do: [{ask: solve, n: 4, reorder: true}, {keep: 1}]
    - fold: 2
      do: [{ask: merge, over: all, n: 8, reorder: true}, {keep: 1}]
