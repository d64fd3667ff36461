description: Write Python code for the job below.
input: prompt
optional: tests # assertions that the model sees, and that an answer must pass
label: hidden_tests
answer: code
format: Give only the code, with its imports and with no example or test, in one code block.
rules: python
strategy: consensus:n=8
max_tokens: 512
prompts:
  answer: &write |
    {{description}} {{format}}

    {{input.prompt}}

    {{input.tests}}
  reason: *write
