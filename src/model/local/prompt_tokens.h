// A request's messages as the tokens that the model goes on from.
#pragma once

#include "model/local/native_calls.h"

typedef struct {
    GArray *tokens; // llama_token
    guint shared;   // those before the last message; set under SHARE_CHECKPOINTS or WANT_HIDDEN
    const ThinkMarkers *open_block; // set when the template has opened one
    bool has_closed_block;          // an empty one is written, or the reply has begun
    NativeCalls *native_calls;      // set when the reply may call tools in the model's own syntax
    // Of a conversation under SHARE_CHECKPOINTS: how many of the tokens its next prompt will start
    // with, if the user writes next and if a tool does. A template may rewrite the rest. 0 if
    // unknown.
    guint next_turn[2];
} PromptTokens;

// Markers spelt out in a message stay text. Under WANT_HIDDEN, a last message of the assistant's
// follows the others as it would if the model had just written it.
bool prompt_tokens_init(PromptTokens *prompt, const LocalModel *model, const Request *request,
                        GError **error);
void prompt_tokens_clear(PromptTokens *prompt);
