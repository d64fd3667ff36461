description: Answer the question.
input: question
optional: document # to ask about; one that does not fit the context is read in parts
label: answer
answer: text
strategy: auto
