#include "eval/selection.h"

#include "base/error.h"
#include "base/text.h"

bool count_parse(const char *flag, const char *text, guint most, guint *count, GError **error) {
    guint64 number = *count;
    g_autofree char *trimmed = text ? text_trimmed(text) : NULL;
    if (text && !g_ascii_string_to_unsigned(trimmed, 10, 1, most, &number, NULL))
        return fail(error, ERROR_USAGE, "%s must be a whole number from 1 to %u, not '%s'", flag,
                    most, text);
    *count = (guint)number;
    return true;
}

static bool parse_pair(const char *text, const char *joint, guint *first, guint *second) {
    g_auto(GStrv) halves = g_strsplit(text, joint, 2);
    if (!halves[0] || !count_parse("", halves[0], G_MAXINT, first, NULL))
        return false;
    *second = halves[1] ? G_MAXUINT : *first;
    return (text_is_blank(halves[1]) || count_parse("", halves[1], G_MAXINT, second, NULL)) &&
           *first <= *second;
}

bool selection_parse(Selection *selection, const char *rows, const char *stride, const char *shard,
                     GError **error) {
    *selection = (Selection){1, G_MAXUINT, 1, 1, 1};
    if (rows && !parse_pair(rows, "-", &selection->first, &selection->last))
        return fail(error, ERROR_USAGE, "--rows takes FIRST-LAST, counted from 1, not '%s'", rows);
    if (shard &&
        (!strchr(shard, '/') || !parse_pair(shard, "/", &selection->shard, &selection->shards) ||
         selection->shards == G_MAXUINT))
        return fail(error, ERROR_USAGE, "--shard takes I/N, with I from 1 to N, not '%s'", shard);
    return count_parse("--stride", stride, G_MAXINT, &selection->stride, error);
}

bool selection_has(const Selection *selection, guint row) {
    guint offset = row - selection->first;
    return row >= selection->first && row <= selection->last && offset % selection->stride == 0 &&
           offset / selection->stride % selection->shards == selection->shard - 1;
}
