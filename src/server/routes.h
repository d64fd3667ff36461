#pragma once

#include "server/http_request.h"

// Answers a request that has been read whole and may be served.
Answered route(const HttpRequest *request);
