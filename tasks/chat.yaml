description: Write the assistant's next reply in the conversation.
input: messages # a JSON list, or plain text from the user
optional: [tools, tool_choice, response_format, settings]
label: reply
answer: raw
rules: chat # the first replies come from the messages themselves, and not from a prompt
format: 'Put the reply last, after "Answer:".' # for the strategies that work in steps
strategy: io
max_tokens: 4096
prompts:
  refine: |
    Below are a conversation, a draft of the assistant's next reply, and feedback on it. Write a
    better reply, and nothing else.

    Conversation:
    {{input}}

    Draft:
    {{draft}}

    Feedback on it (there may be none):
    {{feedback}}
  conform: |
    Below are a conversation and the assistant's next reply. Turn that reply into the JSON that is
    asked for, and write nothing else.

    Conversation:
    {{input}}

    Reply:
    {{draft}}

    What is wrong with it: {{feedback}}
