// What a stored run keeps for `reckon export` alone: which of its answers are surely right or
// wrong, and the whole prompts behind those. It is one member of the stored graph, which no user is
// shown.
//
//     right, wrong       ids of the answers to the whole input that are known to be so
//     dead, open         ids of the states that the rules know to have no way on, or an untried one
//     contexts           by exchange id: the key of its context, or null if the prompt stood alone
//     question           {prompt, context}: how a chain is asked for; only after a tree search
//     tool_calls         by thought id, in OpenAI's form
//     answers_are_moves  a whole reply gives the moves as its answer
//     own_contexts       JSON text, by key: those that are kept in the run, and not as entries
//
// A context is {before}, the messages that came before an exchange's prompt, or for a client's chat
// {messages, tools}, which is all that was sent. Its key is a hash of it, so the system text and
// the examples of a task are stored once, however many runs use them.
#pragma once

#include "solve/outcome.h"

#define VERIFIED_MEMBER "verified"

// The prompts whose replies are read into the steps of a tree.
#define TREE_PROMPT_NAMES "propose sample aot aot_start"

// The member. Its contexts are added to `entries`, by key; with NULL they stay in the member. The
// search's call path must still be open. The label may be NULL.
json_t *verified_to_json(Search *search, const Outcome *outcome, const char *label,
                         json_t *entries);
