#include "base/error.h"

#include "base/text.h"

#include <errno.h>

// GLib keeps this beside each error of the domain, and copies it with the error.
typedef struct {
    char *subject;
    RetryAdvice retry_advice;
} ReckonErrorPrivate;

static void extended_error_private_init(ReckonErrorPrivate *extra) {
}

static void extended_error_private_copy(const ReckonErrorPrivate *from, ReckonErrorPrivate *to) {
    to->subject = g_strdup(from->subject);
    to->retry_advice = from->retry_advice;
}

static void extended_error_private_clear(ReckonErrorPrivate *extra) {
    g_free(extra->subject);
}

static GQuark extended_error_quark(void);
G_DEFINE_EXTENDED_ERROR(ReckonError, extended_error)

// The domain has to be registered before its first error, and only once: the in-process module has
// a copy of this file. This also makes GLib's lock for errors, whose lazy start upsets TSan.
__attribute__((constructor)) static void register_domain(void) {
    if (!g_quark_try_string("ReckonError"))
        extended_error_quark();
}

bool error_set_subject(GError **error, const char *subject) {
    if (error && *error && (*error)->domain == ERROR_DOMAIN && !error_subject(*error))
        extended_error_get_private(*error)->subject = g_strdup(subject);
    return false;
}

const char *error_subject(const GError *error) {
    return error->domain == ERROR_DOMAIN ? extended_error_get_private(error)->subject : NULL;
}

void error_set_retry_advice(GError *error, RetryAdvice advice) {
    extended_error_get_private(error)->retry_advice = advice;
}

RetryAdvice error_retry_advice(const GError *error) {
    return error->domain == ERROR_DOMAIN ? extended_error_get_private(error)->retry_advice
                                         : (RetryAdvice){0};
}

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

const char *file_error_text(int number) {
    switch (number) {
    case ENOENT:
        return "No such file or directory; check the path";
    case EACCES:
        return "Permission denied; change its permissions, or name another";
    case EISDIR:
        return "Is a directory; name a file";
    case EROFS:
        return "Read-only file system; name a place on another";
    case ENOSPC:
        return "No space left on device; free some, and run the command again";
    default:
        return g_strerror(number);
    }
}

bool error_is(const GError *error, ErrorCode code) {
    return g_error_matches(error, ERROR_DOMAIN, (int)code);
}

bool error_is_one_calls(const GError *error) {
    return error_is(error, ERROR_CALL) || error_is(error, ERROR_BAD_REQUEST) ||
           error_is(error, ERROR_OVERFLOW);
}

bool error_is_budget(const GError *error) {
    return error_is(error, ERROR_BUDGET) || error_is(error, ERROR_DEADLINE) ||
           error_is(error, ERROR_SHARED_BUDGET);
}
