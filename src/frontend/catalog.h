// The tasks and models that were given at start-up. A client can name nothing else.
#pragma once

#include "frontend/library.h"

typedef struct {
    GPtrArray *tasks;   // reckon_task; a later one hides an earlier of its name
    guint built_in;     // of those, the first
    GPtrArray *engines; // reckon_engine, one for each model; the default first
    json_t *model_names;
} Catalog;

// For a request whose client sees nothing until the end. OpenAI's SDK sends one again after 600.
enum { DEFAULT_REQUEST_SECONDS = 570 };

// `models` and `task_files` may be NULL. It changes the model in `options`.
bool catalog_open(Catalog *catalog, reckon_options *options, const GPtrArray *models,
                  const GPtrArray *task_files, GError **error);
void catalog_clear(Catalog *catalog);

// What a client has named.
typedef struct {
    const reckon_task *task;
    reckon_engine *engine;
    char *strategy; // NULL leaves the choice to the library
} ResolvedModel;

// By [TASK/]STRATEGY[@MODEL], TASK[@MODEL], or a model's own name for a plain chat with it.
bool catalog_find(const Catalog *catalog, const char *name, const char *default_task,
                  ResolvedModel *resolved, GError **error);
// NULL when there is none.
const reckon_task *catalog_task(const Catalog *catalog, const char *name);

reckon_run *resolved_model_new_run(const ResolvedModel *resolved, GError **error);
void resolved_model_clear(ResolvedModel *resolved);

// The names that /v1/models lists.
json_t *catalog_names(const Catalog *catalog);

const reckon_engine_info *catalog_default_engine(const Catalog *catalog);

// Frees the library's error, which may be NULL, and sets `error` to the same. True for NULL.
bool take_failure(reckon_error *failure, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catalog, catalog_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResolvedModel, resolved_model_clear)
