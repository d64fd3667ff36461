# psql -f examples/postgres/shop.sql
# reckon solve examples/postgres/task.yaml "Which items cost more than 4?"
description: |
  Write one PostgreSQL query that answers the question, for this table:
  CREATE TABLE item (id integer PRIMARY KEY, name text, price numeric);
input: question
answer: code
check: [python3, run_query.py]
check_jobs: 4 # it writes no file
goal: best # a query that runs is not yet right
strategy: consensus:n=8
defaults: {repair: on}
