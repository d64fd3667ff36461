// Opens an engine, and turns options into its settings and those of one run.
#include "solve/handles.h"

#include "base/error.h"
#include "config/config.h"

#include <math.h>

static Amounts caps_in(const reckon_options *options, OptionId id, double calls) {
    Amounts caps = caps_none();
    caps.of[CAP_CALLS] = calls;
    if (options_text(options, id))
        caps_parse(options_text(options, id), &caps, NULL);
    return caps;
}

bool engine_check_prices(const reckon_engine *engine, const Amounts *caps, GError **error) {
    const Runtime *runtime = &engine->runtime;
    if (isinf(runtime->budget->caps.of[CAP_USD]) && isinf(caps->of[CAP_USD]))
        return true;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
        if (!runtime->models[role]->price.known)
            return fail(error, ERROR_USAGE,
                        "a cap in dollars needs a price for %s: give --%sprice IN,OUT in dollars a "
                        "million tokens, or list it under `prices` in the config file",
                        model_name(runtime->models[role]->model),
                        (const char *[]){"", "judge-", "escalate-"}[role]);
    return true;
}

reckon_engine *engine_open(const reckon_options *given, const reckon_engine *host, GError **error) {
    g_auto(Config) config = {0};
    if (!config_load(&config, given, error) || !config_check_conflicts(&config, error))
        return NULL;
    const reckon_options *options = config.options;
    if (host && options_text(options, OPTION_STORE_AS)) {
        fail(
            error, ERROR_USAGE,
            "--store-as names one model, and several are given; set it for each in the config file");
        return NULL;
    }
    g_autoptr(reckon_engine) engine = g_new0(reckon_engine, 1);
    engine->min_agreement = options_number(options, OPTION_MIN_AGREEMENT, NAN);
    engine->seed_is_fresh = options_switch(options, OPTION_FRESH);
    engine->settings = (RunSettings){
        .sampling = {(guint)options_number(options, OPTION_MAX_TOKENS, 0),
                     options_number(options, OPTION_TEMPERATURE, NAN)},
        .seed = engine->seed_is_fresh ? g_random_int()
                                      : (guint64)options_number(options, OPTION_SEED, 0),
        .caps = caps_in(options, OPTION_PROBLEM_BUDGET, NAN)};

    Runtime *runtime = &engine->runtime;
    Amounts command_caps = caps_in(options, OPTION_BUDGET, INFINITY);
    runtime_init(runtime, &command_caps, host ? &host->runtime : NULL);

    runtime->replay = options_switch(options, OPTION_REPLAY);
    runtime->lifts_sandbox = options_switch(options, OPTION_NO_SANDBOX);
    runtime->reuses_checks = options_switch(options, OPTION_REUSE_CHECKS);
    runtime->reuses_checks_of_copies =
        runtime->reuses_checks || !options_text(options, OPTION_REUSE_CHECKS);
    runtime->check_jobs = (guint)options_number(options, OPTION_CHECK_JOBS, 0);
    engine->own_model = given ? own_model_ref(given->own_model) : NULL;
    g_autofree char *path = config_store_path(&config);
    bool opens_store = !host && !options_switch(options, OPTION_NO_STORE);
    if (!config_open_models(&config, given, own_model_callback(engine->own_model), runtime->models,
                            error) ||
        !engine_check_prices(engine, &engine->settings.caps, error))
        return NULL;
    // A store is made only for options that are sound; a replay makes none.
    if (opens_store && !(runtime->store = store_open(path, !runtime->replay, error)))
        return NULL;
    const Model *model = runtime->models[ROLE_GENERATOR]->model;
    engine->info =
        (reckon_engine_info){model_name(model), runtime->store ? store_path(runtime->store) : NULL,
                             model_options(model)->concurrency, runtime->replay};
    return g_steal_pointer(&engine);
}

double engine_min_agreement(const reckon_engine *engine) {
    return isnan(engine->min_agreement) ? DEFAULT_MIN_AGREEMENT : engine->min_agreement;
}

bool engine_resolve(const reckon_engine *engine, Spec *spec, const char *text, const Task *task,
                    GError **error) {
    PricedModel *const *models = engine->runtime.models;
    RoleCapabilities can = {model_capabilities(models[ROLE_GENERATOR]->model),
                            model_capabilities(models[ROLE_JUDGE]->model)};
    if (!spec_resolve(spec, text, task, can, error))
        return false;
    spec->context = model_known_context(models[ROLE_GENERATOR]->model);
    if (runtime_has(&engine->runtime, ROLE_ESCALATION)) {
        const Model *second = models[ROLE_ESCALATION]->model;
        can.generator = model_capabilities(second);
        if (!runtime_has(&engine->runtime, ROLE_JUDGE))
            can.judge = can.generator;
        spec->second_model = (SecondModel){
            model_name(second), can, model_known_context(second),
            task->answer.reader.choices ? engine_min_agreement(engine) : engine->min_agreement};
        spec_wrap(spec, &escalate_strategy);
    }
    return true;
}

bool engine_load(reckon_engine *engine, const Observer *observer, GError **error) {
    const Runtime *runtime = &engine->runtime;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT && !runtime->replay; role++) {
        PricedModel *priced = runtime->models[role];
        if (!model_check(priced->model, WANT_TEXT, error) ||
            !priced_model_identity(priced, runtime->store, false, observer, error) ||
            !model_open(priced->model, observer, error))
            return false;
    }
    return true;
}

void engine_free(reckon_engine *engine) {
    if (!engine)
        return;
    runtime_clear(&engine->runtime);
    own_model_unref(engine->own_model);
    g_free(engine);
}

static bool lower_caps(reckon_run *run, const char *text, GError **error) {
    Amounts wanted = {{NAN, NAN, NAN, NAN}};
    caps_parse(text, &wanted, NULL);
    for (Cap cap = 0; cap < CAP_COUNT; cap++)
        wanted.of[cap] = fmin(wanted.of[cap], run->settings.caps.of[cap]);
    if (!engine_check_prices(run->engine, &wanted, error))
        return false;
    run->settings.caps = wanted;
    return true;
}

bool solver_set_option(reckon_run *run, const char *name, const char *value, GError **error) {
    RunSettings *settings = &run->settings;
    g_autoptr(reckon_options) given = options_new();
    int id = options_set_named(given, SCOPE_RUN, name, value, error);
    if (id < 0)
        return false;
    if (run->search)
        return fail(error, ERROR_USAGE, "the run has been solved; make a new one");
    if (id == OPTION_RUN_SEED)
        settings->seed = options_count(given, id, 0);
    if (id == OPTION_TEMPERATURE)
        settings->sampling.temperature = options_number(given, id, NAN);
    if (id == OPTION_MAX_TOKENS)
        settings->sampling.max_tokens = (guint)options_count(given, id, 0);
    if (id == OPTION_REPLY_LIMIT)
        settings->sampling.most_tokens = (guint)options_count(given, id, 0);
    if (id == OPTION_RELAY)
        settings->sampling.relays = options_switch(given, id);
    if (id == OPTION_KEEP_FENCES)
        settings->sampling.keeps_fences = options_switch(given, id);
    if (id == OPTION_ONE_OF_MANY)
        settings->is_batch_run = options_switch(given, id);
    if (id == OPTION_NO_STORE)
        settings->stores_nothing = options_switch(given, id);
    return id != OPTION_PROBLEM_BUDGET || lower_caps(run, value, error);
}
