description: Solve the maths problem.
input: question
label: answer
answer: math
strategy: auto
