#include "eval/sweep.h"

#include "base/error.h"
#include "base/text.h"
#include "search/spec.h"

#include <string.h>

enum { MOST_VALUES = 64 };

bool sweep_is_of_tokens(const Sweep *sweep) {
    return g_strcmp0(sweep->key, "tokens") == 0;
}

bool sweep_parse(Sweep *sweep, const char *text, GError **error) {
    if (!text)
        return true;
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (!sides[0] || text_is_blank(sides[0]) || text_is_blank(sides[1]) || strchr(sides[1], '='))
        return fail(error, ERROR_USAGE, "--sweep takes KEY=A,B,C, such as n=1,4,16, not '%s'",
                    text);
    sweep->key = g_ascii_strdown(g_strstrip(sides[0]), -1);
    g_auto(GStrv) given = g_strsplit_set(sides[1], ",; ", -1);
    sweep->values = g_new0(char *, g_strv_length(given) + 1);
    guint count = 0;
    for (char **value = given; *value; value++) {
        if (!**value || g_strv_contains((const char *const *)sweep->values, *value))
            continue;
        if (count == MOST_VALUES)
            return fail(error, ERROR_USAGE, "--sweep takes at most %d values", MOST_VALUES);
        if (sweep_is_of_tokens(sweep) &&
            !g_ascii_string_to_unsigned(*value, 10, 1, G_MAXINT, NULL, NULL))
            return fail(error, ERROR_USAGE, "--sweep: '%s' is no number of tokens", *value);
        sweep->values[count++] = g_strdup(*value);
    }
    return count || fail(error, ERROR_USAGE, "--sweep needs a value for %s", sweep->key);
}

void sweep_clear(Sweep *sweep) {
    g_free(sweep->key);
    g_strfreev(sweep->values);
}

char *sweep_spec(const Sweep *sweep, const char *spec, guint index) {
    return spec_text_with(spec, sweep->key, sweep->values[index]);
}

static int largest_first(const void *first, const void *second, void *payload) {
    char **values = payload;
    double a = g_ascii_strtod(values[*(const guint *)first], NULL);
    double b = g_ascii_strtod(values[*(const guint *)second], NULL);
    return (a < b) - (a > b);
}

guint *sweep_order(const Sweep *sweep) {
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; sweep->values[i]; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, largest_first, sweep->values);
    return (guint *)g_array_free(order, FALSE);
}
