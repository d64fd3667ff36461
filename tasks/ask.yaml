description: Answer the question.
input: question
label: answer
answer: text
strategy: cot
