// The models that are at hand. It is part of libreckon.
#define INSIDE_LIBRARY
#include "frontend/machine.h"

#include "base/error.h"
#include "config/config.h"
#include "model/http/local_servers.h"
#include "model/hub/cache.h"

#include <math.h>
#include <string.h>

static void known_model_clear(KnownModel *model) {
    g_free(model->name);
    g_free(model->location);
}

static void add_model(void *models, const ListedModel *listed) {
    g_array_append_val(
        (GArray *)models,
        ((KnownModel){g_utf8_make_valid(listed->name, -1), listed->bytes, listed->source,
                      listed->location ? g_utf8_make_valid(listed->location, -1) : NULL}));
}

GArray *machine_list_models(const reckon_options *options, GError **error) {
    g_auto(Config) config = {0};
    if (!config_load(&config, options, error))
        return NULL;
    GArray *models = g_array_new(FALSE, FALSE, sizeof(KnownModel));
    g_array_set_clear_func(models, (GDestroyNotify)known_model_clear);
    hub_cache_list(add_model, models);
    const Yaml *named = config.tree ? yaml_get(config.tree->root, "models") : NULL;
    for (guint i = 0; named && named->keys && i < named->keys->len; i++)
        add_model(models, &(ListedModel){yaml_key(named, i)->text, 0, "config"});
    local_servers_list(add_model, models);
    for (guint i = 0; i < models->len; i++) {
        KnownModel *model = &g_array_index(models, KnownModel, i);
        model->is_default = g_str_equal(model->name, config_model_name(&config));
    }
    return models;
}

typedef struct {
    reckon_watcher *watcher;
    void *payload;
    gint64 started;
} PullWatcher;

static void tell(const PullWatcher *pull, reckon_event event) {
    event.seconds = (double)(g_get_monotonic_time() - pull->started) / G_USEC_PER_SEC;
    event.best_score = NAN;
    pull->watcher(&event, pull->payload);
}

static bool on_advance(void *pull, const char *what, gint64 done, gint64 total) {
    tell(pull, (reckon_event){RECKON_EVENT_SETUP, what, done, total});
    return true;
}

static void on_notice(void *pull, const char *text) {
    tell(pull, (reckon_event){RECKON_EVENT_NOTICE, text});
}

// `action` is Ollama's word for what was asked.
static HubName *parse_name(const char *name, const char *action, GError **error) {
    static const char ollama[] = "ollama/";
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    if (g_str_has_prefix(valid, HUB_PREFIX))
        return hub_name_parse(valid, error);
    if (g_str_has_prefix(valid, ollama))
        fail(error, ERROR_USAGE, "Ollama keeps its own models; run `ollama %s %s`", action,
             valid + strlen(ollama));
    else
        fail(error, ERROR_USAGE,
             "'%s' is no model of Hugging Face; name one as hf/OWNER/REPO[:QUANT]", valid);
    return NULL;
}

char *machine_pull_model(const char *name, const reckon_options *options, reckon_watcher *watcher,
                         void *payload, GError **error) {
    g_auto(Config) config = {0};
    if (!config_load(&config, options, error))
        return NULL;
    name = name ? name : config_model_name(&config);
    g_autoptr(reckon_options) named = config_named_model(&config, name);
    g_autoptr(HubName) hub_name =
        parse_name(named ? options_text(named, OPTION_MODEL) : name, "pull", error);
    char *path = hub_name ? hub_find_cached(hub_name) : NULL;
    PullWatcher pull = {watcher, payload, g_get_monotonic_time()};
    return path || !hub_name
               ? path
               : hub_fetch(hub_name, &(Observer){on_advance, on_notice, &pull}, error);
}

bool machine_remove_model(const char *name, gint64 *bytes, GError **error) {
    g_autoptr(HubName) hub_name = parse_name(name, "rm", error);
    return hub_name && hub_cache_remove(hub_name, bytes, error);
}
