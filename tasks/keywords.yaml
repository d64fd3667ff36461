description: >-
  Count how often each of the keywords, or each name in the category, appears in the text. Leave out
  those that never do.
input: text
optional: [keywords, category] # one or the other; with neither, the category is countries
label: countries
rules: keywords # verifies counts against the text, and merges against their parts
answer: json
format: 'End with "Answer:" and a JSON object from each keyword to its count.'
strategy: got
max_tokens: 256
tokens_per_input_byte: 0.5
temperature: 1.0

examples:
  - input: {text: "Rain delayed the ferry from Malta. Italy was dry, but Malta was not.", category: countries}
    steps: ["Sentence 1: Malta", "Sentence 2: Italy, Malta"]
    answer: {Malta: 2, Italy: 1}
  - input: {text: "The kettle broke. We drank cold tea, then more tea.", keywords: "tea, coffee"}
    steps: ["Sentence 1: none", "Sentence 2: tea, tea"]
    answer: {tea: 2}

prompts:
  answer:
    system: "{{description}} Give no working. {{format}}"
    text: "{{input}}"

  reason:
    system: "{{description}} First list the mentions in each sentence. {{format}}"
    text: "{{input}}"

  solve:
    system: "{{description}} Reply with a JSON object from each keyword to its count, and no more."
    text: "{{input}}"
    shots:
      - input: "text: Rain delayed the ferry from Malta. Italy was dry, but Malta was not.\ncategory: countries"
        reply: '{"Malta": 2, "Italy": 1}'
      - {input: "text: She never left her village.\ncategory: countries", reply: "{}"}
      - input: "text: The kettle broke. We drank cold tea, then more tea.\nkeywords: tea, coffee"
        reply: '{"tea": 2}'

  tally:
    system: "{{description}} Reply with a JSON object from each keyword to its count, and no more."
    text: "{{input}}"
    max_tokens: 100
    shots:
      - input: "text: Fiji, like its neighbour Tonga, sold fish to New Zealand, though Fiji kept the best.\ncategory: countries"
        reply: '{"Fiji": 2, "Tonga": 1, "New Zealand": 1}'
      - {input: "text: She thought of home.\ncategory: countries", reply: "{}"}
      - input: "text: Oddly, the Roman coins, found from Chad to Nepal, were a link to Europe.\ncategory: countries"
        reply: '{"Chad": 1, "Nepal": 1}'
      - input: "text: The kettle broke. We drank cold tea, then more tea.\nkeywords: tea, coffee"
        reply: '{"tea": 2}'
      - input: "text: Having left Malta, he met Italian friends in Tunis, the capital of Tunisia.\ncategory: countries"
        reply: '{"Malta": 1, "Tunisia": 1}'

  member:
    system: Reply Yes or No.
    text: "Is \"{{state}}\" the name of one of these: {{uncut}}?"
    shots:
      - {state: Tonga, uncut: countries, reply: "Yes"}
      - {state: Italian, uncut: countries, reply: "No"}
      - {state: Tunis, uncut: countries, reply: "No"}
      - {state: Danube, uncut: rivers, reply: "Yes"}
      - {state: Europe, uncut: countries, reply: "No"}
      - {state: tea, uncut: "tea, coffee", reply: "Yes"}
      - {state: New Zealand, uncut: countries, reply: "Yes"}

  merge:
    system: Add up the counts for each keyword. Reply with one JSON object, and no more.
    text: "{{thoughts}}"
    shots:
      - {thoughts: "{\"Malta\":2,\"Italy\":1}\n{\"Fiji\":1,\"Malta\":1}", reply: '{"Malta": 3, "Italy": 1, "Fiji": 1}'}
      - {thoughts: "{}\n{\"tea\":2}", reply: '{"tea": 2}'}

  refine:
    system: "{{description}} Mend the draft. Reply with one JSON object, and no more."
    text: "{{input}}\nDraft: {{draft}}\nFaults: {{feedback}}"
    shots:
      - input: "text: Rain delayed the ferry from Malta. Italy was dry, but Malta was not.\ncategory: countries"
        draft: '{"Malta":1,"Italy":1}'
        feedback: Malta has 1, but 2 in the text
        reply: '{"Malta": 2, "Italy": 1}'

graphs:
  split4:
    - split: {count: 4, unit: sentence, field: text}
      do: &count [{ask: solve, n: 10}, {keep: 1}]
    - &add_up
      fold: 2
      do:
        - {ask: merge, over: all, n: 3}
        - {keep: 1}
        - repeat: 3
          until: pass
          do: [{ask: refine, carry: true}, {keep: 1}]

  split8:
    - {split: {count: 8, unit: sentence, field: text}, do: *count}
    - *add_up

  sentences:
    - {split: {unit: sentence, field: text}, do: *count}
    - *add_up

  # The model names what each sentence has, and for a second chance what each four have. Code counts
  # those names in the whole text, and the model strikes out what is not of the category.
  tally:
    - split: {unit: sentence, field: text}
      id: sentences
      do: &name [{ask: tally, greedy: true}]
    - {split: {size: 4, unit: sentence, field: text}, id: passages, from: input, do: *name}
    - {reduce: counts, from: [sentences, passages]}
    - {recount}
    - {sift: member, over: keys}
