// The HTTP back end.
#pragma once

#include "model/backend.h"
#include "model/http/service.h"

// Borrows the endpoints, one for each replica. Sends nothing until it is given a call.
Backend *http_open(const GPtrArray *endpoints, const BackendOptions *options);
