# reckon eval examples/word-problems/task.yaml examples/word-problems/problems.csv -s cot -s cot-sc
description: Solve the word problem.
input: problem
label: result
answer: number
max_tokens: 400
examples:
  - input: A ferry takes 14 cars a trip. How many trips does it need for 50 cars?
    steps: ["3 trips take 3 * 14 = 42 cars.", "That leaves 8 cars, which need one more trip."]
    answer: 4
