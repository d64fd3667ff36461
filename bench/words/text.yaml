extends: ask
max_tokens: 2048
