// What is worked out on the solving thread, and journalled: by a program's rules, by a person, or
// by measuring how much text the generator has room for.
#include "calls/future.h"
#include "model/reasoning.h"

#include <math.h>

static void find_value(Future *future, Computation *compute, const void *payload) {
    CallScheduler *calls = future->calls;
    if (calls->runtime->replay)
        future->value = journal_load_value(&calls->journal, future->key, NULL);
    if ((future->is_read = future->value != NULL))
        return;
    future->value = compute(payload, &future->call.error);
    if (future->value && !calls->runtime->replay && !calls->setup.is_dry)
        future_save_value(future);
}

json_t *scheduler_compute(CallScheduler *calls, const json_t *question, Computation *compute,
                          const void *payload, GError **error) {
    g_autofree char *text = json_to_text(question, 0);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    Future *future = g_hash_table_lookup(calls->asked, key);
    if (!future) {
        future = future_new(calls, NULL);
        future->key = g_steal_pointer(&key);
        g_hash_table_insert(calls->asked, future->key, future);
        find_value(future, compute, payload);
    }
    if (future->call.error)
        g_propagate_error(error, g_error_copy(future->call.error));
    return future->value;
}

bool scheduler_is_replaying(const CallScheduler *calls) {
    return calls->runtime->replay;
}

const char *scheduler_store_path(const CallScheduler *calls) {
    const Store *store = calls->runtime->store;
    bool keeps = store && !store_is_read_only(store) && !calls->runtime->replay &&
                 !calls->setup.is_dry && !calls->setup.stores_nothing;
    return keeps ? store_path(store) : NULL;
}

static char *score_key(const CallScheduler *calls, const char *question) {
    g_autofree char *text =
        g_strdup_printf("person %" G_GUINT64_FORMAT " %s", calls->setup.seed, question);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

double scheduler_recall_score(CallScheduler *calls, const char *question) {
    g_autofree char *key = score_key(calls, question);
    g_autoptr(json_t) value = journal_load_value(&calls->journal, key, NULL);
    const json_t *score = json_object_get(value, "score");
    return json_is_number(score) ? json_number_value(score) : NAN;
}

void scheduler_remember_score(CallScheduler *calls, const char *question, double score) {
    g_autofree char *key = score_key(calls, question);
    g_autoptr(json_t) value = json_pack("{so}", "score", json_number_or_null(score));
    GError *failure = NULL;
    if (!journal_save_value(&calls->journal, key, value, &failure))
        scheduler_stop(calls, failure);
}

typedef struct {
    CallScheduler *calls;
    Measurement *measure;
    const void *payload;
} Measuring;

static json_t *measure_capacity(const void *payload, GError **error) {
    const Measuring *measuring = payload;
    CallScheduler *calls = measuring->calls;
    Model *model = scheduler_generator(calls)->model;
    bool is_in_process = model_capabilities(model).count_tokens;
    // A dry run loads no model, so it takes one that is in-process to run on the processor.
    Capacity assumed = {model_known_context(model), .reads_slowly = is_in_process};
    if (!is_in_process || calls->setup.is_dry)
        return measuring->measure(&assumed, measuring->payload);
    const Backend *backend = model_open(model, &calls->observer, error);
    return backend ? measuring->measure(&backend->capacity, measuring->payload) : NULL;
}

json_t *scheduler_measure(CallScheduler *calls, const json_t *question, Measurement *measure,
                          const void *payload, GError **error) {
    const Runtime *runtime = calls->runtime;
    PricedModel *priced = scheduler_generator(calls);
    const char *identity = calls->setup.is_dry
                               ? ""
                               : priced_model_identity(priced, runtime->store, runtime->replay,
                                                       &calls->observer, error);
    if (!identity)
        return NULL;
    g_autoptr(json_t) whole = json_pack("[soiO]", "measure", json_text_or_null(identity),
                                        model_known_context(priced->model), question);
    return scheduler_compute(calls, whole, measure_capacity, &(Measuring){calls, measure, payload},
                             error);
}

guint scheduler_thinking_room(const CallScheduler *calls, const Request *request) {
    Request asked = *request;
    asked.settings = model_options(scheduler_generator(calls)->model)->settings;
    return reasoning_allowance(&asked, false);
}
