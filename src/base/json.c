#include "base/json.h"

#include <math.h>
#include <string.h>

// Jansson writes a few bytes at a time, for which GLib's general insertion is slow.
static int append(const char *bytes, size_t size, void *payload) {
    GString *text = payload;
    if (text->len + size >= text->allocated_len) {
        g_string_append_len(text, bytes, (gssize)size);
        return 0;
    }
    memcpy(text->str + text->len, bytes, size);
    text->str[text->len += size] = '\0';
    return 0;
}

static bool has_large_real(const json_t *json) {
    for (size_t i = 0; i < json_array_size(json); i++)
        if (has_large_real(json_array_get(json, i)))
            return true;
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)json, key, member) {
        if (has_large_real(member))
            return true;
    }
    return fabs(json_real_value(json)) >= 1e10;
}

void json_append_to(GString *text, const json_t *json, size_t flags) {
    if ((flags & JSON_REAL_PRECISION(31)) == JSON_RESULT_PRECISION && has_large_real(json))
        flags ^= JSON_RESULT_PRECISION ^ JSON_DATA_PRECISION;
    json_dump_callback(json, append, text, JSON_COMPACT | JSON_ENCODE_ANY | flags);
}

char *json_to_text(const json_t *json, size_t flags) {
    GString *text = g_string_new(NULL);
    json_append_to(text, json, flags);
    return g_string_free(text, FALSE);
}

// Whether the text starts with an escape of a surrogate whose second digit is one of these.
static bool is_surrogate(const char *text, const char *digits) {
    return text[0] == '\\' && text[1] == 'u' && g_ascii_tolower(text[2]) == 'd' && text[3] &&
           strchr(digits, g_ascii_tolower(text[3])) && g_ascii_isxdigit(text[4]) &&
           g_ascii_isxdigit(text[5]);
}

char *json_mend_characters(const char *text, size_t length, bool mends_nul) {
    enum { ESCAPE = 6 };
    char *valid = g_utf8_make_valid(text, (gssize)length);
    for (char *at = valid; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (is_surrogate(at, "89ab") && is_surrogate(at + ESCAPE, "cdef"))
            at += ESCAPE;
        else if (is_surrogate(at, "89abcdef") || (mends_nul && strncmp(at, "\\u0000", ESCAPE) == 0))
            memset(at + 2, 'f', 3), at[5] = 'd';
    }
    return valid;
}

json_t *json_load_lossy(const char *text, size_t length, size_t flags) {
    json_t *json = json_loadb(text, length, flags, NULL);
    if (json)
        return json;
    g_autofree char *mended = json_mend_characters(text, length, !(flags & JSON_ALLOW_NUL));
    return json_loads(mended, flags, NULL);
}

bool json_has_more_values(const char *text, size_t length, size_t most) {
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; length > most && i < length && count <= most; i++) {
        count += !is_quoted && (text[i] == ',' || text[i] == '[' || text[i] == '{');
        is_quoted ^= text[i] == '"';
        i += is_quoted && text[i] == '\\';
    }
    return count > most;
}

size_t json_precision_of(const json_t *result) {
    return json_is_array(json_object_get(result, "rows")) ? JSON_DATA_PRECISION
                                                          : JSON_RESULT_PRECISION;
}

const char *json_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

gint64 json_count_at(const json_t *object, const char *key) {
    double number = json_number_value(json_object_get(object, key));
    return number > 0 && number < 1e15 ? (gint64)number : 0;
}

json_t *json_text_or_null(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1); // paths and errors may be any bytes
    return json_string(valid);
}

json_t *json_number_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_from_strv(char *const *strings) {
    json_t *array = json_array();
    for (; strings && *strings; strings++)
        json_array_append_new(array, json_text_or_null(*strings));
    return array;
}

void json_append_printf(json_t *array, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(array, json_text_or_null(text));
}

json_t *json_count_or_null(double count) {
    return count < (double)G_MAXINT64 ? json_integer((json_int_t)count) : json_null();
}

void json_append_string(GString *text, const json_t *string) {
    if (json_is_string(string))
        g_string_append_len(text, json_string_value(string), (gssize)json_string_length(string));
}
