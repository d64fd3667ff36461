extends: code
prompts: {reason: 'Write it. {{input}}'}
