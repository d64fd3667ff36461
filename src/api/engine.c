#include "api/internal.h"

#include "api/sources.h"
#include "base/error.h"
#include "base/processors.h"

#include <math.h>

enum { LEAST_CHECKERS = 4 };

static bool is_set(const reckon_options *options, OptionId id) {
    return reckon_option_at(id)->argument ? options_text(options, id) != NULL
                                          : options_switch(options, id);
}

static bool check_conflicts(const reckon_options *options, GError **error) {
    static const OptionId conflicts[][2] = {{OPTION_FRESH, OPTION_SEED},
                                            {OPTION_FRESH, OPTION_REPLAY},
                                            {OPTION_NO_STORE, OPTION_REPLAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
        if (is_set(options, conflicts[i][0]) && is_set(options, conflicts[i][1]))
            return fail(error, ERROR_USAGE, "--%s cannot go with --%s",
                        reckon_option_at(conflicts[i][0])->name,
                        reckon_option_at(conflicts[i][1])->name);
    return true;
}

static Amounts caps_in(const reckon_options *options, OptionId id, double calls,
                       const char *usual) {
    Amounts caps = caps_none();
    caps.of[CAP_CALLS] = calls;
    if (usual)
        caps_parse(usual, &caps, NULL);
    if (options_text(options, id))
        caps_parse(options_text(options, id), &caps, NULL);
    return caps;
}

bool engine_check_prices(const reckon_engine *engine, const Amounts *caps, GError **error) {
    const Runtime *runtime = &engine->runtime;
    if (isinf(runtime->budget->caps.of[CAP_USD]) && isinf(caps->of[CAP_USD]))
        return true;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
        if (!runtime->sources[role]->price.known)
            return fail(error, ERROR_USAGE,
                        "a cap in dollars needs a price for %s: give --%sprice IN,OUT in dollars a "
                        "million tokens, or list it under `prices` in the config file",
                        model_name(runtime->sources[role]->model),
                        role == AS_JUDGE ? "judge-" : "");
    return true;
}

reckon_engine *engine_open(const reckon_options *given, const char *usual_caps,
                           const reckon_engine *host, GError **error) {
    g_auto(Config) config = {0};
    if (!config_load(&config, given, error) || !check_conflicts(config.options, error))
        return NULL;
    const reckon_options *options = config.options;
    g_autoptr(reckon_engine) engine = g_new0(reckon_engine, 1);
    engine->seed_is_fresh = options_switch(options, OPTION_FRESH);
    engine->settings = (RunSettings){
        .sampling = {(guint)options_number(options, OPTION_MAX_TOKENS, 0),
                     options_number(options, OPTION_TEMPERATURE, NAN)},
        .seed = engine->seed_is_fresh ? g_random_int()
                                      : (guint64)options_number(options, OPTION_SEED, 0),
        .caps = caps_in(options, OPTION_PROBLEM_BUDGET, NAN, usual_caps)};

    Runtime *runtime = &engine->runtime;
    Amounts command_caps = caps_in(options, OPTION_BUDGET, INFINITY, NULL);
    runtime_init(runtime, &command_caps, host ? &host->runtime : NULL);

    runtime->replay = options_switch(options, OPTION_REPLAY);
    runtime->workers = workers_new(MAX(processor_count(), LEAST_CHECKERS));
    engine->own_model = given ? given->own_model : (OwnModel){0};
    g_autofree char *path = config_store_path(&config);
    bool opens_store = !host && !options_switch(options, OPTION_NO_STORE);
    // A store is made only for options that are sound; a replay makes none.
    if (opens_store && runtime->replay && !(runtime->store = store_open(path, false, error)))
        return NULL;
    if (!sources_open(runtime->sources, &config, given, own_model_supplier(&engine->own_model),
                      runtime->replay ? runtime->store : NULL, error) ||
        !engine_check_prices(engine, &engine->settings.caps, error))
        return NULL;
    if (opens_store && !runtime->replay && !(runtime->store = store_open(path, true, error)))
        return NULL;
    return g_steal_pointer(&engine);
}

reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                               reckon_error **error) {
    GError *fault = NULL;
    *engine = engine_open(options, NULL, NULL, &fault);
    return report_error(fault, error);
}

bool engine_resolve(const reckon_engine *engine, Spec *spec, const char *text, const Task *task,
                    GError **error) {
    PricedModel *const *sources = engine->runtime.sources;
    InProcess in_process = {model_is_in_process(sources[AS_GENERATOR]->model),
                            model_is_in_process(sources[AS_JUDGE]->model)};
    return spec_resolve(spec, text, task, in_process, error);
}

void reckon_engine_free(reckon_engine *engine) {
    if (engine)
        runtime_clear(&engine->runtime);
    g_free(engine);
}
