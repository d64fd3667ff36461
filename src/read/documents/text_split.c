#include "read/documents/text_split.h"

#include "read/documents/sentences.h"

#include <string.h>

#define SPACE " \t\n"

const char *const unit_names[] = {"item", "character", "word",  "sentence",
                                  "line", "paragraph", "token", NULL};

static GArray *ends_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(gsize));
}

// Commas inside quotes and brackets separate nothing.
static size_t item_length(const char *text) {
    int depth = 0;
    bool quoted = false;
    const char *at = text;
    for (; *at && (*at != ',' || depth > 0 || quoted); at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (strchr("[{(", *at) != NULL) - (strchr("]})", *at) != NULL);
    }
    return (size_t)(at - text) + (*at != '\0');
}

static size_t length_through(const char *text, const char *separator) {
    const char *found = strstr(text, separator);
    return found ? (size_t)(found - text) + strlen(separator) : strlen(text);
}

static size_t paragraph_length(const char *text) {
    const char *end = text;
    while (*(end += length_through(end, "\n")) && end[strspn(end, " \t")] != '\n')
        ;
    return (size_t)(end - text);
}

// Ends at the best break in its second half, so that facts stay whole.
static size_t window_length(const char *text, gsize characters) {
    enum { LONGEST_WORD = 64 };
    static const char *const breaks[] = {"\n\n", "\n", ". ", "。", " "};
    const char *end = text;
    for (; *end && characters; characters--)
        end = g_utf8_next_char(end);
    size_t length = (size_t)(end - text);
    for (size_t i = 0; *end && i < G_N_ELEMENTS(breaks); i++)
        for (size_t width = strlen(breaks[i]), at = length; at >= width && at > length / 2; at--)
            if (memcmp(text + at - width, breaks[i], width) == 0)
                return at;
    for (size_t more = 0; more < LONGEST_WORD; more++)
        if (strchr(SPACE, end[more]))
            return length + more;
    return length;
}

static size_t unit_length(const char *text, const TextSplit *cutting) {
    if (cutting->separator)
        return length_through(text, cutting->separator);
    switch (cutting->unit) {
    case UNIT_ITEM:
        return item_length(text);
    case UNIT_CHARACTER:
        return window_length(text, cutting->size);
    case UNIT_SENTENCE:
        return sentences_first_length(text);
    case UNIT_LINE:
        return length_through(text, "\n");
    case UNIT_PARAGRAPH:
        return paragraph_length(text);
    default:
        return strcspn(text, SPACE);
    }
}

// Blank space belongs to the unit before it, so empty lines make no unit.
static GArray *find_units(const char *text, const TextSplit *cutting) {
    GArray *ends = ends_new();
    for (gsize end = strspn(text, SPACE); text[end];) {
        end += unit_length(text + end, cutting);
        end += strspn(text + end, SPACE);
        g_array_append_val(ends, end);
    }
    return ends;
}

static SplitUnit likeliest_unit(const char *text, bool has_items) {
    if (has_items)
        return UNIT_ITEM;
    if (strchr(text, '\n'))
        return UNIT_LINE;
    if (text[sentences_first_length(text)])
        return UNIT_SENTENCE;
    return strchr(text, ',') ? UNIT_ITEM : UNIT_WORD;
}

GArray *cut_text(const char *text, bool is_list, const GArray *item_ends,
                 const TextSplit *cutting) {
    TextSplit how = *cutting;
    if (how.unit == UNIT_AUTOMATIC && !how.separator)
        how.unit = likeliest_unit(text, is_list || item_ends);
    guint size = MAX(how.size, 1);
    if (how.unit == UNIT_CHARACTER && how.count) { // words, shared out evenly, come nearest to that
        how.unit = UNIT_WORD;
    } else if (how.unit == UNIT_CHARACTER) {
        how.size = size;
        size = 1;
    }
    g_autoptr(GArray) units = how.unit == UNIT_ITEM && item_ends ? g_array_copy((GArray *)item_ends)
                                                                 : find_units(text, &how);
    guint64 parts = how.count ? MIN(how.count, units->len) : (units->len + size - 1) / size;
    GArray *ends = ends_new();
    for (guint64 i = 1; i < parts; i++) {
        guint64 taken = how.count ? (i * units->len + parts - 1) / parts : i * size;
        g_array_append_val(ends, g_array_index(units, gsize, taken - 1));
    }
    return g_array_append_val(ends, (gsize){strlen(text)});
}

static bool counts(const char *at) {
    return g_ascii_isalnum(*at) || (*at == '-' && g_ascii_isdigit(at[1])) ||
           ((guchar)*at >= 0xc0 && g_unichar_isalnum(g_utf8_get_char(at)));
}

// Moves to the next word and returns its length.
static size_t next_word(const char **at) {
    while (**at && !counts(*at))
        *at = g_utf8_next_char(*at);
    const char *end = *at;
    while (counts(end))
        end = g_utf8_next_char(end);
    return (size_t)(end - *at);
}

GArray *cut_as_given(const char *text, char *const *parts) {
    g_autoptr(GArray) ends = ends_new();
    const char *original = text;
    for (; *parts; parts++) {
        const char *from = original;
        size_t length;
        for (const char *given = *parts; (length = next_word(&given));
             given += length, original += length)
            if (next_word(&original) != length || memcmp(original, given, length) != 0)
                return NULL;
        if (original == from)
            return NULL;
        next_word(&original);
        g_array_append_val(ends, (gsize){(gsize)(original - text)});
    }
    return *original || !ends->len ? NULL : g_steal_pointer(&ends);
}
