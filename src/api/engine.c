#include "api/internal.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

enum { TIMEOUT_SECONDS = 300, RETRIES = 9, LEAST_CHECKERS = 4 };

static BackendOptions backend_options(const reckon_options *options) {
    return (BackendOptions){.concurrency = (guint)options_number(options, OPTION_CONCURRENCY, 0),
                            .stream = options_switch(options, OPTION_STREAM),
                            .timeout = options_number(options, OPTION_TIMEOUT, TIMEOUT_SECONDS),
                            .retries = (guint)options_number(options, OPTION_RETRIES, RETRIES),
                            .threads = (guint)options_number(options, OPTION_THREADS, 0),
                            .context = (guint)options_number(options, OPTION_CONTEXT, 0),
                            .gpu_layers = (int)options_number(options, OPTION_GPU_LAYERS, -1),
                            .prefix_cache = !options_switch(options, OPTION_NO_PREFIX_CACHE)};
}

static Model *open_model(const reckon_options *options, GError **error) {
    g_autofree char *from_environment = text_from_environment("RECKON_MODEL");
    ModelAddress address = {.name = options_text(options, OPTION_MODEL),
                            .base_url = options_text(options, OPTION_BASE_URL),
                            .key_env = options_text(options, OPTION_KEY_ENV)};
    if (!address.name)
        address.name = from_environment;
    if (!address.name) // a server with one model takes any name
        address.name = address.base_url ? "default" : DEFAULT_MODEL;
    BackendOptions backend = backend_options(options);
    return model_new(&address, &backend, error);
}

reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                               reckon_error **error) {
    GError *fault = NULL;
    *engine = NULL;
    bool fresh = options_switch(options, OPTION_FRESH);
    if (fresh && options_text(options, OPTION_SEED))
        fail(&fault, ERROR_USAGE, "--fresh picks a seed, so it cannot go with --seed");
    Model *model = fault ? NULL : open_model(options, &fault);
    if (!model)
        return report_error(fault, error);
    *engine = g_new(reckon_engine, 1);
    **engine = (reckon_engine){.model = model,
                               .workers = workers_new(MAX(g_get_num_processors(), LEAST_CHECKERS)),
                               .sampling = {(guint)options_number(options, OPTION_MAX_TOKENS, 0),
                                            options_number(options, OPTION_TEMPERATURE, NAN)},
                               .seed = fresh ? g_random_int()
                                             : (guint64)options_number(options, OPTION_SEED, 0),
                               .seed_is_fresh = fresh};
    return RECKON_OK;
}

void reckon_engine_free(reckon_engine *engine) {
    if (!engine)
        return;
    workers_free(engine->workers);
    model_free(engine->model);
    g_free(engine);
}
