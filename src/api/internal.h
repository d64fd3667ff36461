// What the public handles hold.
#pragma once

#include "reckon.h"
#include "strategy/search.h"

struct reckon_engine {
    Shared shared;
    Sampling sampling;
    bool seed_is_fresh;
};

struct reckon_task {
    Task *task;
};

// The code for `fault`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *fault, reckon_error **error);
