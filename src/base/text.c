#include "base/text.h"

#include "base/pattern.h"

#include <math.h>
#include <string.h>

// Levenshtein distance, in which swapping two neighbours counts as one edit.
static int edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a) + 1;
    size_t columns = strlen(b) + 1;
    g_autofree int *table = g_new0(int, rows *columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            int *cell = &table[i * columns + j];
            if (i == 0 || j == 0) {
                *cell = (int)(i + j);
                continue;
            }
            const int *above = cell - columns;
            int change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            *cell = MIN(MIN(*above, cell[-1]) + 1, above[-1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *cell = MIN(*cell, (above - columns)[-2] + 1);
        }
    }
    return table[rows * columns - 1];
}

const char *text_nearest(const char *name, const char *const *names) {
    const char *nearest = NULL;
    int least = 2 * MAX((int)(strlen(name) + 1) / 3, 1) + 2; // about one edit in three letters
    for (; *names; names++) {
        int distance = 2 * edit_distance(name, *names);
        // A name that was cut short or run on is nearer than its edits suggest.
        if (strlen(name) > 2 && strlen(*names) > 2 &&
            (strstr(name, *names) || strstr(*names, name)))
            distance = MIN(distance, 3);
        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

int text_index(const char *name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return i;
    return -1;
}

bool text_has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

int text_compare_at(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

char *text_trimmed(const char *text) {
    return g_strstrip(g_strdup(text));
}

char *text_squeezed(const char *text) {
    GString *squeezed = g_string_new(NULL);
    bool gap = false;
    for (; *text; text++) {
        if (g_ascii_isspace(*text)) {
            gap = squeezed->len > 0;
            continue;
        }
        if (gap)
            g_string_append_c(squeezed, ' ');
        g_string_append_c(squeezed, *text);
        gap = false;
    }
    return g_string_free(squeezed, FALSE);
}

char *text_excerpt(const char *text, size_t characters) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *line = text_squeezed(valid);
    if ((size_t)g_utf8_strlen(line, -1) <= characters)
        return g_steal_pointer(&line);
    *g_utf8_offset_to_pointer(line, (glong)characters - 1) = '\0';
    return g_strconcat(line, "…", NULL);
}

char *text_folded(const char *text) {
    enum { PIECE = 2000 }; // GLib composes in quadratic time
    g_autoptr(GString) composed = g_string_new(NULL);
    for (const char *end; *text; text = end) {
        for (end = text; *end && end - text < 2 * PIECE; end = g_utf8_next_char(end))
            if (end - text > PIECE && !g_unichar_iszerowidth(g_utf8_get_char(end)))
                break;
        g_autofree char *piece = g_utf8_normalize(text, end - text, G_NORMALIZE_DEFAULT_COMPOSE);
        g_string_append(composed, piece);
    }
    g_autofree char *folded = g_utf8_casefold(composed->str, -1);
    return text_squeezed(folded);
}

GStrv text_lines(const char *text) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (const char *end; *text; text = end) {
        end = strchrnul(text, '\n');
        end += *end != '\0';
        g_autofree char *line = g_strndup(text, (gsize)(end - text));
        g_strv_builder_add(lines, line);
    }
    return g_strv_builder_end(lines);
}

const char *text_after_bom(const char *text) {
    return g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

GStrv text_split_items(const char *text, const char *separators) {
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (const char *end; *text; text = end + (*end != '\0')) {
        end = text + strspn(text, " \t[");
        if (*end == '"' || *end == '\'') {
            const char *closing = end + 1 + strcspn(end + 1, (char[]){*end, '\n', '\0'});
            end = *closing == *end ? closing : end;
        }
        end += strcspn(end, separators);
        g_autofree char *item = g_strndup(text, (gsize)(end - text));
        g_strv_builder_add(items, item);
    }
    return g_strv_builder_end(items);
}

bool text_is_blank(const char *text) {
    while (text && g_ascii_isspace(*text))
        text++;
    return !text || !*text;
}

bool text_to_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && text_is_blank(end) && isfinite(*number) && !strpbrk(text, "xX");
}

bool text_to_switch(const char *text, bool *is_on) {
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};
    int index = text_index(text, words);
    *is_on = index % 2 == 1;
    return index >= 0;
}

char *text_from_number(double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

void text_append_indented(GString *text, const char *lines, const char *indent) {
    g_autofree char *trimmed = g_strchomp(g_strdup(lines));
    g_auto(GStrv) split = g_strsplit(trimmed, "\n", -1);
    for (char **line = split; *line; line++)
        g_string_append_printf(text, "%s%s\n", **line ? indent : "", *line);
}

const char *text_plural(gint64 count) {
    return count == 1 ? "" : "s";
}

char *text_from_environment(const char *name) {
    const char *value = name ? g_getenv(name) : NULL;
    return text_is_blank(value) ? NULL : text_trimmed(value);
}

// Line separators, embeddings, overrides and isolates, which can make text read as other text.
static bool steers_direction(gunichar character) {
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

const char *text_cut_at_first(char *text, char *const *stops) {
    char *first = NULL;
    const char *stop = NULL;
    for (; stops && *stops; stops++) {
        char *found = strstr(text, *stops);
        if (found && (!first || found < first)) {
            first = found;
            stop = *stops;
        }
    }
    if (first)
        *first = '\0';
    return stop;
}

char *text_harmless(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character) && character != '\n' && character != '\t')
            g_string_append_printf(safe, "\\x%02x", character);
        else if (steers_direction(character))
            g_string_append_printf(safe, "\\u%04x", character);
        else
            g_string_append_unichar(safe, character);
    }
    return g_string_free(safe, FALSE);
}

static bool continues_name(char character) {
    return character && (g_ascii_isalnum(character) || strchr("._-", character));
}

void environment_put(GStrv *environment, const char *variable, bool replaces) {
    g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
    *environment = g_environ_setenv(*environment, name, variable + strlen(name) + 1, replaces);
}

char *glob_escaped(const char *path) {
    GString *pattern = g_string_new(NULL);
    for (; *path; path++)
        g_string_append_printf(pattern, "%s%c", strchr("*?[]{},\\", *path) ? "\\" : "", *path);
    return g_string_free(pattern, FALSE);
}

void text_replace_path(char **text, const char *folder, const char *replacement) {
    GString *result = g_string_new(NULL);
    const char *rest = *text;
    for (const char *at; (at = strstr(rest, folder)); rest = at + strlen(folder)) {
        bool follows_option = at - *text >= 2 && at[-2] == '-'; // as in -I/folder
        bool is_whole = (at == *text || follows_option || !continues_name(at[-1])) &&
                        !continues_name(at[strlen(folder)]);
        g_string_append_len(result, rest, at - rest);
        g_string_append(result, is_whole ? replacement : folder);
    }
    g_string_append(result, rest);
    g_free(*text);
    *text = g_string_free(result, FALSE);
}

size_t text_prefix_length(const char *text, const char *const *prefixes) {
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
    return is_initial || text_prefix_length(word, titles) > 0;
}

size_t sentence_length(const char *text) {
    static const char *const wide_stops[] = {"。", "！", "？", NULL};
    static const char *const closers[] = {"\"", "'", ")", "”", "’", "」", NULL};
    const char *at = text;
    while (*at && !(at[0] == '\n' && at[1] == '\n')) {
        size_t wide = (guchar)*at >= 0x80 ? text_prefix_length(at, wide_stops) : 0;
        bool stops = wide || (strchr(".!?", *at) && !ends_a_title(text, at));
        at += MAX(wide, 1);
        for (size_t closer; stops && (closer = text_prefix_length(at, closers));)
            at += closer;
        if (wide || (stops && g_ascii_isspace(*at) && !g_ascii_islower(at[1])))
            break;
    }
    return (size_t)(at - text) + strspn(at, " \t\n");
}

double text_likeness(const char *first, const char *second) {
    enum { BUCKETS = 1021, LONGEST = 4000 };
    guint16 counts[BUCKETS] = {0};
    size_t firsts = strnlen(first, LONGEST);
    size_t seconds = strnlen(second, LONGEST);
    size_t shared = 0;
    for (size_t i = 0; i < firsts; i++)
        counts[((guchar)first[i] * 131U + (guchar)first[i + 1]) % BUCKETS]++;
    for (size_t i = 0; i < seconds; i++) {
        guint16 *count = &counts[((guchar)second[i] * 131U + (guchar)second[i + 1]) % BUCKETS];
        shared += *count > 0;
        *count -= *count > 0;
    }
    return shared ? 2.0 * (double)shared / (double)(firsts + seconds) : 0;
}

bool text_extends(const char *new, const char *old) {
    PATTERN(between_words, "(?:[^\\w-]|(?<!\\w)-)+");
    g_auto(GStrv) olds = g_regex_split(pattern_regex(&between_words), old, 0);
    g_auto(GStrv) news = g_regex_split(pattern_regex(&between_words), new, 0);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **word = news; *word; word++)
        g_hash_table_add(known, *word);
    for (char **word = olds; *word; word++)
        if (**word && !g_hash_table_contains(known, *word))
            return false;
    return true;
}

guint tokens_count(const Tokenizer *tokenizer, const char *text, gsize length) {
    if (!tokenizer->count)
        return tokens_estimate(text, length);
    g_autofree char *piece = g_strndup(text, length);
    return tokenizer->count(tokenizer->self, piece);
}

// Four letters make a token, as do two bytes of another script, or one digit or sign.
guint tokens_estimate(const char *text, gsize length) {
    gsize quarters = 0;
    for (const char *at = text; at < text + length; at++)
        quarters += g_ascii_isalpha(*at) || *at == ' ' ? 1 : (guchar)*at >= 0x80 ? 2 : 4;
    return (guint)((quarters + 3) / 4);
}
