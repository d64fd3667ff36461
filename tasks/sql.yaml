description: Write one SQL query that answers the question.
input: [question, database] # a SQLite file, spreadsheets, or a postgresql:// URL
optional: [instructions, tables, notation]
label: query # or a list of them, any of which is right
answer: code
format: Give only the query, in one code block.
rules: sql
strategy: consensus:n=8
defaults: {repair: on}
max_tokens: 512
prompts:
  answer: &write
    system: &role >-
      You are an expert in SQL. {{description}} Select only what the question asks for, and use only the tables that it
      needs. {{format}}
    text: |
      {{input.database}}

      Question: {{input.question}}
      {{input.instructions}}
    shots:
      - input.database: |-
          CREATE TABLE team (team_id INTEGER, team_name TEXT, town TEXT);
          CREATE TABLE player (player_name TEXT, team_id INTEGER, age INTEGER);
        input.question: Who is the youngest player?
        reply: |
          ```sql
          SELECT player_name FROM player ORDER BY age ASC LIMIT 1
          ```
      - input.question: Which team of Leeds has the most players?
        reply: |
          ```sql
          SELECT team.team_name FROM team JOIN player ON player.team_id = team.team_id WHERE team.town = 'Leeds' GROUP BY team.team_name ORDER BY COUNT(*) DESC LIMIT 1
          ```
      - input.question: What is the ratio of players under 20 to all players?
        reply: |
          ```sql
          SELECT 1.0 * SUM(CASE WHEN age < 20 THEN 1 ELSE 0 END) / COUNT(*) FROM player
          ```
  reason: *write
  refine:
    system: *role
    text: |
      {{input.database}}

      Question: {{input.question}}
      {{input.instructions}}

      This query was tried:
      ```sql
      {{draft}}
      ```
      {{feedback}}
      Write a corrected query.
