description: Give the age.
answer: {schema: {type: object, required: [age]}}
prompts: {reason: 'Think. {{input}}', conform: 'As JSON. {{draft}}'}
