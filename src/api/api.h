// What the public functions share.
#pragma once

#include "base/error.h"
#include "solve/handles.h"

struct reckon_error {
    char *message;
    char *subject; // see error_set_subject; may be NULL
    reckon_cause cause;
    RetryAdvice retry_advice;
};

// The code for `failure`, which it takes and hands to the caller. RECKON_OK for NULL.
reckon_code report_error(GError *failure, reckon_error **error);
