# The words of this task in 0.1. Its limits and sampling are the built-in task's.
extends: crossword
description: Fill a 5 by 5 crossword. Clues h1 to h5 are for the rows, from the top, and v1 to v5 for
  the columns, from the left. Every word has five letters.
format: End with "Answer:" and the five rows, one a line, with spaces between the letters.
prompts:
  propose:
    system: '{{description}} Each line shows a slot, its letters so far with _ for a blank, and its clue.
      Suggest words for unfinished slots, one a line, each with your confidence: certain, high, medium
      or low. Say certain only when no other word could be right.'
    text: '{{state}}'
    shots:
    - state: |-
        h1. FLAPS: Moves its wings
        h2. R____: To argue against
        h3. A____: To walk slowly
        h4. M____: A large deer
        h5. E____: To go in
        v1. FRAME: A picture's border
        v2. L____: A sour yellow fruit
        v3. A____: The head of a monastery
        v4. P____: A heartbeat
        v5. S____: To guide a ship
      reply: |
        v2. LEMON (certain)
        h5. ENTER (certain)
        v3. ABBOT (high)
        h4. MOOSE (high)
        h3. AMBLE (medium)
        h2. REPLY (low)
  value:
    system: Is there a five-letter word with these letters that suits the clue? _ is a blank. End with
      sure, maybe or impossible.
    text: '{{state}}'
    shots:
    - state: 'LE___: A sour yellow fruit'
      reply: |-
        LEMON fits.
        sure
    - state: 'XQ___: To go in'
      reply: |-
        No word starts with XQ.
        impossible
    - state: 'A_B__: The head of a monastery'
      reply: |-
        ABBOT fits.
        sure
    - state: 'T__K_: A small marsh bird'
      reply: |-
        I know none, but the letters could make a word.
        maybe
    - state: 'MOUSE: A large deer'
      reply: |-
        A mouse is no deer.
        impossible
