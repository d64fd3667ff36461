extends: ask
