// A GGUF model loaded through libllama, and its way between text and tokens.
#pragma once

#include "model/backend.h"

#include <llama.h>

enum { WEIGHTS_BATCH = 512 }; // tokens in one forward pass

typedef struct {
    struct llama_model *model;
    struct llama_context *context;
    const struct llama_vocab *vocab;
    const char *chat_template;
    bool shares_prefixes;
} Weights;

Weights *weights_load(const char *path, const BackendOptions *options, const Observer *observer,
                      GError **error);
void weights_free(Weights *weights);

// Both return an array of llama_token. Control tokens spelt out in a message stay text.
GArray *weights_tokenize_chat(const Weights *weights, const Request *request);
GArray *weights_tokenize_text(const Weights *weights, const char *text);

void weights_append_token(const Weights *weights, GString *text, llama_token token);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Weights, weights_free)
