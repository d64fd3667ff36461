// What `reckon serve` and `reckon mcp` have in common.
#pragma once

#include "cli/arguments.h"
#include "server/catalog.h"

// A command's own flags follow these.
enum { FLAG_MODEL, FLAG_TASK, FLAG_PARALLEL, FLAG_QUEUE, SERVING_FLAG_COUNT };

#define SERVING_FLAGS(model_help)                                                                \
    [FLAG_MODEL] = {{"model", 'm', "MODEL", model_help}, .repeats = true},                       \
    [FLAG_TASK] = {{"task", 0, "FILE", "a task file to offer, by its name; repeat it for more"}, \
                   .repeats = true},                                                             \
    [FLAG_PARALLEL] = {{"parallel", 0, "N", "searches at once (64, or that of -j)"}},            \
    [FLAG_QUEUE] = {{"queue", 0, "N", "requests that may wait; further ones are refused (512)"}}

bool serving_open(const Arguments *arguments, Catalog *catalog, guint *parallel, guint *queue,
                  GError **error);
void serving_log(const char *text);
