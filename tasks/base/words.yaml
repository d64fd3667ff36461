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
