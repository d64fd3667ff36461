#include "model/model.h"

#include "base/error.h"
#include "base/monitor.h"
#include "model/http/http.h"
#include "model/hub.h"
#include "model/module.h"

enum { HTTP_CONCURRENCY = 16, LOCAL_CONCURRENCY = 64 };

struct Model {
    char *name;
    BackendOptions options;
    Endpoint *endpoint; // NULL in-process
    HubName *hub_name;  // set for hf/OWNER/REPO

    Monitor monitor; // guards the rest
    Backend *backend;
};

static bool is_model_file(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_suffix(lower, ".gguf") || g_file_test(name, G_FILE_TEST_IS_REGULAR);
}

Model *model_new(const ModelAddress *address, const BackendOptions *options, GError **error) {
    g_autoptr(Model) model = g_new0(Model, 1);
    monitor_init(&model->monitor);
    model->name = g_strdup(address->name);
    model->options = *options;
    if (!address->base_url && g_str_has_prefix(address->name, HUB_PREFIX)) {
        if (!(model->hub_name = hub_name_parse(address->name, error)))
            return NULL;
    } else if (address->base_url || !is_model_file(address->name)) {
        if (!(model->endpoint =
                  endpoint_new(address->name, address->base_url, address->key_env, error)))
            return NULL;
    }
    if (!options->concurrency)
        model->options.concurrency = model->endpoint ? HTTP_CONCURRENCY : LOCAL_CONCURRENCY;
    return g_steal_pointer(&model);
}

void model_free(Model *model) {
    if (!model)
        return;
    if (model->backend)
        model->backend->close(model->backend);
    endpoint_free(model->endpoint);
    hub_name_free(model->hub_name);
    monitor_clear(&model->monitor);
    g_free(model->name);
    g_free(model);
}

const char *model_name(const Model *model) {
    return model->name;
}

bool model_is_in_process(const Model *model) {
    return !model->endpoint;
}

static Backend *open_in_process(const Model *model, const Observer *observer, GError **error) {
    if (!model->hub_name && !g_file_test(model->name, G_FILE_TEST_IS_REGULAR)) {
        fail(error, ERROR_MODEL, "the model file %s does not exist", model->name);
        return NULL;
    }
    OpenLocalBackend *open_local = module_load(error); // before a download that would be of no use
    if (!open_local)
        return NULL;
    g_autofree char *path =
        model->hub_name ? hub_fetch(model->hub_name, observer, error) : g_strdup(model->name);
    return path ? open_local(path, &model->options, observer, error) : NULL;
}

Backend *model_open(Model *model, const Observer *observer, GError **error) {
    HOLDING(&model->monitor);
    if (!model->backend)
        model->backend = model->endpoint ? http_open(model->endpoint, &model->options, error)
                                         : open_in_process(model, observer, error);
    return model->backend;
}
