#include "api/api.h"
#include "model/model.h"

#include <math.h>

const char *reckon_version(void) {
    return RECKON_VERSION;
}

const char *reckon_back_ends(void) {
    g_autofree char *module = module_describe();
    g_autofree char *text =
        g_strdup_printf("back ends: http (openai, anthropic)%s\n%s",
                        module ? ", in-process (libllama)" : "", module ? module : "");
    return g_intern_string(text);
}

reckon_code reckon_engine_open_beside(reckon_engine **engine, const reckon_engine *host,
                                      const reckon_options *options, reckon_error **error) {
    GError *failure = NULL;
    *engine = engine_open(options, host, &failure);
    return report_error(failure, error);
}

reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                               reckon_error **error) {
    return reckon_engine_open_beside(engine, NULL, options, error);
}

const reckon_engine_info *reckon_engine_describe(const reckon_engine *engine) {
    return &engine->info;
}

typedef struct {
    reckon_observer_table table;
    gint64 started;
} LoadWatcher;

static void tell(const LoadWatcher *loading, reckon_event event) {
    event.usage = &(reckon_usage){.cost_usd = NAN, .new_cost_usd = NAN};
    event.best_score = NAN;
    event.seconds = (double)(g_get_monotonic_time() - loading->started) / G_USEC_PER_SEC;
    if (loading->table.watch)
        loading->table.watch(&event, loading->table.payload);
}

static bool on_advance(void *loading, const char *what, gint64 done, gint64 total) {
    tell(loading, (reckon_event){RECKON_EVENT_SETUP, what, done, total});
    return true;
}

static void on_notice(void *loading, const char *text) {
    tell(loading, (reckon_event){RECKON_EVENT_NOTICE, text});
}

reckon_code reckon_engine_load(reckon_engine *engine, const reckon_observer_table *observer,
                               reckon_error **error) {
    GError *failure = NULL;
    if (observer && !table_check_version(observer->version, &failure))
        return report_error(failure, error);
    LoadWatcher loading = {observer ? *observer : (reckon_observer_table){0},
                           g_get_monotonic_time()};
    engine_load(engine, &(Observer){on_advance, on_notice, &loading}, &failure);
    if (loading.table.destroy)
        loading.table.destroy(loading.table.payload);
    return report_error(failure, error);
}

void reckon_engine_free(reckon_engine *engine) {
    engine_free(engine);
}
