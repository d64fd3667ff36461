// Tool calls in a model's own syntax. llama.cpp works that syntax out from the chat template, and
// makes a parser and a grammar for the offered tools. The two go together: the parser reads only
// what the template would write, and the grammar holds the model to that once it begins a call.
//
// Both start at the assistant's turn. Reckon sets the reasoning apart itself, so they are given a
// fixed opening, in which any think block is empty and closed, and then the reply.
#pragma once

#include "model/local/local_model.h"

typedef struct NativeCalls NativeCalls;

// NULL if llama.cpp cannot read this template's calls, or cannot convert the tools' schemas.
NativeCalls *native_calls_new(const LocalModel *model, const ChatBody *chat);
void native_calls_free(NativeCalls *native);

// A grammar that stands at the start of the reply, and leaves words free; or NULL.
struct llama_sampler *native_calls_grammar(const NativeCalls *native, const LocalModel *model);

// Replaces a whole reply, which is valid UTF-8, by its words, and returns its calls as a list with
// no ids. NULL when it has none. Reasoning that only the parser knows as such is added to
// `reasoning`.
json_t *native_calls_take(const NativeCalls *native, char **reply, GString *reasoning);

// The words so far of a reply that is still being written.
char *native_calls_words(const NativeCalls *native, const char *reply);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NativeCalls, native_calls_free)
