description: Write one SQLite query that answers the question.
input: [question, database] # the path of a SQLite file
optional: instructions
label: query # or a list of them, any of which is right
answer: code
format: Give only the query, in one code block.
rules: sql
strategy: consensus:n=8
defaults: {repair: on}
max_tokens: 512
prompts:
  answer: &write |
    {{description}} {{format}}

    The database:
    {{input.database}}

    Question: {{input.question}}
    {{input.instructions}}
  reason: *write
  refine: |
    {{description}} {{format}}

    The database:
    {{input.database}}

    Question: {{input.question}}
    {{input.instructions}}

    This query was tried:
    ```sql
    {{draft}}
    ```
    {{feedback}}
    Write a corrected query.
