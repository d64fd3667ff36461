description: >-
  Fill a 5 by 5 crossword. Clues h1 to h5 are for the rows, from the top, and v1 to v5 for the
  columns, from the left. Every word has five letters.
input: clues
label: solution
rules: crossword # keeps the board and the clues' letter patterns; it knows no words
format: 'End with "Answer:" and the five rows, one a line, with spaces between the letters.'
strategy: tot-dfs
temperature: 0.7 # as in the paper, for one try too
defaults: {proposals: 8, k: 3, votes: 1, depth: 20}
max_tokens: 512

prompts:
  answer:
    system: "{{description}} Give no working. {{format}}"
    text: "{{input}}"

  reason:
    system: "{{description}} First find a word for each clue. {{format}}"
    text: "{{input}}"

  propose:
    system: >-
      {{description}} Each line shows a slot, its letters so far with _ for a blank, and its clue.
      Suggest words for unfinished slots, one a line, each with your confidence: certain, high,
      medium or low. Say certain only when no other word could be right.
    text: "{{state}}"
    shots:
      - state: &board |-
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

  sample:
    system: >-
      {{description}} Each line shows a slot, its letters so far with _ for a blank, and its clue.
      Suggest one word for one unfinished slot, with your confidence: certain, high, medium or low.
    text: "{{state}}"
    shots:
      - {state: *board, reply: v2. LEMON (certain)}

  value:
    system: >-
      Is there a five-letter word with these letters that suits the clue? _ is a blank. End with
      sure, maybe or impossible.
    text: "{{state}}"
    shots:
      - {state: "LE___: A sour yellow fruit", reply: "LEMON fits.\nsure"}
      - {state: "XQ___: To go in", reply: "No word starts with XQ.\nimpossible"}
      - {state: "A_B__: The head of a monastery", reply: "ABBOT fits.\nsure"}
      - {state: "T__K_: A small marsh bird", reply: "I know none, but the letters could make a word.\nmaybe"}
      - {state: "MOUSE: A large deer", reply: "A mouse is no deer.\nimpossible"}

  aot_start:
    system: >-
      {{description}} For each slot, suggest five words that suit its clue, on one line, in the form
      "h1: WORD, WORD, WORD, WORD, WORD". Write nothing else.
    text: "{{input}}"

  aot:
    system: >-
      {{description}} Go on from the word already placed. Again and again, pick a slot, read its
      letters so far, test words against them, and place one that fits. {{format}}
    text: "{{input}}\n\nAlready placed: {{steps}}"
    max_tokens: 1024

# These grids and their clues are in no public test set.
examples:
  - input: &game1 |
      h1. A pleasant smell
      h2. A narrow boat moved with a paddle
      h3. The crime of setting fires
      h4. To wake from sleep
      h5. Ships under one command
      v1. Cloth worn round the neck
      v2. A Christmas song
      v3. To happen as a result
      v4. A loop that tightens
      v5. A principle held as true
    steps:
      - "h1. A pleasant smell: SCENT"
      - "h2. A narrow boat moved with a paddle: CANOE"
      - "h3. The crime of setting fires: ARSON"
      - "h4. To wake from sleep: ROUSE"
      - "h5. Ships under one command: FLEET"
      - "v1. Cloth worn round the neck: SCARF"
      - "v2. A Christmas song: CAROL"
      - "v3. To happen as a result: ENSUE"
      - "v4. A loop that tightens: NOOSE"
      - "v5. A principle held as true: TENET"
    answer: |
      S C E N T
      C A N O E
      A R S O N
      R O U S E
      F L E E T
  - input: &game2 |
      h1. To hold at fault
      h2. One who dines
      h3. A home
      h4. To do with sound
      h5. A special pleasure
      v1. A wild animal
      v2. Hard work, in American spelling
      v3. To make amends
      v4. Press, radio and television
      v5. Upright
    steps:
      - "h1. To hold at fault: BLAME"
      - "h2. One who dines: EATER"
      - "h3. A home: ABODE"
      - "h4. To do with sound: SONIC"
      - "h5. A special pleasure: TREAT"
      - "v1. A wild animal: BEAST"
      - "v2. Hard work, in American spelling: LABOR"
      - "v3. To make amends: ATONE"
      - "v4. Press, radio and television: MEDIA"
      - "v5. Upright: ERECT"
    answer: |
      B L A M E
      E A T E R
      A B O D E
      S O N I C
      T R E A T
  - input: &game3 |
      h1. Nutmeg or cumin
      h2. What reefs are made of
      h3. So as to be heard
      h4. To wash lightly
      h5. An entrance hall
      v1. A muffler
      v2. A disease that can paralyse
      v3. Saying the opposite of what is meant
      v4. What brings an effect about
      v5. A senior member of a tribe
    steps:
      - "h1. Nutmeg or cumin: SPICE"
      - "h2. What reefs are made of: CORAL"
      - "h3. So as to be heard: ALOUD"
      - "h4. To wash lightly: RINSE"
      - "h5. An entrance hall: FOYER"
      - "v1. A muffler: SCARF"
      - "v2. A disease that can paralyse: POLIO"
      - "v3. Saying the opposite of what is meant: IRONY"
      - "v4. What brings an effect about: CAUSE"
      - "v5. A senior member of a tribe: ELDER"
    answer: |
      S P I C E
      C O R A L
      A L O U D
      R I N S E
      F O Y E R
  - input: &game4 |
      h1. Stealing
      h2. A greeting
      h3. A wireless set
      h4. Not hidden
      h5. A bed on a ship
      v1. To pulse with pain
      v2. To lift with effort
      v3. Born earlier
      v4. To behave as if in love
      v5. An incisor or molar
    steps:
      - "h1. Stealing: THEFT"
      - "h2. A greeting: HELLO"
      - "h3. A wireless set: RADIO"
      - "h4. Not hidden: OVERT"
      - "h5. A bed on a ship: BERTH"
      - "v1. To pulse with pain: THROB"
      - "v2. To lift with effort: HEAVE"
      - "v3. Born earlier: ELDER"
      - "v4. To behave as if in love: FLIRT"
      - "v5. An incisor or molar: TOOTH"
    answer: |
      T H E F T
      H E L L O
      R A D I O
      O V E R T
      B E R T H
  - input: &game5 |
      h1. Salt water
      h2. A competitor
      h3. To keep away from
      h4. Boldness
      h5. A machine for wet laundry
      v1. A maker's mark
      v2. The Nile or the Amazon
      v3. What tusks are made of
      v4. Too ready to believe
      v5. A shrub with dark berries
    steps:
      - "h1. Salt water: BRINE"
      - "h2. A competitor: RIVAL"
      - "h3. To keep away from: AVOID"
      - "h4. Boldness: NERVE"
      - "h5. A machine for wet laundry: DRYER"
      - "v1. A maker's mark: BRAND"
      - "v2. The Nile or the Amazon: RIVER"
      - "v3. What tusks are made of: IVORY"
      - "v4. Too ready to believe: NAIVE"
      - "v5. A shrub with dark berries: ELDER"
    answer: |
      B R I N E
      R I V A L
      A V O I D
      N E R V E
      D R Y E R

# Three go through every slot. Two stop short, so that the model answers even when it is stuck.
traces:
  - input: *game1
    steps: h1. SCENT
    trace: |
      v1 reads S____; SCARF fits, and suits the clue best.
      Place v1. SCARF
      h2 reads C____; KAYAK does not fit, but CANOE does.
      Place h2. CANOE
      v2 reads CA___; CHANT and PSALM do not fit, but CAROL does.
      Place v2. CAROL
      v3 reads EN___; ARISE does not fit, but ENSUE does.
      Place v3. ENSUE
      h3 reads ARS__; BLAZE does not fit, but ARSON does.
      Place h3. ARSON
      v4 reads NOO__; LASSO does not fit, but NOOSE does.
      Place v4. NOOSE
      h4 reads ROUS_; WAKEN and RAISE do not fit, but ROUSE does.
      Place h4. ROUSE
      h5 reads FLEE_; SQUAD does not fit, but FLEET does.
      Place h5. FLEET
      v5 reads TENET, which suits its clue.
      Answer:
      S C E N T
      C A N O E
      A R S O N
      R O U S E
      F L E E T
  - input: *game2
    steps: h3. ABODE
    trace: |
      v1 reads __A__; BRUTE and TIGER do not fit, but BEAST does.
      Place v1. BEAST
      v3 reads __O__; REPAY does not fit, but ATONE does.
      Place v3. ATONE
      h1 reads B_A__; FAULT and CHIDE do not fit, but BLAME does.
      Place h1. BLAME
      h2 reads E_T__; DINER does not fit, but EATER does.
      Place h2. EATER
      v2 reads LAB__; GRIND and SWEAT do not fit, but LABOR does.
      Place v2. LABOR
      v4 reads MED__; PRESS does not fit, but MEDIA does.
      Place v4. MEDIA
      h4 reads SONI_; AUDIO and AURAL do not fit, but SONIC does.
      Place h4. SONIC
      v5 reads EREC_; PLUMB does not fit, but ERECT does.
      Place v5. ERECT
      h5 reads TREAT, which suits its clue.
      Answer:
      B L A M E
      E A T E R
      A B O D E
      S O N I C
      T R E A T
  - input: *game3
    steps: v2. POLIO
    trace: |
      h1 reads _P___; SEEDS and HERBS do not fit, but SPICE does.
      Place h1. SPICE
      h2 reads _O___; STONE does not fit, but CORAL does.
      Place h2. CORAL
      v1 reads SC___; SHAWL and STOLE do not fit, but SCARF does.
      Place v1. SCARF
      h4 reads RI___; FLUSH does not fit, but RINSE does.
      Place h4. RINSE
      v3 reads IR_N_; SNEER and SPOOF do not fit, but IRONY does.
      Place v3. IRONY
      v4 reads CA_S_; AGENT does not fit, but CAUSE does.
      Place v4. CAUSE
      h5 reads FOYE_; LOBBY and PORCH do not fit, but FOYER does.
      Place h5. FOYER
      h3 reads ALOU_; VOCAL does not fit, but ALOUD does.
      Place h3. ALOUD
      v5 reads ELDER, which suits its clue.
      Answer:
      S P I C E
      C O R A L
      A L O U D
      R I N S E
      F O Y E R
  - input: *game4
    steps: h2. HELLO
    trace: |
      v2 reads _E___; HOIST and RAISE do not fit, but HEAVE does.
      Place v2. HEAVE
      v1 reads _H___; POUND does not fit, but THROB does.
      Place v1. THROB
      h1 reads TH___; HEIST and FRAUD do not fit, but THEFT does.
      Place h1. THEFT
      h3 reads RA___; TUNER does not fit, but RADIO does.
      Place h3. RADIO
      v3 reads ELD__; OLDER and PRIOR do not fit, but ELDER does.
      Place v3. ELDER
      h5 reads BER__; CABIN does not fit, but BERTH does.
      Place h5. BERTH
      v5 reads TOO_H; IVORY and CROWN do not fit, but TOOTH does.
      Place v5. TOOTH
      One cell is left, and I know no word for either of its clues, so I guess its letter.
      Answer:
      T H E F T
      H E L L O
      R A D I O
      O V E R T
      B E R T H
  - input: *game5
    steps: v1. BRAND
    trace: |
      h1 reads B____; OCEAN and TEARS do not fit, but BRINE does.
      Place h1. BRINE
      h3 reads A____; EVADE does not fit, but AVOID does.
      Place h3. AVOID
      v2 reads R_V__; CREEK and FLOOD do not fit, but RIVER does.
      Place v2. RIVER
      h2 reads RI___; ENEMY does not fit, but RIVAL does.
      Place h2. RIVAL
      v3 reads IVO__; BONES and HORNS do not fit, but IVORY does.
      Place v3. IVORY
      h4 reads NER__; CHEEK does not fit, but NERVE does.
      Place h4. NERVE
      v4 reads NAIV_; GREEN and SILLY do not fit, but NAIVE does.
      Place v4. NAIVE
      h5 reads DRYE_; AIRER does not fit, but DRYER does.
      Place h5. DRYER
      I know no word for the last clue, but the grid is full.
      Answer:
      B R I N E
      R I V A L
      A V O I D
      N E R V E
      D R Y E R
