// What a client may spend on one request.
#pragma once

#include "server/public.h"
#include "server/rejection.h"

// Lowers the run's caps to those of an object such as {"calls": 20}, which may be NULL.
bool budget_read(reckon_run *run, json_t *budget, Rejection *rejection);

// Lowers one cap. An infinite one changes nothing.
bool budget_lower(reckon_run *run, const char *cap, double most);
