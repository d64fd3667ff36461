// hf/OWNER/REPO[:QUANT]: a GGUF file on Hugging Face, kept in the user's cache.
#pragma once

#include "model/backend.h"

#define HUB_PREFIX "hf/"

typedef struct {
    char *repository; // OWNER/REPO
    char *quant;      // NULL when not given
} HubName;

HubName *hub_name_parse(const char *text, GError **error);
void hub_name_free(HubName *name);

// The repository's folder in Reckon's cache, which may not exist.
char *hub_own_folder(const char *repository);
// The cache that the hub's own tools share; and there the repository's main branch, or NULL.
char *hub_shared_cache(void);
char *hub_shared_snapshot(const char *repository);

// Each returns the path of the model's first file, or NULL.
char *hub_find_cached(const HubName *name); // by Reckon or by the hub's own tools
char *hub_fetch(const HubName *name, const Observer *observer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HubName, hub_name_free)
