// Questions about how much text the generator has room for.
#include "calls/future.h"
#include "model/reasoning.h"

typedef struct {
    CallScheduler *calls;
    Measurement *measure;
    const void *payload;
} Measuring;

static json_t *compute(const void *payload, GError **error) {
    const Measuring *measuring = payload;
    CallScheduler *calls = measuring->calls;
    Model *model = scheduler_generator(calls)->model;
    if (!model_is_in_process(model) || calls->setup.is_dry)
        return measuring->measure(&(Capacity){model_known_context(model)}, measuring->payload);
    const Backend *backend = model_open(model, &calls->observer, error);
    return backend ? measuring->measure(&backend->capacity, measuring->payload) : NULL;
}

json_t *scheduler_measure(CallScheduler *calls, const json_t *question, Measurement *measure,
                          const void *payload, GError **error) {
    const Runtime *runtime = calls->runtime;
    PricedModel *source = scheduler_generator(calls);
    const char *identity = calls->setup.is_dry
                               ? ""
                               : priced_model_identity(source, runtime->store, runtime->replay,
                                                       &calls->observer, error);
    if (!identity)
        return NULL;
    g_autoptr(json_t) whole = json_pack("[soiO]", "measure", json_text_or_null(identity),
                                        model_known_context(source->model), question);
    return scheduler_compute(calls, whole, compute, &(Measuring){calls, measure, payload}, error);
}

guint scheduler_thinking_room(const CallScheduler *calls, const Request *request) {
    Request asked = *request;
    asked.settings = model_options(scheduler_generator(calls)->model)->settings;
    return reasoning_allowance(&asked, false);
}
