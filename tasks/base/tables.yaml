# The prompts that every task with `rules: sql` has beside its own.
prompts:
  sqlite_dialect: -- A SQLite database. It has strftime, julianday and LIKE, and no EXTRACT, ILIKE or INTERVAL.
  postgresql_dialect: -- A PostgreSQL database. It has EXTRACT, date_trunc, ILIKE and INTERVAL.
  stored_values: "-- Stored values that resemble words of the question:"

  # `thoughts` is an outline of the tables, and `part` the question.
  choose_tables:
    max_tokens: 60
    system: Name the tables that a query needs to answer the question. Give only their names, with commas between them.
    text: |
      {{thoughts}}

      Question: {{part}}
    shots:
      - thoughts: |-
          goal(player_id, minute)
          player(player_id, player_name, team_id, age)
          stadium(stadium_id, stadium_name, seats)
          team(team_id, team_name, town)
        part: How old are the players of Leeds?
        reply: player, team
