#include "api/api.h"

#include "base/error.h"

static reckon_cause cause_of(const GError *failure) {
    switch (failure->code) {
    case ERROR_USAGE:
    case ERROR_BAD_REQUEST:
        return RECKON_CAUSE_INPUT;
    case ERROR_MODEL:
    case ERROR_CALL:
        return RECKON_CAUSE_MODEL;
    case ERROR_OVERFLOW:
        return RECKON_CAUSE_CONTEXT;
    case ERROR_CHECK:
        return RECKON_CAUSE_CHECK;
    case ERROR_STORE:
        return RECKON_CAUSE_STORE;
    default:
        return RECKON_CAUSE_OTHER;
    }
}

reckon_code report_error(GError *failure, reckon_error **error) {
    if (!failure)
        return RECKON_OK;
    reckon_code code = error_is(failure, ERROR_USAGE) ? RECKON_BAD_INPUT : RECKON_FAILED;
    if (error) {
        *error = g_new(reckon_error, 1);
        (*error)->cause = cause_of(failure);
        (*error)->retry_advice = error_retry_advice(failure);
        (*error)->subject = g_strdup(error_subject(failure));
        (*error)->message = g_utf8_make_valid(failure->message, -1);
    }
    g_error_free(failure);
    return code;
}

const char *reckon_error_message(const reckon_error *error) {
    return error ? error->message : NULL;
}

reckon_cause reckon_error_cause(const reckon_error *error) {
    return error->cause;
}

void reckon_error_free(reckon_error *error) {
    if (!error)
        return;
    g_free(error->message);
    g_free(error->subject);
    g_free(error);
}
