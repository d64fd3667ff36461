extends: math
max_tokens: 2048
