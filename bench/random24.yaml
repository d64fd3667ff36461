# Game of 24 with prompts that random_player.py can read, and the settings of an in-process search.
extends: game24
defaults: {k: 8, votes: 1}
prompts:
  propose: propose {{k}} {{state}}
  value: value {{state}}
