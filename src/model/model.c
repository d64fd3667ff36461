#include "model/model.h"

#include "base/error.h"

// The last accepts every address.
static const BackendType *const types[] = {&callback_backend, &in_process_backend, &http_backend};

Model *model_new(const ModelAddress *address, const BackendOptions *options, GError **error) {
    g_autoptr(Model) model = g_new0(Model, 1);
    monitor_init(&model->setup.monitor);
    model->name = g_strdup(address->name);
    model->options = *options;
    model->options.settings.extra_body = model->extra_body = g_strdup(options->settings.extra_body);
    size_t index = 0;
    while (index + 1 < G_N_ELEMENTS(types) && !types[index]->accepts(address))
        index++;
    model->type = types[index];
    if (model->type->init && !model->type->init(model, address, error))
        return NULL;
    if (!model->options.concurrency)
        model->options.concurrency = DEFAULT_CONCURRENCY;
    return g_steal_pointer(&model);
}

void model_free(Model *model) {
    if (!model)
        return;
    Backend *backend = model->backend;
    if (backend)
        backend->close(backend);
    if (model->state)
        model->type->free_state(model->state);
    monitor_clear(&model->setup.monitor);
    g_free(model->extra_body);
    g_free(model->name);
    g_free(model);
}

const char *model_name(const Model *model) {
    return model->name;
}

Capabilities model_capabilities(const Model *model) {
    return model->type->can;
}

bool model_check(const Model *model, Want want, GError **error) {
    const Capabilities *can = &model->type->can;
    if (want == WANT_HIDDEN && !can->show_hidden)
        return fail(error, ERROR_USAGE, "%s: %s", model->name, want_missing_advice(want));
    if (model->type->check)
        return model->type->check(model, want, error);
    if ((want == WANT_LINES && !can->follow_grammar) ||
        (want == WANT_WEIGHTS && !can->weigh_labels))
        return fail(error, ERROR_USAGE, "%s: %s", model->name, want_missing_advice(want));
    return true;
}

guint model_known_context(const Model *model) {
    return model->options.context ? model->options.context : model->default_context;
}

const BackendOptions *model_options(const Model *model) {
    return &model->options;
}

char *model_location(const Model *model) {
    return model->type->location ? model->type->location(model) : g_strdup(model->name);
}

void model_wake(Model *model) {
    Backend *backend = model->backend;
    if (backend && backend->wake)
        backend->wake(backend);
}

Backend *model_open(Model *model, const Observer *observer, GError **error) {
    if (model->backend)
        return model->backend;
    if (!setup_lock_take(&model->setup, observer, error))
        return NULL;
    if (!model->backend)
        model->backend = model->type->open(model, observer, error);
    setup_lock_release(&model->setup);
    return model->backend;
}

static bool try_for_a_moment(SetupLock *lock) {
    enum { LOOK_USEC = 50000 };
    HOLDING(&lock->monitor);
    if (lock->is_taken)
        monitor_wait_until(&lock->monitor, g_get_monotonic_time() + LOOK_USEC);
    bool was_free = !lock->is_taken;
    lock->is_taken = true;
    return was_free;
}

bool setup_lock_take(SetupLock *lock, const Observer *observer, GError **error) {
    while (!try_for_a_moment(lock))
        if (!observer->advance(observer->payload, "waiting for the model", 0, 0))
            return fail(error, ERROR_CANCELLED, "cancelled");
    return true;
}

void setup_lock_release(SetupLock *lock) {
    HOLDING(&lock->monitor);
    lock->is_taken = false;
    monitor_notify(&lock->monitor);
}
