description: Solve the maths problem.
input: question
label: answer
answer: math
strategy: cot-sc:n=5
