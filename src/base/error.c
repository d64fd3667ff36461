#include "base/error.h"

#include "base/text.h"

#ifdef __SANITIZE_THREAD__
// GLib makes its lock for errors on first use, with atomics that ThreadSanitizer cannot see.
__attribute__((constructor)) static void make_first_error(void) {
    g_error_free(g_error_new_literal(ERROR_DOMAIN, 0, ""));
}
#endif

bool fail(GError **error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(ERROR_DOMAIN, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_unknown(GError **error, const char *what, const char *name, const char *const *valid) {
    g_autofree char *shown = text_excerpt(name, 60);
    if (!valid[0])
        return fail(error, ERROR_USAGE, "unknown %s '%s'; none is taken here", what, shown);
    g_autofree char *all = g_strjoinv(", ", (char **)valid);
    const char *nearest = text_nearest(shown, valid);
    if (!nearest)
        return fail(error, ERROR_USAGE, "unknown %s '%s' (valid: %s)", what, shown, all);
    return fail(error, ERROR_USAGE, "unknown %s '%s'; did you mean '%s'? (valid: %s)", what, shown,
                nearest, all);
}

bool error_is(const GError *error, ErrorCode code) {
    return g_error_matches(error, ERROR_DOMAIN, (int)code);
}

bool error_is_budget(const GError *error) {
    return error_is(error, ERROR_BUDGET) || error_is(error, ERROR_DEADLINE) ||
           error_is(error, ERROR_SHARED_BUDGET);
}
