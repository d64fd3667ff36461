// A model by name. Its back end starts, and any download happens, on the first call.
#pragma once

#include "model/backend.h"

#define DEFAULT_MODEL "hf/Qwen/Qwen2.5-1.5B-Instruct-GGUF:Q4_K_M"

typedef struct Model Model;

typedef struct {
    const char *name;
    const char *base_url; // optional; the name is then sent as it is
    const char *key_env;  // optional; the environment variable that holds the key
} ModelAddress;

Model *model_new(const ModelAddress *address, const BackendOptions *options, GError **error);
void model_free(Model *model);

const char *model_name(const Model *model);
bool model_is_in_process(const Model *model);

// The running back end. Thread-safe.
Backend *model_open(Model *model, const Observer *observer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)
