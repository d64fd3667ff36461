// The tasks and models that were given at start-up. A client can name nothing else.
#pragma once

#include "base/json.h"
#include "server/public.h"

typedef struct {
    GPtrArray *tasks;   // reckon_task; a later one hides an earlier of its name
    GPtrArray *engines; // reckon_engine, one for each model; the default first
    json_t *model_names;
} Catalog;

// `models` and `task_files` may be NULL. It changes the model in `options`.
bool catalog_open(Catalog *catalog, reckon_options *options, const GPtrArray *models,
                  const GPtrArray *task_files, GError **error);
void catalog_clear(Catalog *catalog);

// A run for [TASK/]STRATEGY[@MODEL], or TASK[@MODEL]. When it fails, `*is_unknown` tells a name
// that is not in the catalog from a wrong parameter.
reckon_run *catalog_new_run(const Catalog *catalog, const char *name, bool *is_unknown,
                            GError **error);

// The names that /v1/models lists.
json_t *catalog_names(const Catalog *catalog);

const reckon_engine_info *catalog_default_engine(const Catalog *catalog);

// Frees the library's error, which may be NULL, and sets `error` to the same. True for NULL.
bool take_failure(reckon_error *failure, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catalog, catalog_clear)
