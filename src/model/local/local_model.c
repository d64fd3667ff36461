#include "model/local/local_model.h"

#include "base/error.h"
#include "base/processors.h"
#include "base/text.h"
#include "model/local/library.h"

#include <string.h>

enum {
    DEFAULT_CONTEXT = 8192,
    MOST_THREADS = 8,
    PREFIX_SLOTS = 64,
    STATE_SLOTS = 16, // each holds a recurrent state, which may take 50 MB
    SEPARATE_SLOTS = 8,
    DEFAULT_TOP_K = 40,
};

static bool fail_to_load(GError **error, const char *path) {
    g_autofree char *why = text_excerpt(library_complaint(), 160);
    return fail(error, ERROR_MODEL, "cannot load the model %s (%s)", path,
                *why ? why : "libllama gave no reason");
}

typedef struct {
    const Observer *observer;
    bool cancelled;
} Loading;

static bool report_loading(float share, void *payload) {
    Loading *loading = payload;
    const Observer *observer = loading->observer;
    loading->cancelled = !observer->advance(observer->payload, "loading the model", 0, 0);
    return !loading->cancelled;
}

static bool load_weights(LocalModel *model, const char *path, const BackendOptions *options,
                         const Observer *observer, GError **error) {
    Loading loading = {.observer = observer};
    struct llama_model_params params = llama_model_default_params();
    params.n_gpu_layers = options->gpu_layers;
    params.progress_callback = report_loading;
    params.progress_callback_user_data = &loading;
    if (!(model->model = llama_model_load_from_file(path, params)))
        return loading.cancelled ? fail(error, ERROR_CANCELLED, "interrupted")
                                 : fail_to_load(error, path);
    model->uses_gpu = options->gpu_layers && llama_supports_gpu_offload();
    model->vocab = llama_model_get_vocab(model->model);
    return true;
}

static bool open_context(LocalModel *model, const char *path, const BackendOptions *options,
                         GError **error) {
    static const guint slots[] = {[SHARE_NOTHING] = SEPARATE_SLOTS,
                                  [SHARE_PREFIXES] = PREFIX_SLOTS,
                                  [SHARE_CHECKPOINTS] = STATE_SLOTS};
    bool has_state = llama_model_is_recurrent(model->model) || llama_model_is_hybrid(model->model);
    model->sharing = !options->prefix_cache ? SHARE_NOTHING
                     : has_state            ? SHARE_CHECKPOINTS
                                            : SHARE_PREFIXES;
    struct llama_context_params params = llama_context_default_params();
    guint trained = (guint)llama_model_n_ctx_train(model->model);
    guint threads = options->threads ? options->threads : MIN(processor_count(), MOST_THREADS);
    params.n_ctx = options->context ? options->context : MIN(trained, DEFAULT_CONTEXT);
    params.n_batch = params.n_ubatch = BATCH_TOKENS;
    params.n_seq_max = slots[model->sharing];
    params.n_threads = params.n_threads_batch = (int)threads;
    params.kv_unified = true;
    return (model->context = llama_init_from_model(model->model, params)) ||
           fail_to_load(error, path);
}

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

// Of --extra-body, the members that mean the same here as to a local server.
static void read_extra_body(LocalModel *model, json_t *body, const Observer *observer) {
    const char *const known[] = {"chat_template_kwargs", "top_k", "min_p", NULL};
    const char *key;
    json_t *value;
    model->top_k = json_object_get(body, "top_k") ? (int)MIN(json_count_at(body, "top_k"), G_MAXINT)
                                                  : DEFAULT_TOP_K;
    model->min_p = (float)json_number_value(json_object_get(body, "min_p"));
    json_object_foreach(body, key, value) {
        g_autofree char *text = g_strdup_printf(
            "--extra-body: %s is ignored in-process, where only chat_template_kwargs, top_k and min_p count",
            key);
        if (!g_strv_contains(known, key))
            observer->notice(observer->payload, text);
    }
}

LocalModel *local_model_load(const char *path, const BackendOptions *options,
                             const Observer *observer, GError **error) {
    library_start();
    g_autoptr(LocalModel) model = g_new0(LocalModel, 1);
    const char *extra = options->settings.extra_body;
    g_autoptr(json_t) body = extra ? json_loads(extra, 0, NULL) : NULL;
    read_extra_body(model, body, observer);
    if (!load_weights(model, path, options, observer, error) ||
        !open_template(model, path, json_object_get(body, "chat_template_kwargs"), error) ||
        !open_context(model, path, options, error))
        return NULL;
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
    g_clear_pointer(&model->context, llama_free);
    g_clear_pointer(&model->model, llama_model_free);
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

void local_model_append_token(const LocalModel *model, GString *text, llama_token token,
                              bool controls) {
    size_t start = text->len;
    int length = -llama_token_to_piece(model->vocab, token, NULL, 0, 0, controls);
    g_string_set_size(text, start + (size_t)length);
    llama_token_to_piece(model->vocab, token, text->str + start, length, 0, controls);
}
