description: Solve the maths problem.
input: question
label: answer
answer: number
strategy: cot-sc:n=5
