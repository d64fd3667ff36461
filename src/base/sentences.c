#include "base/sentences.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static size_t prefix_among(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return strlen(*prefixes);
    return 0;
}

static bool ends_a_title(const char *text, const char *stop) {
    static const char *const titles[] = {"Mr.",   "Mrs.", "Ms.", "Dr.", "St.",
                                         "Prof.", "Mt.",  "vs.", NULL};
    const char *word = stop;
    while (word > text && g_ascii_isalpha(word[-1]))
        word--;
    bool is_initial = stop - word == 1 && *stop == '.' && word > text && word[-1] == '.';
    return is_initial || prefix_among(word, titles) > 0;
}

size_t sentence_length(const char *text) {
    static const char *const wide_stops[] = {"。", "！", "？", NULL};
    static const char *const closers[] = {"\"", "'", ")", "”", "’", "」", NULL};
    const char *at = text;
    while (*at && !(at[0] == '\n' && at[1] == '\n')) {
        size_t wide = (guchar)*at >= 0x80 ? prefix_among(at, wide_stops) : 0;
        bool stops = wide || (strchr(".!?", *at) && !ends_a_title(text, at));
        at += MAX(wide, 1);
        for (size_t closer; stops && (closer = prefix_among(at, closers));)
            at += closer;
        if (wide || (stops && g_ascii_isspace(*at) && !g_ascii_islower(at[1])))
            break;
    }
    return (size_t)(at - text) + strspn(at, " \t\n");
}
