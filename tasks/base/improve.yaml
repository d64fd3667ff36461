# The task of `reckon improve`. Reckon fills in the optional fields, and shows a draft as its files.
description: Change the code below as the instruction says.
input: instruction
optional: [files, surroundings, start, parts]
answer: code
format: >-
  Reply with the name of each file that you change on a line, and under it all of that code,
  changed, in a code block. Leave nothing out, and write no diff.
strategy: best-of-n:n=16,early=on
sandbox: true
check_timeout: 60
max_tokens: 400
tokens_per_input_byte: 0.5
prompts:
  answer: &write |
    {{description}}

    {{input.surroundings}}
    {{input.files}}

    {{input.start}}

    Instruction: {{input.instruction}}
    {{format}}
    {{input.parts}}
  reason: *write
  refine: |
    {{description}}

    {{input.surroundings}}
    {{draft}}

    {{feedback}}

    Instruction: {{input.instruction}}
    {{format}}
    {{input.parts}}
