extends: ask
answer: number
