description: >-
  Order the jobs on one machine so that they are as few hours late in all as can be. A move is the
  name of the job to do next.
input: jobs
rules: [python3, rules.py]
goal: best
strategy: tot-bfs:beam=3
