# Summaries. Every task starts from this file, as it does from generic.yaml. In the first three
# prompts, `part` is the text or the notes, `k` a number of words, `uncut` the user's request, and
# `state` those of the phrases below that apply.
input: input # the first file that is read must name a field

prompts:
  summary_part:
    max_tokens: 280 # a part leaves this much room; the reply's own limit follows from `k`
    text: |
      {{part}}

      ---
      Above is one part of a long text. Summarise it in at most {{k}} words: its subjects, and the main facts and decisions. Write plain sentences, and use only what it says. {{state}}

  summary_merge: |
    {{part}}

    ---
    Above are notes on parts of a long text, in order. Merge them into at most {{k}} words. Keep the main facts and decisions of every note, and say nothing twice. Write plain sentences, and add nothing. {{state}}

  summary_whole: |
    {{part}}

    ---
    {{uncut}}
    Reply with the summary alone, in at most {{k}} words. Use only what is said above. {{state}}

  summary_translate: |
    Translate this into {{state}}. Keep its names and numbers, and reply with the translation alone.

    {{part}}

  summary_of_notes: Those are notes on the parts of one text, in order. Summarise it as a whole, from its start to its end. If it tells of a meeting or other events, say in the past tense who brought up which subject and how each was settled, and give no lists of details.
  summary_interest: 'Keep above all what serves this request about the whole text: "{{uncut}}"'
  summary_nothing: If the text says nothing about that subject, write only "None".
  summary_list: Write a list of bullet points.
  summary_points: "Number of bullet points to write, of one sentence each: {{k}}."
  summary_sentences: "Number of sentences to write: {{k}}."
  summary_paragraphs: "Number of paragraphs to write: {{k}}."
  summary_language: Write in {{state}}.

graphs:
  summary:
    - split: {unit: token, size: auto}
      do: [{summarise: summary_part, n: 2, n_whole: 3}]
    - {aggregate: summary_merge, n: 2, n_whole: 3}
