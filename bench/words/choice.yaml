extends: ask
answer: choice
max_tokens: 2048
