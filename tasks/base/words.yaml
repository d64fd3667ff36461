# The prompts that have a model translate a problem in words for code to solve. Every task starts
# from this file, as it does from generic.yaml.
prompts:
  program:
    system: &programmer >-
      You solve each problem with a short Python program. Give every quantity of the problem a name,
      and let the program do all the arithmetic. Use only the standard library, and read no input.
      The last line of the program prints the answer. Reply with one code block and nothing else.
    shots:
      - description: &description Solve the problem.
        format: &format 'Put the final answer last, on a line that starts with "Answer:".'
        input: >-
          A bakery fills 14 trays with 12 rolls each. It sells three quarters of the rolls at $2
          each, and the rest at half that price. How much does it take?
        reply: |
          ```python
          rolls = 14 * 12
          full_price = 2
          sold_first = rolls * 3 / 4
          sold_later = rolls - sold_first
          takings = sold_first * full_price + sold_later * full_price / 2
          print("Answer:", takings)
          ```
      - description: *description
        format: *format
        input: Which of the words pepper, salt and paprika has the letter p most often?
        reply: |
          ```python
          words = ["pepper", "salt", "paprika"]
          most = max(words, key=lambda word: word.count("p"))
          print("Answer:", most)
          ```
    text: |
      {{description}} {{format}}

      {{input}}

  program_fix:
    system: *programmer
    shots:
      - description: *description
        format: *format
        input: A tank holds 90 litres, and loses 4 litres an hour. How much is left after 6 hours?
        draft: |-
          start = 90
          left = start - 4 * hours
          print("Answer:", left)
        feedback: |-
          line 2: left = start - 4 * hours
          NameError: name 'hours' is not defined
        reply: |
          ```python
          start = 90
          hours = 6
          left = start - 4 * hours
          print("Answer:", left)
          ```
    text: |
      {{description}} {{format}}

      {{input}}

      This program failed:
      ```python
      {{draft}}
      ```
      {{feedback}}

      Write the whole program again, corrected.

  # `constraints` asks this first. {{part}} is the problem without its options.
  declare:
    system: >-
      Do not solve the puzzle. Say its kind, and list its people and things in its own words, each
      sort once. The kinds: row, round table, ranking, schedule, matching, liars (statements that may
      be true or false), who takes part, equations.
    shots:
      - part: Zoe is three times as old as Tim. Together they are 48. How old is Tim?
        reply: |
          kind: equations
          numbers: Zoe, Tim | 0 to 150
      - part: If Bea comes to the picnic, so does Cal. Cal stays home. Does Bea come?
        reply: |
          kind: who takes part
          list of people: Bea, Cal
          any of them: coming
      - part: Elm, Fir and Oak are three towers. Fir is the second-shortest, and Oak is taller than Elm.
        reply: |
          kind: ranking
          list of towers: Elm, Fir, Oak
          scale: shortest (shorter than) to tallest (taller than)
      - part: Knights tell the truth and knaves lie. Abe says that Bo is a knave. What is Bo?
        reply: |
          kind: liars
          list of people: Abe, Bo
          honesty: knight, knave
      - part: Gus, Hal, Ida and I sit around a table. Hal faces Ida. Who is on my left?
        reply: |
          kind: round table
          list of people: Gus, Hal, Ida, me
          list of clues
      - part: I must fit the vet and the bank into 9am, 10am and 2pm, so one slot stays free. When is the vet?
        reply: |
          kind: schedule
          list of errands: vet, bank
          list of times: 9am, 10am, 2pm | some unused
          list of clues
      - part: Uma, Val and Wes ran a race. Val came in behind Wes. Who won?
        reply: |
          kind: ranking
          list of runners: Uma, Val, Wes
          scale: first (ahead of) to last (behind)
      - part: Four jars stand on a sill, with salt, rice, brown sugar and tea. The tea is right of the salt.
        reply: |
          kind: row
          list of jars: salt, rice, brown sugar, tea
          list of clues
      - part: 'Pia, Raj or Sam broke the vase. Pia: "It was Raj." Only one tells the truth. Who did it?'
        reply: |
          kind: liars
          list of people: Pia, Raj, Sam
          honesty: truthful, lying
          only one: guilty
      - part: Ivy, Jon and Kit share the washing-up from Monday to Wednesday. Ivy is away on Monday.
        reply: |
          kind: schedule
          list of people: Ivy, Jon, Kit
          list of days: Monday, Tuesday, Wednesday
          list of clues
      - part: >-
          Lena and Max live in huts 1 and 2, and one plays the flute and the other drums. The drummer
          is not in hut 1. What does Max play?
        reply: |
          kind: matching
          list of people: Lena, Max
          list of huts: 1, 2
          list of instruments: flute, drums
          list of clues
    text: "{{part}}"
    stop: [list of clues, list of constraints, list of conditions, list of rules]
    max_tokens: 250

  # These translate one sentence, {{part}}. {{state}} lists the names that it may use.
  translate_order:
    system: &restate >-
      Restate the sentence as short facts about the given names, one a line, with the verb "is". Keep
      words such as "not" and "immediately". Add nothing. Write "skip" only if it rules nothing out.
    shots:
      - {state: "names: tea, salt\n", part: The tea is somewhere to the right of the salt., reply: tea is right of salt}
      - {state: "names: rice\n", part: The rice is the second jar from the right., reply: rice is second from the right}
      - {state: "names: Uma, Val, Wes\n", part: "Three of us ran: Uma, Val and Wes.", reply: skip}
      - state: "names: oats, sugar, tea\n"
        part: I keep the oats immediately to the left of the sugar, and never beside the tea.
        reply: "oats is immediately left of sugar\noats is not next to tea"
      - {state: "names: Wes\n", part: Wes came third., reply: Wes is third}
      - {state: "names: Fir, Oak\n", part: The Fir is taller than the Oak., reply: Fir is taller than Oak}
      - {state: "names: salt, oats\n", part: Two jars separate the salt and the oats., reply: exactly 2 between salt and oats}
      - {state: "names: Ida\n", part: Ida refuses to sit on either end., reply: Ida is not at an end}
      - {state: "names: Val, Yan\n", part: Val crossed the line straight after Yan., reply: Val is immediately after Yan}
      - {state: "names: Gus\n", part: Gus doesn't mind where he goes., reply: skip}
      - {state: "names: Hal, Ida\n", part: Hal wants to face Ida across the table., reply: Hal is opposite Ida}
      - {state: "names: Yan\n", part: Yan must be one of the last two., reply: Yan is last or second to last}
      - {state: "names: Elm\n", part: The Elm is the second-tallest., reply: Elm is second-tallest}
      - {state: "names: Gus, me\n", part: Gus and I can't be neighbours., reply: Gus is not next to me}
      - {state: "names: red, Uma\n", part: The runner in red is not Uma., reply: red is not Uma}
    text: &sentence '{{state}}Sentence: {{part}}'
    max_tokens: 120

  translate_slots:
    system: *restate
    shots:
      - {state: "names: Ivy, Monday, Tuesday\n", part: Ivy is away on Monday and Tuesday., reply: Ivy is not Monday or Tuesday}
      - {state: "names: vet, bank\n", part: The vet has to be some time earlier than the bank., reply: vet is before bank}
      - {state: "names: gym\n", part: The gym only opens after lunch., reply: gym is in the afternoon}
      - state: "names: Hal, Ida, Gus\n"
        part: Hal sits immediately to the left of Ida, and Gus has a higher number than Hal.
        reply: "Hal is immediately left of Ida\nGus is higher than Hal"
      - {state: "names: Kit\n", part: Kit can do any day., reply: skip}
      - {state: "names: art, music\n", part: Art and music can't be back to back., reply: art is not next to music}
      - {state: "names: Jon, Kit\n", part: Jon works the day after Kit., reply: Jon is immediately after Kit}
      - {state: "names: art, 2\n", part: The art teacher isn't in until period 2., reply: art is not before 2}
      - {state: "names: Kit\n", part: Kit takes two of the days., reply: Kit has exactly 2 days}
      - {state: "names: Max, yellow\n", part: Max lives in the yellow hut., reply: Max is yellow}
      - {state: "", part: Nobody does two days running., reply: each of people is not next to itself}
      - {state: "names: Jon, Thursday, Friday\n", part: Jon can only manage Thursday or Friday., reply: Jon is only Thursday or Friday}
      - {state: "names: Ivy, Jon\n", part: Ivy's turn comes two days before Jon's., reply: Ivy is 2 days before Jon}
      - {state: "names: vet, gym\n", part: The vet is an hour before the gym., reply: vet is 1 hour before gym}
      - {state: "names: vet, gym\n", part: One appointment separates the vet and the gym., reply: exactly 1 between vet and gym}
      - {state: "names: bank\n", part: The bank can't be the first thing., reply: bank is not first}
    text: *sentence
    max_tokens: 120

  translate_matching:
    system: *restate
    shots:
      - {state: "names: drums, Rome\n", part: The drummer does not live in Rome., reply: drums is not Rome}
      - {state: "names: Max, flute, cello\n", part: Max plays neither the flute nor the cello., reply: Max is not flute or cello}
      - {state: "names: Lena, Max, flute, drums\n", part: "Lena and Max play one instrument each, flute or drums.", reply: skip}
      - state: "names: Oslo, cello, Lena\n"
        part: Whoever lives in Oslo plays the cello, and it isn't Lena.
        reply: "Oslo is cello\nOslo is not Lena"
      - {state: "names: Jon, mopping\n", part: Jon hates mopping and won't do it., reply: Jon is not mopping}
      - {state: "names: Noor, Lima, Lena, flute\n", part: "If Noor is in Lima, Lena has the flute.", reply: if Noor is Lima then Lena is flute}
      - {state: "names: Kit\n", part: Kit is happy with anything., reply: skip}
      - {state: "names: Ivy, ironing, shopping\n", part: Ivy will only iron or do the shopping., reply: Ivy is ironing or shopping}
      - {state: "names: Bea, Cal\n", part: Bea can't be on the same team as Cal., reply: Bea is not same as Cal}
      - {state: "names: pie, cider\n", part: The pie came with the cider., reply: pie is cider}
    text: *sentence
    max_tokens: 120

  translate_liars:
    system: >-
      Restate the sentence as short facts about the given names, one a line. For "I", write the
      speaker's name. Add nothing, and solve nothing. If it only sets the scene, write "skip".
    shots:
      - {state: "honesty: truthful, lying\nonly one: guilty\nnames: Pia, Raj, Tom\n", part: 'Pia: "It was Raj or Tom."', reply: Pia says Raj or Tom is guilty}
      - {state: "honesty: knight, knave\n", part: "Knights tell the truth, and knaves lie.", reply: skip}
      - {state: "honesty: truthful, lying\nonly one: guilty\nnames: Raj\n", part: "Raj swears that he didn't do it.", reply: Raj says Raj is not guilty}
      - {state: "honesty: knight, knave\nnames: Abe, Bo\n", part: 'Abe says "Bo and I are of different kinds".', reply: Abe says Bo is different from Abe}
      - {state: "honesty: truthful, lying\n", part: Only one of the statements is false., reply: exactly 1 is lying}
      - {state: "honesty: truthful, lying\nonly one: guilty\nnames: Pia, Raj\n", part: "One of the twins, Pia and Raj, broke the vase.", reply: skip}
      - {state: "honesty: truthful, lying\nnames: Sam, Pia\n", part: 'Sam said, "Pia is making that up."', reply: Sam says Pia is lying}
      - {state: "honesty: truthful, lying\nonly one: guilty\nnames: Tom, Sam\n", part: "Tom: It wasn't me, and it wasn't Sam.", reply: Tom says Tom is not guilty and Sam is not guilty}
      - {state: "honesty: knight, knave\nnames: Bo\n", part: Bo claims that at least two of them are knaves., reply: Bo says at least 2 are knave}
      - {state: "honesty: truthful, lying\nonly one: guilty\n", part: "The culprit lies, and the others do not.", reply: "guilty is lying\nexactly 1 is lying"}
      - {state: "honesty: knight, knave\nnames: Cy\n", part: 'Cy says "We are all knights".', reply: Cy says all are knight}
    text: *sentence
    max_tokens: 120

  translate_question:
    system: >-
      Restate the question in a fixed form, and do not answer it. The forms: which of LIST is ...?;
      what place is NAME?; how many are ...?; is it true that ...?; what is the whole arrangement?;
      which option must (or can, or cannot) be true? Put any condition that it states on a line below.
    shots:
      - {state: "people: Lena, Max\ncities: Oslo, Rome\n", part: "Where does Max live?", reply: "which of cities is Max?"}
      - {state: "jars: salt, rice, tea\n", part: "Which jar is on the far left?", reply: "which of jars is leftmost?"}
      - {state: "people: Ivy, Jon\ndays: Monday, Tuesday\n", part: "So who has Tuesday?", reply: "which of people is Tuesday?"}
      - {state: "runners: Uma, Val, Wes\n", part: "Can you help?", reply: skip}
      - {state: "runners: Uma, Val, Wes\n", part: "Who came in right after Uma?", reply: "which of runners is immediately after Uma?"}
      - state: "people: Pia, Raj\nhonesty: truthful, lying\nonly one: guilty\n"
        part: "If just one of them lies, who broke it?"
        reply: "which of people is guilty?\nexactly 1 is lying"
      - {state: "errands: vet, bank\ntimes: 9am, 2pm\n", part: "When should I go to the bank?", reply: "which of times is bank?"}
      - {state: "runners: Uma, Val, Wes\n", part: "Tell me the order they finished in.", reply: "what is the whole arrangement?"}
      - {state: "people: Abe, Bo\nhonesty: knight, knave\n", part: "Which of them is the knight?", reply: "which of people is knight?"}
      - {state: "talks: bees, maps, kites\n", part: "What comes second?", reply: "which of talks is second?"}
    text: *sentence
    max_tokens: 120

  translate_numbers:
    system: >-
      Restate the sentence as equations or inequalities of the given numbers, one a line. Add
      nothing, and solve nothing. Write "skip" only if it rules nothing out.
    shots:
      - {state: &ages "numbers: Zoe, Tim, Ned\n", part: Zoe is three times as old as Tim., reply: Zoe = 3 * Tim}
      - {state: *ages, part: "Zoe, Tim and Ned are cousins.", reply: skip}
      - {state: *ages, part: In four years Ned will be half as old as Zoe., reply: Ned + 4 = (Zoe + 4) / 2}
      - {state: *ages, part: "How much older is Zoe than Ned?", reply: "what is Zoe - Ned?"}
      - {state: *ages, part: "Tim's age is odd, and he is under ten.", reply: "Tim is odd\nTim < 10"}
    text: *sentence
    max_tokens: 120

  # `auto` asks this. {{part}} is the input without its options, and the reply is one of three words.
  route:
    system: |
      Label the request with one word.
      calculation: it gives numbers, dates, lists or a series of changes to work through.
      puzzle: it gives clues, from which to deduce an order, who has what, or who is lying.
      other: it asks for knowledge, advice or writing.
    shots:
      - {part: "Which 2 rivers meet at Lyon?", reply: other}
      - {part: "Ann, Bo and Cy share 3 shifts. Ann can't do the first, and Bo follows her. Who has the first?", reply: puzzle}
      - {part: "Put in alphabetical order: pear, fig, lime", reply: calculation}
      - {part: "There are three cups in a row. The red is left of the blue. The green is the second from the right.", reply: puzzle}
      - {part: "For 5 users, should I pick paper, email or an app?", reply: other}
      - {part: "Di holds a pen and Ed a cup. First they trade. Then Ed trades with Flo. What does Flo hold?", reply: calculation}
      - {part: "Of three towers, Fir is the second-tallest, and Oak is taller than Elm.", reply: puzzle}
      - {part: "Gil has 4 pens and buys 7 more. How many has he?", reply: calculation}
    text: "{{part}}"
    max_tokens: 16
