# What {{format}} says for each answer type, unless the task has a `format` of its own.
text: 'Put the final answer last, on a line that starts with "Answer:".'
number: 'Put the final answer last, as "Answer:" and one number without units.'
math: 'Put the final answer last, as "Answer:" and one number or exact expression, without units.'
choice: 'Put the final answer last, as "Answer:" and the letter of one choice.'
code: 'Put the final answer last, as "Answer:" and then the complete code in one code block.'
json: 'Put the final answer last, as "Answer:" and then valid JSON.'
list: 'Put the final answer last, as "Answer:" and a list in square brackets, with commas.'
document: 'Reply with the finished text. If you write anything before it, end that with a line "Answer:".'
raw: ''
regex: 'Put the final answer last, on a line that starts with "Answer:".'
schema: 'Put the final answer last, as "Answer:" and then JSON that fits this JSON Schema:'
choices: 'Put the final answer last, as "Answer:" and exactly one of these choices:'

# The strategy of a task that has choices, unless a file of the user's names one.
strategy_for_choices: classify
