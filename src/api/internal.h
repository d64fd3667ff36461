// What the public handles hold.
#pragma once

#include "reckon.h"
#include "strategy/search.h"

typedef enum {
    OPTION_MODEL,
    OPTION_BASE_URL,
    OPTION_KEY_ENV,
    OPTION_CONCURRENCY,
    OPTION_MAX_TOKENS,
    OPTION_TEMPERATURE,
    OPTION_SEED,
    OPTION_FRESH,
    OPTION_TIMEOUT,
    OPTION_RETRIES,
    OPTION_STREAM,
    OPTION_THREADS,
    OPTION_CONTEXT,
    OPTION_GPU_LAYERS,
    OPTION_NO_PREFIX_CACHE,
    OPTION_COUNT,
} OptionId;

struct reckon_options {
    char *values[OPTION_COUNT]; // checked; NULL when not given
};

const char *options_text(const reckon_options *options, OptionId id);
double options_number(const reckon_options *options, OptionId id, double standard);
bool options_switch(const reckon_options *options, OptionId id);

struct reckon_engine {
    Model *model;
    Workers *workers;
    Sampling sampling;
    guint64 seed;
    bool seed_is_fresh;
};

struct reckon_task {
    Task *task;
};

// The code for `fault`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *fault, reckon_error **error);
