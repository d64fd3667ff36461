#include "read/formats/conversion.h"

#include "base/limits.h"

#include <sys/mman.h>
#include <unistd.h>

void conversion_clear(Conversion *conversion) {
    g_clear_pointer(&conversion->text, g_free);
    g_clear_pointer(&conversion->pages, g_array_unref);
    g_clear_pointer(&conversion->fault, g_free);
}

Conversion conversion_failed(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Conversion){.fault = fault, .may_change = true};
}

Conversion conversion_too_large(void) {
    return conversion_failed("expands past the limit of %d MiB of text", LIMIT_INPUT_BYTES >> 20);
}

Conversion conversion_too_slow(void) {
    return conversion_failed("was not converted to text within the limit of %d seconds",
                             LIMIT_CONVERSION_SECONDS);
}

gint64 conversion_deadline(void) {
    return g_get_monotonic_time() + LIMIT_CONVERSION_SECONDS * G_TIME_SPAN_SECOND;
}

int conversion_input(const GString *bytes) {
    int descriptor = memfd_create("document", MFD_CLOEXEC);
    if (descriptor >= 0 && pwrite(descriptor, bytes->str, bytes->len, 0) != (ssize_t)bytes->len) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}
