// A GGUF model loaded through libllama, and its way between text and tokens.
#pragma once

#include "model/backend.h"
#include "model/local/chat_template.h"
#include "model/local/layer_tap.h"
#include "model/local/own_kernels.h"

#include <llama.h>

enum { BATCH_TOKENS = 512 }; // in one forward pass
enum { ASCII_COUNT = 128 };

// The stages that narrow the candidates before one is drawn, in their default order.
typedef enum {
    STAGE_PENALTIES,
    STAGE_TOP_K,
    STAGE_TOP_P,
    STAGE_MIN_P,
    STAGE_XTC,
    STAGE_TEMPERATURE,
    STAGE_COUNT,
} SamplingStage;

// How a model is sampled where a request does not say. A setting comes from --extra-body, or else
// from the model file's general.sampling.* keys, or else it has Reckon's default.
typedef struct {
    SamplingStage stages[STAGE_COUNT];
    int stage_count;
    int top_k; // 0 keeps all tokens
    float top_p, min_p;
    float temperature;  // for a chat that sets none; NAN if the file has none either
    int penalty_last_n; // 0 when repeats are not penalised
    float penalty_repeat;
    float xtc_probability, xtc_threshold;
    int mirostat; // its version, or 0 for off. It takes the place of the stages
    float mirostat_tau, mirostat_eta;
} SamplingSettings;

// `extra_body` may be NULL. The observer is told of its members that mean nothing in-process.
SamplingSettings sampling_settings_read(const struct llama_model *model, json_t *extra_body,
                                        const Observer *observer);

typedef enum {
    SHARE_NOTHING,
    SHARE_PREFIXES,    // attention alone: a sequence can be cut back to any of its tokens
    SHARE_CHECKPOINTS, // a recurrent state can only be copied whole
} Sharing;

typedef struct {
    char *path;
    BackendOptions options;
    struct llama_model *model;
    struct llama_context *context;
    OwnKernels *kernels; // NULL where ggml's own code does everything
    LayerTap *tap;       // which the context shows its tensors to
    const struct llama_vocab *vocab;
    llama_token ascii_tokens[ASCII_COUNT]; // that spell one character alone, or LLAMA_TOKEN_NULL
    ChatTemplate *chat;
    SamplingSettings sampling;
    Sharing sharing;
    guint first_context;      // the size in tokens that the context was opened with
    guint conversation_limit; // the most tokens that a conversation may have; see context_growth.h
    bool may_grow;            // there is no --context, and no larger one has failed to open
    bool uses_gpu;
    bool has_crashed; // on the GPU, so `model` and `context` can be neither used nor freed
    bool may_think;   // its template or vocabulary knows a think block
} LocalModel;

LocalModel *local_model_load(const char *path, const BackendOptions *options,
                             const Observer *observer, GError **error);
void local_model_free(LocalModel *model);

// The most tokens that the request's prompt and reply may have together.
static inline guint local_model_context(const LocalModel *model, const Request *request) {
    return request->is_conversation ? model->conversation_limit : model->first_context;
}

// Whether any of its layers keeps a recurrent state, and not keys and values.
static inline bool model_is_recurrent(const struct llama_model *weights) {
    return llama_model_is_recurrent(weights) || llama_model_is_hybrid(weights);
}

// An array of llama_token. Without `controls`, a control token that the text spells out stays text.
GArray *local_model_tokenize(const LocalModel *model, const char *text, bool controls);
// As local_model_tokenize, for a text that goes on from another.
GArray *tokenize_after_line_break(const LocalModel *model, const char *text, bool controls);

// Without `controls`, a control token adds nothing.
void local_model_append_token(const LocalModel *model, GString *text, llama_token token,
                              bool controls);

// The length of the common start of two arrays of llama_token.
guint tokens_in_common(const GArray *first, const GArray *second);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LocalModel, local_model_free)
