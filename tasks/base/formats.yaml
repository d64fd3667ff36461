# What {{format}} says for each answer type, unless the task has a `format` of its own.
text: 'Put the final answer last, on a line that starts with "Answer:".'
number: 'Put the final answer last, as "Answer:" and one number without units.'
choice: 'Put the final answer last, as "Answer:" and the letter of one choice.'
code: 'Put the final answer last, as "Answer:" and then the complete code in one code block.'
json: 'Put the final answer last, as "Answer:" and then valid JSON.'
list: 'Put the final answer last, as "Answer:" and a list in square brackets, with commas.'
document: 'Reply with the finished text. If you write anything before it, end that with a line "Answer:".'
regex: 'Put the final answer last, on a line that starts with "Answer:".'
