description: Add.
answer: math
prompts: {reason: 'Add. {{input}}'}
