// The user's config file: defaults for options, named models and prices.
#pragma once

#include "calls/scheduler.h"
#include "config/callbacks.h"
#include "config/options.h"
#include "task/yaml_tree.h"

typedef struct {
    YamlTree *tree;          // NULL without a file
    reckon_options *options; // the program's defaults, the file's, the environment, the caller's
} Config;

// Checks the whole file, whichever parts are used.
bool config_load(Config *config, const reckon_options *given, GError **error);
void config_clear(Config *config);

// Fails for options that contradict each other.
bool config_check_conflicts(const Config *config, GError **error);

// Opens the model of each role. `given` are the caller's own options, which come before those of a
// named model.
bool config_open_models(const Config *config, const reckon_options *given,
                        CallbackModel callback_model, PricedModel *models[MODEL_ROLE_COUNT],
                        GError **error);

// The name of the model that writes: the one that is given, or else the default.
const char *config_model_name(const Config *config);

// The options of the model with that name, or NULL when there is none.
reckon_options *config_named_model(const Config *config, const char *name);

// The price listed for that model, or NULL.
char *config_price(const Config *config, const char *model);

// The store's path, which the caller frees.
char *config_store_path(const Config *config);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Config, config_clear)
