#include "config/config.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "store/store.h"

#include <string.h>

// A budget, a price or replicas may be written as its flag takes it, or as a map or list.
static char *as_flag_value(const Yaml *node, const char *joint) {
    if (node->kind == YAML_TEXT)
        return g_strdup(node->text);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < node->items->len; i++) {
        const char *value = yaml_item(node, i)->text;
        g_string_append_printf(text, "%s%s%s%s", i ? joint : "",
                               node->keys ? yaml_key(node, i)->text : "", node->keys ? "=" : "",
                               value ? value : "");
    }
    return g_string_free(text, FALSE);
}

// A file named in the config file is found from that file's folder, or from ~.
static char *as_path(const Yaml *node) {
    if (g_str_has_prefix(node->text, "~/"))
        return g_build_filename(g_get_home_dir(), node->text + 2, NULL);
    g_autofree char *folder = g_path_get_dirname(node->file);
    return g_path_is_absolute(node->text) ? g_strdup(node->text)
                                          : g_build_filename(folder, node->text, NULL);
}

static char *as_option_value(const Yaml *node, OptionId id) {
    OptionType type = option_table[id].type;
    if (type != TAKES_JSON || node->kind == YAML_TEXT)
        return as_flag_value(node, type == TAKES_URLS ? "\n" : ",");
    g_autoptr(json_t) body = yaml_to_json(node);
    return json_to_text(body, 0);
}

static bool read_options(const Yaml *map, OptionScope scope, reckon_options *options,
                         GError **error) {
    if (!yaml_expect(map, YAML_MAP, "this", error))
        return false;
    for (guint i = 0; i < map->keys->len; i++) {
        const Yaml *key = yaml_key(map, i);
        const Yaml *node = yaml_item(map, i);
        if (text_index(key->text, (const char *const[]){"key", "api-key", "api_key", NULL}) >= 0)
            return yaml_fail(key, error,
                             "keys are not kept in files; name a variable with key-env");
        int id = option_find(SCOPE_ENGINE, key->text, error);
        if (id < 0)
            return yaml_locate(key, error);
        if (!(option_table[id].scopes & scope))
            return yaml_fail(key, error, "%s belongs under %s", key->text,
                             scope == SCOPE_CONFIG_DEFAULTS ? "a model in `models`" : "`defaults`");
        bool is_file =
            node->text && (option_table[id].type == TAKES_PATH ||
                           (g_str_has_suffix(node->text, ".gguf") && !yaml_get(map, "base-url")));
        g_autofree char *value = is_file ? as_path(node) : as_option_value(node, id);
        if (!options_set(options, id, value, error))
            return yaml_locate(key, error);
    }
    return true;
}

static bool check_models(const Yaml *models, GError **error) {
    if (models && !yaml_expect(models, YAML_MAP, "models", error))
        return false;
    for (guint i = 0; models && i < models->keys->len; i++) {
        g_autoptr(reckon_options) options = options_new();
        if (!read_options(yaml_item(models, i), SCOPE_CONFIG_MODEL, options, error))
            return false;
    }
    return true;
}

static bool check_prices(const Yaml *prices, GError **error) {
    if (prices && !yaml_expect(prices, YAML_MAP, "prices", error))
        return false;
    for (guint i = 0; prices && i < prices->keys->len; i++) {
        g_autoptr(reckon_options) options = options_new();
        g_autofree char *price = as_flag_value(yaml_item(prices, i), ",");
        if (!options_set(options, OPTION_PRICE, price, error))
            return yaml_locate(yaml_key(prices, i), error);
    }
    return true;
}

static bool read_file(Config *config, const char *path, GError **error) {
    static const char *const keys[] = {"defaults", "models", "prices", NULL};
    g_autoptr(GString) text = file_read(path, LIMIT_TASK_FILE_BYTES, error);
    if (!text || !(config->tree = yaml_tree_parse(path, text->str, text->len, error)))
        return false;
    const Yaml *root = config->tree->root;
    const Yaml *defaults = yaml_get(root, "defaults");
    return !root ||
           (yaml_check_keys(root, "key", keys, error) &&
            check_models(yaml_get(root, "models"), error) &&
            check_prices(yaml_get(root, "prices"), error) &&
            (!defaults || read_options(defaults, SCOPE_CONFIG_DEFAULTS, config->options, error)));
}

static void set_all(reckon_options *options, const reckon_options *source) {
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].scopes & SCOPE_ENGINE && options_text(source, id))
            options_set(options, id, options_text(source, id), NULL);
}

// An option that the caller gives also sets aside the default that it contradicts.
static void lay_over(reckon_options *options, const reckon_options *given) {
    static const OptionId rivals[][2] = {
        {OPTION_SEED, OPTION_FRESH},      {OPTION_FRESH, OPTION_SEED},
        {OPTION_STORE, OPTION_NO_STORE},  {OPTION_NO_STORE, OPTION_STORE},
        {OPTION_REPLAY, OPTION_NO_STORE}, {OPTION_REPLAY, OPTION_FRESH},
        {OPTION_BASE_URL, OPTION_MODEL}};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (options_text(given, rivals[i][0]))
            options_unset(options, rivals[i][1]);
    g_autofree char *model = text_from_environment("RECKON_MODEL");
    if (model)
        options_set(options, OPTION_MODEL, model, NULL);
    set_all(options, given);
}

bool config_load(Config *config, const reckon_options *given, GError **error) {
    *config = (Config){.options = options_new()};
    set_all(config->options, given ? given->fallback : NULL);
    g_autofree char *default_path =
        g_build_filename(g_get_user_config_dir(), "reckon", "config.yaml", NULL);
    const char *path = options_text(given, OPTION_CONFIG);
    if (!path && g_file_test(default_path, G_FILE_TEST_EXISTS))
        path = default_path;
    if (path && strcmp(path, "none") != 0 && !read_file(config, path, error))
        return false;
    lay_over(config->options, given);
    return true;
}

static bool is_set(const reckon_options *options, OptionId id) {
    return option_table[id].type == TAKES_SWITCH ? options_switch(options, id)
                                                 : options_text(options, id) != NULL;
}

bool config_check_conflicts(const Config *config, GError **error) {
    static const OptionId conflicts[][2] = {{OPTION_FRESH, OPTION_SEED},
                                            {OPTION_FRESH, OPTION_REPLAY},
                                            {OPTION_NO_STORE, OPTION_REPLAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
        if (is_set(config->options, conflicts[i][0]) && is_set(config->options, conflicts[i][1]))
            return fail(error, ERROR_USAGE, "--%s cannot go with --%s; leave one out",
                        option_table[conflicts[i][0]].info.name,
                        option_table[conflicts[i][1]].info.name);
    return true;
}

void config_clear(Config *config) {
    yaml_tree_free(config->tree);
    options_free(config->options);
}

static const Yaml *entry_in(const Config *config, const char *section, const char *name) {
    return config->tree ? yaml_get(yaml_get(config->tree->root, section), name) : NULL;
}

reckon_options *config_named_model(const Config *config, const char *name) {
    const Yaml *entry = entry_in(config, "models", name);
    if (!entry)
        return NULL;
    reckon_options *options = options_new();
    options_set(options, OPTION_MODEL, name, NULL);
    read_options(entry, SCOPE_CONFIG_MODEL, options, NULL);
    return options;
}

char *config_price(const Config *config, const char *model) {
    const Yaml *entry = entry_in(config, "prices", model);
    return entry ? as_flag_value(entry, ",") : NULL;
}

char *config_store_path(const Config *config) {
    const char *path = options_text(config->options, OPTION_STORE);
    return path ? g_strdup(path) : store_default_path();
}
