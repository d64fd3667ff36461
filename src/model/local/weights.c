#include "model/local/weights.h"

#include "base/error.h"
#include "base/text.h"

#include <pthread.h>
#include <string.h>

enum { DEFAULT_CONTEXT = 8192, MOST_THREADS = 8, SHARED_SLOTS = 64, SEPARATE_SLOTS = 8 };

// libllama tells why a load failed only through its log, on the loading thread.
static _Thread_local char first_complaint[256];

static void keep_first_complaint(enum ggml_log_level level, const char *text, void *unused) {
    if (level == GGML_LOG_LEVEL_ERROR && !first_complaint[0])
        g_strlcpy(first_complaint, text, sizeof first_complaint);
}

static void start_library(void) {
    llama_log_set(keep_first_complaint, NULL);
    if (ggml_backend_reg_count() == 0)
        ggml_backend_load_all();
    llama_backend_init();
}

static bool fail_to_load(GError **error, const char *path) {
    g_autofree char *why = text_excerpt(first_complaint, 160);
    return fail(error, ERROR_MODEL, "cannot load the model %s (%s)", path,
                *why ? why : "libllama gave no reason");
}

static bool build_is_slow(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && !strstr(llama_print_system_info(), "AVX") &&
           !ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU);
#else
    return false;
#endif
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

static struct llama_context *open_context(const Weights *weights, const BackendOptions *options) {
    struct llama_context_params params = llama_context_default_params();
    guint trained = (guint)llama_model_n_ctx_train(weights->model);
    guint threads = options->threads ? options->threads : MIN(g_get_num_processors(), MOST_THREADS);
    params.n_ctx = options->context ? options->context : MIN(trained, DEFAULT_CONTEXT);
    params.n_batch = params.n_ubatch = WEIGHTS_BATCH;
    params.n_seq_max = weights->shares_prefixes ? SHARED_SLOTS : SEPARATE_SLOTS;
    params.n_threads = params.n_threads_batch = (int)threads;
    params.kv_unified = true;
    return llama_init_from_model(weights->model, params);
}

static bool find_template(Weights *weights, const char *path, GError **error) {
    const struct llama_chat_message hello = {"user", "hello"};
    weights->chat_template = llama_model_chat_template(weights->model, NULL);
    if (!weights->chat_template)
        return fail(error, ERROR_MODEL, "%s has no chat template; use an instruct model", path);
    if (llama_chat_apply_template(weights->chat_template, &hello, 1, true, NULL, 0) < 0)
        return fail(error, ERROR_MODEL,
                    "the chat template of %s is not among those built into libllama, which runs "
                    "no Jinja; serve the model with llama-server and use --base-url",
                    path);
    return true;
}

Weights *weights_load(const char *path, const BackendOptions *options, const Observer *observer,
                      GError **error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    first_complaint[0] = '\0';

    Loading loading = {.observer = observer};
    struct llama_model_params params = llama_model_default_params();
    params.n_gpu_layers = options->gpu_layers;
    params.progress_callback = report_loading;
    params.progress_callback_user_data = &loading;
    g_autoptr(Weights) weights = g_new0(Weights, 1);
    weights->model = llama_model_load_from_file(path, params);
    if (!weights->model) {
        if (loading.cancelled)
            fail(error, ERROR_CANCELLED, "interrupted");
        else
            fail_to_load(error, path);
        return NULL;
    }
    if (!find_template(weights, path, error))
        return NULL;
    weights->vocab = llama_model_get_vocab(weights->model);
    // A recurrent state cannot be cut back to a prefix.
    weights->shares_prefixes = options->prefix_cache && !llama_model_is_recurrent(weights->model) &&
                               !llama_model_is_hybrid(weights->model);
    weights->context = open_context(weights, options);
    if (!weights->context) {
        fail_to_load(error, path);
        return NULL;
    }
    if (build_is_slow())
        observer->notice(observer->payload,
                         "this libllama uses no AVX and runs several times slower than it could; "
                         "`scripts/setup --native` builds one for this processor");
    return g_steal_pointer(&weights);
}

void weights_free(Weights *weights) {
    if (!weights)
        return;
    g_clear_pointer(&weights->context, llama_free);
    g_clear_pointer(&weights->model, llama_model_free);
    g_free(weights);
}

static GArray *tokenize(const Weights *weights, const char *text, bool opening, bool controls) {
    int length = (int)strlen(text);
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(llama_token));
    g_array_set_size(tokens, (guint)length + 8); // a token covers at least a byte, but for a few
    int count = llama_tokenize(weights->vocab, text, length, (llama_token *)tokens->data,
                               (int)tokens->len, opening, controls);
    if (count < 0) {
        g_array_set_size(tokens, (guint)-count);
        count = llama_tokenize(weights->vocab, text, length, (llama_token *)tokens->data, -count,
                               opening, controls);
    }
    return g_array_set_size(tokens, (guint)count);
}

GArray *weights_tokenize_text(const Weights *weights, const char *text) {
    return tokenize(weights, text, false, false);
}

// A zero-width space inside each control token keeps a message from ending its own turn.
static char *without_controls(const Weights *weights, const char *text) {
    g_autoptr(GArray) tokens = tokenize(weights, text, false, true);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    char *safe = g_strdup(text);
    for (guint i = 0; i < tokens->len; i++) {
        llama_token token = g_array_index(tokens, llama_token, i);
        const char *control = llama_vocab_get_text(weights->vocab, token);
        if (!llama_vocab_is_control(weights->vocab, token) || !*control ||
            !g_hash_table_add(done, (char *)control))
            continue;
        const char *rest = g_utf8_next_char(control);
        g_autofree char *broken =
            g_strdup_printf("%.*s\u200b%s", (int)(rest - control), control, rest);
        g_auto(GStrv) parts = g_strsplit(safe, control, -1);
        g_free(safe);
        safe = g_strjoinv(broken, parts);
    }
    return safe;
}

GArray *weights_tokenize_chat(const Weights *weights, const Request *request) {
    guint count = request->messages->len;
    g_autofree struct llama_chat_message *chat = g_new(struct llama_chat_message, count);
    g_auto(GStrv) texts = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        const Message *message = request_message(request, i);
        texts[i] = without_controls(weights, message->text);
        chat[i] = (struct llama_chat_message){role_name(message->role), texts[i]};
    }
    int length = llama_chat_apply_template(weights->chat_template, chat, count, true, NULL, 0);
    g_autofree char *prompt = g_malloc0((size_t)MAX(length, 0) + 1);
    llama_chat_apply_template(weights->chat_template, chat, count, true, prompt, length + 1);
    return tokenize(weights, prompt, true, true);
}

void weights_append_token(const Weights *weights, GString *text, llama_token token) {
    size_t start = text->len;
    int length = -llama_token_to_piece(weights->vocab, token, NULL, 0, 0, false);
    g_string_set_size(text, start + (size_t)length);
    llama_token_to_piece(weights->vocab, token, text->str + start, length, 0, false);
}
