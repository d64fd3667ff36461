#pragma once

#include "server/visit.h"

// Answers a request that has been read whole and may be served.
Answered route(const Visit *visit, const char *method);
