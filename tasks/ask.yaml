description: Answer the question.
input: question
optional: document # to ask about; `-s got:graph=split` reads a long one in parts
label: answer
answer: text
strategy: cot
