#include "model/local/device_placement.h"

#include "base/error.h"
#include "base/log.h"
#include "base/processors.h"
#include "base/text.h"
#include "model/local/llama_library.h"
#include "model/local/llama_shim.h"

#include <pthread.h>

enum {
    DEFAULT_CONTEXT = 8192,
    PREFIX_SEQUENCES = 128, // a slot may take two (token_tree.h)
    STATE_SEQUENCES = 16,   // each holds a recurrent state, which may take 50 MB
    SEPARATE_SEQUENCES = 8,
};

typedef struct {
    LocalModel *model;
    const Observer *observer;
    bool cancelled;
} ModelLoading;

static char *last_error(void) {
    return text_excerpt(*library_error() ? library_error() : "libllama gave no reason", 160);
}

static bool report_progress(float share, void *payload) {
    ModelLoading *loading = payload;
    const Observer *observer = loading->observer;
    loading->cancelled = !observer->advance(observer->payload, "loading the model", 0, 0);
    return !loading->cancelled;
}

static Sharing sharing_of(const struct llama_model *weights, const BackendOptions *options) {
    if (!options->prefix_cache)
        return SHARE_NOTHING;
    return model_is_recurrent(weights) ? SHARE_CHECKPOINTS : SHARE_PREFIXES;
}

static int thread_count(const BackendOptions *options) {
    return (int)(options->threads ? options->threads : compute_thread_count());
}

static struct llama_context_params context_params(const struct llama_model *weights,
                                                  const BackendOptions *options) {
    struct llama_context_params params = llama_context_default_params();
    guint trained = (guint)llama_model_n_ctx_train(weights);
    Sharing sharing = sharing_of(weights, options);
    params.n_ctx = options->context ? options->context : MIN(trained, DEFAULT_CONTEXT);
    params.n_batch = params.n_ubatch = BATCH_TOKENS;
    params.n_seq_max = sharing == SHARE_PREFIXES      ? PREFIX_SEQUENCES
                       : sharing == SHARE_CHECKPOINTS ? STATE_SEQUENCES
                                                      : SEPARATE_SEQUENCES;
    params.n_threads = thread_count(options);
    params.n_threads_batch = params.n_threads;
    params.kv_unified = true;
    params.swa_full = true; // a layer with a sliding window has a cell for every token too
    return params;
}

// The context's size depends on the model, so its description is read first, without the weights.
static void fit_layers(const LocalModel *model, struct llama_model_params *params) {
    struct llama_model_params bare = *params;
    bare.no_alloc = true;
    bare.load_mode = LLAMA_LOAD_MODE_NONE;
    struct llama_model *description = llama_model_load_from_file(model->path, bare);
    if (!description)
        return;
    struct llama_context_params context = context_params(description, &model->options);
    llama_model_free(description);
    fit_to_gpus(model->path, params, &context);
    LOG("in-process", "fits %d layers to the GPU", params->n_gpu_layers);
}

// With `cells` 0, it has the size that the options give. NULL if it fails.
static struct llama_context *open_context(const LocalModel *model, guint cells) {
    struct llama_context_params params = context_params(model->model, &model->options);
    params.n_ctx = cells ? cells : params.n_ctx;
    params.cb_eval = layer_tap_watch;
    params.cb_eval_user_data = model->tap;
    return llama_init_from_model(model->model, params);
}

// Leaves the context NULL if it fails.
static void load(void *payload) {
    static ggml_backend_dev_t no_devices[] = {NULL};
    ModelLoading *loading = payload;
    LocalModel *model = loading->model;
    struct llama_model_params params = llama_model_default_params();
    params.progress_callback = report_progress;
    params.progress_callback_user_data = loading;
    if (!model->uses_gpu)
        params.devices = no_devices;
    else if (model->options.gpu_layers < 0)
        fit_layers(model, &params);
    else
        params.n_gpu_layers = model->options.gpu_layers;
    if (!(model->model = llama_model_load_from_file(model->path, params)))
        return;
    model->sharing = sharing_of(model->model, &model->options);
    model->context = open_context(model, 0);
}

// One model at a time, since each is fitted to the memory that the others have left.
static void load_on_gpu(ModelLoading *loading) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    loading->model->has_crashed = !library_survive_gpu(load, loading);
    pthread_mutex_unlock(&one_at_a_time);
}

// `gpu_error`, if given, is reported once the model has proved sound by loading on the CPU.
static bool load_on_cpu(ModelLoading *loading, const char *gpu_error, GError **error) {
    LocalModel *model = loading->model;
    model->uses_gpu = false;
    library_start();
    if (!model->options.ggml_kernels)
        model->kernels = own_kernels_new(thread_count(&model->options));
    LOG("in-process", "uses the kernels of %s", model->kernels ? own_kernels_name() : "ggml");
    own_kernels_use(model->kernels);
    if (!loading->cancelled)
        load(loading);
    own_kernels_use(NULL);
    if (loading->cancelled)
        return fail(error, ERROR_CANCELLED, "interrupted");
    g_autofree char *why = last_error();
    if (!model->context)
        return fail(error, ERROR_MODEL,
                    "cannot load the model %s (%s); download it again, or name another with -m",
                    model->path, why);
    if (gpu_error) {
        g_autofree char *cause = text_excerpt(gpu_error, 160);
        g_autofree char *text =
            g_strdup_printf("the GPU failed (%s), so the model runs on the CPU", cause);
        loading->observer->notice(loading->observer->payload, text);
    }
    return true;
}

bool placement_load(LocalModel *model, const Observer *observer, GError **error) {
    ModelLoading loading = {model, observer};
    bool wants_gpu = model->options.gpu_layers != 0;
    model->uses_gpu = wants_gpu && library_has_gpu();
    if (!model->uses_gpu)
        return load_on_cpu(&loading, wants_gpu ? library_gpu_error() : NULL, error);
    load_on_gpu(&loading);
    if (model->context)
        return true;
    g_autofree char *why = last_error();
    placement_unload(model);
    return load_on_cpu(&loading, why, error);
}

void placement_unload(LocalModel *model) {
    if (!model->has_crashed) {
        g_clear_pointer(&model->context, llama_free);
        g_clear_pointer(&model->model, llama_model_free);
    }
    g_clear_pointer(&model->kernels, own_kernels_free);
    model->context = NULL;
    model->model = NULL;
    model->has_crashed = false;
}

// Runs the work with the model's kernels, and notes a crash of the GPU.
static void run_on_device(LocalModel *model, void (*work)(void *payload), void *payload) {
    if (model->has_crashed)
        return;
    own_kernels_use(model->kernels);
    if (model->uses_gpu)
        model->has_crashed = !library_survive_gpu(work, payload);
    else
        work(payload);
    own_kernels_use(NULL);
}

typedef struct {
    LocalModel *model;
    guint cells;
    bool has_grown;
} Growing;

static void grow(void *payload) {
    Growing *growing = payload;
    struct llama_context *old = growing->model->context;
    struct llama_context *larger = open_context(growing->model, growing->cells);
    size_t size = llama_state_get_size(old);
    g_autofree uint8_t *state = larger ? g_try_malloc(size) : NULL;
    growing->has_grown = state && llama_state_get_data(old, state, size) &&
                         llama_state_set_data(larger, state, size);
    growing->model->context = growing->has_grown ? larger : old;
    llama_free(growing->has_grown ? old : larger);
}

bool placement_grow(LocalModel *model, guint cells) {
    Growing growing = {model, cells};
    run_on_device(model, grow, &growing);
    model->may_grow = growing.has_grown;
    return growing.has_grown;
}

typedef struct {
    struct llama_context *context;
    struct llama_batch_ext *batch;
    int result;
} Decoding;

static void decode(void *payload) {
    Decoding *decoding = payload;
    decoding->result = llama_process(decoding->context, LLAMA_PROCESS_TYPE_DECODE, decoding->batch);
    llama_synchronize(decoding->context); // a GPU's error may show only now
}

int placement_decode(LocalModel *model, struct llama_batch_ext *batch) {
    Decoding decoding = {model->context, batch};
    run_on_device(model, decode, &decoding);
    return model->has_crashed ? -1 : decoding.result;
}

// What is on the GPU is never freed: other threads and the running grammars use that model's
// vocabulary, and a GPU that has failed may crash again when it is touched.
bool placement_move_to_cpu(LocalModel *model, const Observer *observer, GError **error) {
    g_autofree char *why = last_error();
    LocalModel moved = {.path = model->path, .options = model->options, .tap = model->tap};
    if (!load_on_cpu(&(ModelLoading){&moved, observer}, why, error)) {
        placement_unload(&moved);
        return false;
    }
    model->model = moved.model;
    model->context = moved.context;
    model->kernels = moved.kernels;
    model->uses_gpu = model->has_crashed = false;
    model->may_grow = !model->options.context;
    return true;
}
