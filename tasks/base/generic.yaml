# Every task starts from this file, so a description is all that a task needs.
input: input
answer: text
strategy: cot
max_tokens: 1024
temperature: 0.7
check_timeout: 10

prompts:
  answer: |
    {{description}}
    Give the answer alone, with no working. {{format}}

    {{input}}

  reason: |
    {{description}}
    Work it out step by step. {{format}}

    {{input}}

  reply:
    system: Reply briefly and directly. Give detail only where the request needs it.
    text: "{{input}}"

  classify:
    text: |-
      {{uncut}}

      The choices are:
      {{choices}}

      Reply with the one choice that fits best, exactly as it is written, and nothing else.

      Text: {{part}}
    max_tokens: 200

  classify_blank: N/A

  classify_lead: Classify the text below.

  critique: |
    {{description}}
    Review the attempt below, and say what is wrong with it or could be better. End with one word
    on a line of its own: sure if nothing should change, and otherwise likely or impossible.

    Problem:
    {{input}}

    Attempt:
    {{steps}}

  verbatim: "{{state}}"

  rejected: A check rejected this answer.

  unreadable: "No answer could be read from this reply. {{format}}"

  probes:
    system: You write inputs for testing a function. Give 6 different calls of it, one a line, and no code.
    shots:
      - input: "prompt: Write a function to count the words of a text.\ntests: assert word_count('a b') == 2"
        reply: |
          word_count('one')
          word_count('')
          word_count('to be or not to be')
          word_count('  two  gaps ')
          word_count('x y z')
          word_count('It is 5 now.')
      - input: "prompt: Write a function that keeps the numbers above a limit.\ntests: assert above([1, 5], 2) == [5]"
        reply: |
          above([3, 9, 4, 7], 4)
          above([2, 2, 2], 2)
          above([-5, 0, 8], -1)
          above([10], 3)
          above([6, 1, 6, 12], 5)
          above([], 0)
    text: "{{input}}"
    max_tokens: 300

  conform: |
    {{description}}
    Turn the reply below into the JSON that is asked for, and write nothing else. {{format}}

    Problem:
    {{input}}

    Reply:
    {{draft}}

    What is wrong with it: {{feedback}}

  refine: |
    {{description}}
    Find the faults of the draft below, and write a better answer. {{format}}

    Problem:
    {{input}}

    Draft:
    {{draft}}

    Feedback on it (there may be none):
    {{feedback}}

  decompose: |
    {{description}}
    Do not solve the problem yet. List the simpler questions that lead up to it, easiest first, at
    most {{k}}, one a line. Write nothing else.

    Problem:
    {{input}}

  subproblem: |
    {{description}}
    We work up to the problem through simpler questions. Answer only the last one, briefly.

    Problem:
    {{input}}

    Answered so far (there may be none):
    {{steps}}

    Question:
    {{state}}

  propose: |
    {{description}}
    We solve this one step at a time. List a few different options for the very next step, at
    most {{k}}, each on one line and complete in itself. Write nothing else. If the steps so far
    are enough to finish, give the answer as an option. {{format}}

    Problem:
    {{input}}

    Steps so far (there may be none):
    {{steps}}

  sample: |
    {{description}}
    We solve this one step at a time. Write the very next step and nothing more. Only if the
    steps so far are enough to finish, give the answer instead. {{format}}

    Problem:
    {{input}}

    Steps so far (there may be none):
    {{steps}}

  conclude: |
    {{description}}
    Finish from the steps below. {{format}}

    Problem:
    {{input}}

    Steps so far:
    {{steps}}

  value: |
    {{description}}
    Judge the attempt below. Are its steps correct, and do they lead to a right answer? End with
    one word on a line of its own: sure, likely or impossible.

    Problem:
    {{input}}

    Attempt:
    {{steps}}

  label_only: Reply with one word only.

  # These stand for {{input}} and {{steps}} where the judge goes on from a chat's own messages.
  earlier_turns: The conversation above, up to the assistant's last reply.
  last_reply: The assistant's last reply.

  rate: |
    {{description}}
    Judge the answer below, briefly. End with a rating from 0 to 10 for each quality, on a line of
    its own, in the form "quality: N/10".
    Qualities (correctness, if none is named): {{ratings}}

    Problem:
    {{input}}

    Answer to judge:
    {{draft}}

  vote: |
    {{description}}
    Decide which choice below is correct so far and most likely to lead to a right answer. Give
    your reasons briefly, then end with "Best choice:" and its number.

    Problem:
    {{input}}

    Steps that all choices share (there may be none):
    {{steps}}

    {{choices}}

  split: |
    Cut the text below into {{k}} consecutive parts of about equal size. Copy it exactly, leaving
    nothing out. Reply with a JSON list of the {{k}} parts and nothing else.

    {{state}}

  solve: |
    {{description}}
    What follows may be only one part of a longer input. Note briefly every fact in it that bears on
    the task, then answer as far as this part allows. {{format}}

    {{input}}

  merge: |
    {{description}}
    Below are several results, each from another attempt or another part of the input. Combine
    them: keep every fact that bears on the task, settle any conflict, and answer. {{format}}

    {{uncut}}

    Results:
    {{steps}}

  relevant:
    system: "{{description}} Reply Yes or No."
    shots:
      - {state: The Lark docked at noon., uncut: "Which ships sank?", reply: "No"}
      - {state: In May the Swift sank., uncut: "Which ships sank?", reply: "Yes"}
      - {state: Ann picked 12 pears in the park., uncut: &trees "How many trees were planted in the park in all?", reply: "No"}
      - {state: Tom planted 4 trees in the park., uncut: *trees, reply: "Yes"}
      - {state: Bo Reed tuned the piano., uncut: "Who tuned the organ?", reply: "No"}
      - {state: The organ was tuned by Ann Lee., uncut: "Who tuned the organ?", reply: "Yes"}
      - {state: "It was opened in 1911, after six years of work.", uncut: "When did the dam open?", reply: "Yes"}
    text: "{{state}}\n\nDoes that help to answer \"{{uncut}}\""

  find:
    system: |
      {{description}}
      You see passages of a long text. First copy the sentence that gives the answer after "Quote:". Then answer briefly after "Answer:". If the passages do not give it, or are about something else, write "none" after both.
    shots:
      - part: "document: [fair.txt]\nTom Reed played the organ. It was flat, so he tuned it.\n\nquestion: Why did Tom tune the organ?"
        reply: "Quote: It was flat, so he tuned it.\nAnswer: because it was flat"
      - part: "document: [elm.txt]\nThe dam opened in 1911.\n\nquestion: In \"Oak Dam\", when did the dam open?\nThe text never mentions \"Oak Dam\"."
        reply: "Quote: none\nAnswer: none"
      - part: "document: Bo lost.\n[...]\nEva Lund came last. She won the prize.\n\nquestion: Who won the prize?"
        reply: "Quote: She won the prize.\nAnswer: Eva Lund"
    text: "{{part}}"
    max_tokens: 200

  unmentioned: "The text never mentions {{state}}."

  supported:
    system: Say whether the document gives the proposed answer to the question. Reply Yes or No.
    shots:
      - {part: "document: The organ was flat, so Tom tuned it.\n\nquestion: Why did Tom tune the organ?", draft: it was flat, reply: "Yes"}
      - {part: "document: Bo Reed tuned the piano.\n\nquestion: Who tuned the organ?", draft: Bo Reed, reply: "No"}
      - part: "document: [elm.txt]\nThe dam opened in 1911.\n\nquestion: In \"Oak Dam\", when did the dam open?\nThe text never mentions \"Oak Dam\"."
        draft: "1911"
        reply: "No"
      - {part: "document: Eva sang. She won the prize.\n\nquestion: Who won the prize?", draft: Eva, reply: "Yes"}
    text: "{{part}}\nproposed answer: {{draft}}"

  list:
    system: |
      {{description}}
      You see one part of a long text. For each thing in it that belongs on the list, copy its sentence after "Quote:", then name the thing after "Answer:". If there is none, write only "Answer: none".
    shots:
      - part: "document: The Tern sank. The Lark docked. In May the Swift sank.\n\nquestion: Which ships sank?"
        reply: "Quote: The Tern sank.\nAnswer: Tern\nQuote: In May the Swift sank.\nAnswer: Swift"
      - part: "document: Ann Lee was elected. Tom Reed spoke.\n\nquestion: Who resigned?"
        reply: "Answer: none"
    text: "{{part}}"
    max_tokens: 200
    tokens_per_input_byte: 0.1

  total:
    system: |
      {{description}}
      You see one part of a long text. For each place in it that adds to the total, copy its sentence after "Quote:", then give its number after "Answer:", or 1 if you are counting. Do not add up. If there is none, write only "Answer: none".
    shots:
      - part: "document: Tom planted 4 trees. Ann cut 2 trees. Bo planted 7 trees.\n\nquestion: How many trees were planted?"
        reply: "Quote: Tom planted 4 trees.\nAnswer: 4\nQuote: Bo planted 7 trees.\nAnswer: 7"
      - part: "document: Ann sold 9 litres. It rained.\n\nquestion: How many litres were spilt?"
        reply: "Answer: none"
    text: "{{part}}"
    max_tokens: 200
    tokens_per_input_byte: 0.1

  settle: |
    {{description}}
    These passages of a long text were each taken to answer it, and they disagree. Decide from the passages alone. {{format}}

    {{steps}}

    {{uncut}}

  aot_start: |
    {{description}}
    Suggest several ways to begin, one a line.

    {{input}}

  aot: |
    {{description}}
    Search for the answer in writing, one step a line. Number the options for the first step 1., 2.
    and so on, and those that follow from option 1. as 1.1., 1.2. and so on. Follow one option as
    far as it goes; at a dead end, go back and try the next. Stop once you have the answer.
    {{format}}

    {{input}}

  aot_guided: |
    {{description}}
    Search in writing, one line at a time. "try MOVE -> STATE" makes a move and gives the state after
    it. The line ends with "fails" if that state is a dead end. "back -> STATE" gives up a state that
    looks hopeless, and returns to an earlier one. Try the most promising move first.

    Problem:
    {{input}}

    The state at the start:
    {{state}}

  # The words of a guided trace.
  aot_try: try
  aot_fails: fails
  aot_back: back

# The first graph of the most specific file is the default.
graphs:
  draft:
    - {ask: reason, n: 5}
    - {keep: 3}
    - {ask: merge, over: all, n: 3, carry: true}
    - {keep: 1}
    - {ask: refine, n: 3, carry: true}
    - {keep: 1}

  split:
    - split: {size: 4000, unit: character}
      do: [{ask: solve, read: text}]
    - fold: 4
      do: [{ask: merge, over: all, read: text}]

  find:
    - retrieve: 4
      unmentioned: unmentioned
      do:
        - {sift: relevant, most: 3}
        - split: {unit: token, size: auto, overlap: 64}
          do: [{ask: find, greedy: true}]
        - verify: supported
        - drop: empty
    - reduce: vote
    - fold: 8
      do: [{ask: settle, over: all, greedy: true}]

  list:
    - sift: relevant
    - split: {unit: token, size: auto, overlap: 64}
      do: [{ask: list}]
    - drop: empty
    - reduce: union

  total:
    - sift: relevant
    - split: {unit: token, size: auto}
      do: [{ask: total}]
    - drop: empty
    - reduce: sum
