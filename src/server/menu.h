// The tasks and models that were given at start-up. A client can name nothing else.
#pragma once

#include "api/internal.h"

typedef struct {
    GPtrArray *tasks;   // Task; a later one hides an earlier of its name
    GPtrArray *engines; // reckon_engine, one for each model; the default first
    json_t *model_names;
} Menu;

// `models` and `task_files` may be NULL. It changes the model in `options`.
bool menu_open(Menu *menu, reckon_options *options, const GPtrArray *models,
               const GPtrArray *task_files, GError **error);
void menu_clear(Menu *menu);

// A run for [TASK/]STRATEGY[@MODEL], or TASK[@MODEL]. When it fails, `*is_unknown` tells a name
// that is not on the menu from a wrong parameter.
reckon_run *menu_new_run(const Menu *menu, const char *name, bool *is_unknown, GError **error);

// The names that /v1/models lists.
json_t *menu_names(const Menu *menu);

Store *menu_store(const Menu *menu);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Menu, menu_clear)
