#include "model/local/local_model.h"

#include "base/error.h"
#include "model/local/device_placement.h"
#include "model/local/llama_library.h"

#include <string.h>

static char *spelling_of(const LocalModel *model, llama_token token) {
    GString *text = g_string_new(NULL);
    if (token != LLAMA_TOKEN_NULL)
        local_model_append_token(model, text, token, true);
    return g_string_free(text, FALSE);
}

static bool open_template(LocalModel *model, const char *path, json_t *variables, GError **error) {
    const char *source = llama_model_chat_template(model->model, NULL);
    if (!source)
        return fail(error, ERROR_MODEL, "%s has no chat template; use an instruct model", path);
    g_autofree char *bos = spelling_of(model, llama_vocab_bos(model->vocab));
    g_autofree char *eos = spelling_of(model, llama_vocab_eos(model->vocab));
    if (!(model->chat = chat_template_new(source, bos, eos, variables, error))) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autoptr(GArray) marker = local_model_tokenize(model, think_markers->open, true);
    model->may_think = chat_template_markers(model->chat) || marker->len == 1;
    return true;
}

static void find_ascii_tokens(LocalModel *model) {
    for (int character = 0; character < ASCII_COUNT; character++)
        model->ascii_tokens[character] = LLAMA_TOKEN_NULL;
    for (llama_token token = 0; token < llama_vocab_n_tokens(model->vocab); token++) {
        unsigned char piece = 0;
        if (llama_token_to_piece(model->vocab, token, (char *)&piece, 1, 0, false) == 1 &&
            piece < ASCII_COUNT && !llama_vocab_is_eog(model->vocab, token))
            model->ascii_tokens[piece] = token;
    }
}

LocalModel *local_model_load(const char *path, const BackendOptions *options,
                             const Observer *observer, GError **error) {
    library_start();
    g_autoptr(LocalModel) model = g_new0(LocalModel, 1);
    const char *extra = options->settings.extra_body;
    g_autoptr(json_t) body = extra ? json_loads(extra, 0, NULL) : NULL;
    model->path = g_strdup(path);
    model->options = *options;
    model->tap = layer_tap_new();
    if (!own_kernels_check(error) || !placement_load(model, observer, error))
        return NULL;
    model->vocab = llama_model_get_vocab(model->model);
    model->first_context = model->conversation_limit = llama_n_ctx(model->context);
    model->may_grow = !options->context;
    find_ascii_tokens(model);
    if (!open_template(model, path, json_object_get(body, "chat_template_kwargs"), error))
        return NULL;
    model->sampling = sampling_settings_read(model->model, body, observer);
    if (library_is_slow())
        observer->notice(observer->payload,
                         "this libllama uses no AVX and runs several times slower than it could; "
                         "`scripts/setup` builds one for this processor");
    return g_steal_pointer(&model);
}

void local_model_free(LocalModel *model) {
    if (!model)
        return;
    chat_template_free(model->chat);
    placement_unload(model);
    layer_tap_free(model->tap);
    g_free(model->path);
    g_free(model);
}

GArray *local_model_tokenize(const LocalModel *model, const char *text, bool controls) {
    int length = (int)strlen(text);
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(llama_token));
    g_array_set_size(tokens, (guint)length + 8); // a token covers at least a byte, but for a few
    int count = llama_tokenize(model->vocab, text, length, (llama_token *)tokens->data,
                               (int)tokens->len, false, controls);
    if (count < 0) {
        g_array_set_size(tokens, (guint)-count);
        count = llama_tokenize(model->vocab, text, length, (llama_token *)tokens->data, -count,
                               false, controls);
    }
    return g_array_set_size(tokens, (guint)count);
}

// Some tokenizers put a space before a text. A line break takes that space, and its tokens are
// dropped.
GArray *tokenize_after_line_break(const LocalModel *model, const char *text, bool controls) {
    g_autofree char *broken = g_strconcat("\n", text, NULL);
    g_autoptr(GArray) line_break = local_model_tokenize(model, "\n", controls);
    GArray *tokens = local_model_tokenize(model, broken, controls);
    return g_array_remove_range(tokens, 0, tokens_in_common(tokens, line_break));
}

void local_model_append_token(const LocalModel *model, GString *text, llama_token token,
                              bool controls) {
    size_t start = text->len;
    int length = -llama_token_to_piece(model->vocab, token, NULL, 0, 0, controls);
    g_string_set_size(text, start + (size_t)length);
    llama_token_to_piece(model->vocab, token, text->str + start, length, 0, controls);
}

guint tokens_in_common(const GArray *first, const GArray *second) {
    guint length = 0;
    while (length < MIN(first->len, second->len) &&
           g_array_index(first, llama_token, length) == g_array_index(second, llama_token, length))
        length++;
    return length;
}
