# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: keywords
description: Count how often each of the keywords, or each name in the category, appears in the text.
  Leave out those that never do.
format: End with "Answer:" and a JSON object from each keyword to its count.
examples:
- input:
    text: Rain delayed the ferry from Malta. Italy was dry, but Malta was not.
    category: countries
  steps:
  - 'Sentence 1: Malta'
  - 'Sentence 2: Italy, Malta'
  answer:
    Malta: 2
    Italy: 1
- input:
    text: The kettle broke. We drank cold tea, then more tea.
    keywords: tea, coffee
  steps:
  - 'Sentence 1: none'
  - 'Sentence 2: tea, tea'
  answer:
    tea: 2
prompts:
  refine:
    system: '{{description}} Mend the draft. Reply with one JSON object, and no more.'
    text: |-
      {{input}}
      Draft: {{draft}}
      Faults: {{feedback}}
    shots:
    - input: |-
        text: Rain delayed the ferry from Malta. Italy was dry, but Malta was not.
        category: countries
      draft: '{"Malta":1,"Italy":1}'
      feedback: Malta has 1, but 2 in the text
      reply: '{"Malta": 2, "Italy": 1}'
  solve:
    system: '{{description}} Reply with a JSON object from each keyword to its count, and no more.'
    text: '{{input}}'
    shots:
    - input: |-
        text: Rain delayed the ferry from Malta. Italy was dry, but Malta was not.
        category: countries
      reply: '{"Malta": 2, "Italy": 1}'
    - input: |-
        text: She never left her village.
        category: countries
      reply: '{}'
    - input: |-
        text: The kettle broke. We drank cold tea, then more tea.
        keywords: tea, coffee
      reply: '{"tea": 2}'
  merge:
    system: Add up the counts for each keyword. Reply with one JSON object, and no more.
    text: '{{thoughts}}'
    shots:
    - thoughts: |-
        {"Malta":2,"Italy":1}
        {"Fiji":1,"Malta":1}
      reply: '{"Malta": 3, "Italy": 1, "Fiji": 1}'
    - thoughts: |-
        {}
        {"tea":2}
      reply: '{"tea": 2}'
