// The tasks and models that were given at start-up. A client can name nothing else.
#pragma once

#include "api/internal.h"

typedef struct {
    GPtrArray *tasks;   // Task; a later one hides an earlier of its name
    GPtrArray *engines; // reckon_engine, one for each model; the default first
    json_t *model_names;
} Catalog;

// `models` and `task_files` may be NULL. It changes the model in `options`.
bool catalog_open(Catalog *catalog, reckon_options *options, const GPtrArray *models,
                  const GPtrArray *task_files, GError **error);
void catalog_clear(Catalog *catalog);

// A run for [TASK/]STRATEGY[@MODEL], or TASK[@MODEL]. When it fails, `*is_unknown` tells a name
// that is not on the menu from a wrong parameter.
reckon_run *catalog_new_run(const Catalog *catalog, const char *name, bool *is_unknown,
                            GError **error);

// The names that /v1/models lists.
json_t *catalog_names(const Catalog *catalog);

Store *catalog_store(const Catalog *catalog);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catalog, catalog_clear)
