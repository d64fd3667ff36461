// What the public handles hold.
#pragma once

#include "api/options.h"
#include "strategy/search.h"

struct reckon_engine {
    Shared shared;
    Sampling sampling;
    OwnModel own_model;
    bool seed_is_fresh;
};

struct reckon_task {
    Task *task;
    OwnChecker checker;
    OwnRules rules;
};

// The code for `fault`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *fault, reckon_error **error);
