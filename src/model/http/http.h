// The HTTP back end.
#pragma once

#include "model/backend.h"
#include "model/http/service.h"

// Borrows the endpoint. Sends nothing until it is given a call.
Backend *http_open(const Endpoint *endpoint, const BackendOptions *options);
