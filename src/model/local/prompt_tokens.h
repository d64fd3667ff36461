// A request's messages as the tokens that the model goes on from.
#pragma once

#include "model/local/local_model.h"

typedef struct {
    GArray *tokens; // llama_token
    guint shared;   // those before the last message; set under SHARE_CHECKPOINTS or WANT_HIDDEN
    const ThinkMarkers *open_block; // set when the template has opened one
    bool has_closed_block;          // an empty one is written, or the reply has begun
} PromptTokens;

// Markers spelt out in a message stay text. Under WANT_HIDDEN, a last message of the assistant's
// follows the others as it would if the model had just written it.
bool prompt_tokens_init(PromptTokens *prompt, const LocalModel *model, const Request *request,
                        GError **error);
void prompt_tokens_clear(PromptTokens *prompt);

// As local_model_tokenize, for a text that goes on from another.
GArray *tokenize_after_line_break(const LocalModel *model, const char *text, bool controls);
