# The task of callbacks.c, which supplies its model, rules and checker.
description: Reach the target by doubling and adding three.
strategy: tot-bfs:beam=100,depth=100,votes=1
prompts:
  propose: propose {{state}}
  value: value {{state}}
