#include "base/json_exact.h"

#include "base/pattern.h"

#include <string.h>

#define MARK "\ufdd0" // a noncharacter, which Unicode sets aside for such use
#define ESCAPE_MARK "\ufdd1"

static size_t string_length(const char *at) {
    const char *end = at + 1;
    for (; *end && *end != '"' && *end != '\n'; end++)
        end += *end == '\\' && end[1];
    return (size_t)(end - at) + (*end == '"');
}

static bool is_too_long(const char *at, size_t length, bool is_data) {
    enum { MOST_DIGITS = 18 };
    PATTERN(integer, "^-?[1-9]\\d{18,}$");
    PATTERN(real, "^-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][-+]?\\d+)?$");
    if (length <= MOST_DIGITS)
        return false;
    g_autofree char *number = g_strndup(at, length);
    return pattern_matches(is_data ? &integer : &real, number);
}

char *json_mark_numbers(const char *text, bool is_data) {
    GString *marked = g_string_sized_new(strlen(text));
    for (const char *at = text; *at;) {
        size_t length = *at == '"' ? string_length(at) : MAX(strcspn(at, "\",:[]{} \t\r\n"), 1);
        const char *name = at + (*at == '-');
        if (is_data && (g_str_has_prefix(name, "NaN") || g_str_has_prefix(name, "Infinity")))
            g_string_append(marked, "null");
        else if (g_ascii_isdigit(*name) && is_too_long(at, length, is_data))
            g_string_append_printf(marked, "\"" MARK "%.*s\"", (int)length, at);
        else
            g_string_append_len(marked, at, (gssize)length);
        at += length;
    }
    return g_string_free(marked, FALSE);
}

// A whole pair and an escaped backslash are passed over.
char *json_mark_escapes(const char *text) {
    PATTERN(refused, "(?i)(?:\\\\ud[89ab]..\\\\ud[c-f]..|\\\\\\\\)(*SKIP)(*FAIL)|"
                     "\\\\u(0000|d[89a-f][0-9a-f]{2})");
    char *marked = g_strdup(text);
    if (strstr(text, "\\u") && g_utf8_validate(text, -1, NULL))
        pattern_replace(&refused, &marked, ESCAPE_MARK "\\1");
    return marked;
}

bool json_has_marked_escape(const char *text) {
    return text && strstr(text, ESCAPE_MARK);
}

json_t *json_load_arguments(const char *text) {
    g_autoptr(json_t) value = json_loads(text, 0, NULL);
    if (!value) {
        g_autofree char *escaped = json_mark_escapes(text);
        g_autofree char *marked = json_mark_numbers(escaped, false);
        value = json_loads(marked, 0, NULL);
    }
    return json_is_object(value) ? g_steal_pointer(&value) : json_object();
}

const char *json_marked_number(const json_t *value) {
    const char *text = json_string_value(value);
    return text && g_str_has_prefix(text, MARK) ? text + strlen(MARK) : NULL;
}

static bool has_real(const json_t *value) {
    const char *name;
    json_t *member;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (has_real(json_array_get(value, i)))
            return true;
    json_object_foreach((json_t *)value, name, member) {
        if (has_real(member))
            return true;
    }
    return json_is_real(value);
}

// Fifteen digits give back most decimals as they were written; the rest need more.
char *json_to_shortest_text(const json_t *value, size_t flags) {
    for (int digits = 15;; digits++) {
        g_autofree char *text = json_to_text(value, flags | JSON_REAL_PRECISION(digits));
        g_autoptr(json_t) again = has_real(value) ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        if (digits == 17 || !again || json_equal(value, again))
            return g_steal_pointer(&text);
    }
}

char *json_to_exact_text(const json_t *value, size_t flags) {
    PATTERN(marked, "(?<!\\\\)\"(?:" MARK "|\\\\uFDD0)(-?\\d[-+.\\deE]*)\"(?!:)");
    char *text = flags & JSON_REAL_PRECISION(31) ? json_to_text(value, flags)
                                                 : json_to_shortest_text(value, flags);
    if (strstr(text, MARK) || strstr(text, "\\uFDD0"))
        pattern_replace(&marked, &text, "\\1");
    PATTERN(escape, ESCAPE_MARK "([[:xdigit:]]{4})");
    if (json_has_marked_escape(text))
        pattern_replace(&escape, &text, "\\\\u\\1");
    return text;
}
