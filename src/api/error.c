#include "api/internal.h"

#include "base/error.h"

struct reckon_error {
    char *message;
};

const char *reckon_version(void) {
    return RECKON_VERSION;
}

reckon_code report_error(GError *fault, reckon_error **error) {
    if (!fault)
        return RECKON_OK;
    reckon_code code = error_is(fault, ERROR_USAGE) ? RECKON_BAD_INPUT : RECKON_FAILED;
    if (error) {
        *error = g_new(reckon_error, 1);
        (*error)->message = g_utf8_make_valid(fault->message, -1);
    }
    g_error_free(fault);
    return code;
}

const char *reckon_error_message(const reckon_error *error) {
    return error ? error->message : NULL;
}

void reckon_error_free(reckon_error *error) {
    if (error)
        g_free(error->message);
    g_free(error);
}
