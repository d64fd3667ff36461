extends: ask
answer: list
grade: [python3, same_items.py]
