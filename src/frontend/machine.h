// What this machine has: its models, and the parts of the set-up. Like library.h, it is the front
// ends' private view of libreckon.
#pragma once

#include "frontend/library.h"

typedef struct {
    char *name;         // as -m takes it
    gint64 bytes;       // 0 where its server does not say
    const char *source; // "cache", "Hugging Face cache", "config", or a provider's name
    char *location;     // its first file, or its server; may be NULL
    bool is_default;
} KnownModel;

// Each KnownModel in a cache, in the config file or on a local server that answers.
GArray *machine_list_models(const reckon_options *options, GError **error);

// Downloads hf/OWNER/REPO[:QUANT], or for NULL the default model, unless it is here. Returns its
// first file's path.
char *machine_pull_model(const char *name, const reckon_options *options, reckon_watcher *watcher,
                         void *payload, GError **error);

// Deletes it from Reckon's own cache, and counts its bytes.
bool machine_remove_model(const char *name, gint64 *bytes, GError **error);

typedef enum {
    HEALTH_OK,
    HEALTH_WARNING, // some jobs will not work
    HEALTH_PROBLEM, // most will not
} Health;

typedef struct {
    const char *name;
    Health health;
    char *detail;
    char *remedy; // NULL where all is well
} SetupFinding;

// A SetupFinding for each part of the set-up but the model.
GArray *machine_check(const reckon_options *options);

// Whether the engine's model can be tried with no download. It adds what it finds amiss.
bool machine_check_model(GArray *findings, const reckon_engine *engine);

// `remedy` may be NULL.
void add_finding(GArray *findings, const char *name, Health health, const char *detail,
                 const char *remedy);
// Of a program or library that only `purpose` needs. `package` is Debian's.
void add_tool_finding(GArray *findings, const char *name, bool is_there, const char *purpose,
                      const char *package);
