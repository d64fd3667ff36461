#include "read/tables.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_HEADER = 2000, ROWS_TO_TELL = 3, MOST_HEADING_WORDS = 5 };

static const char *next_line(const char *line) {
    const char *end = line + strcspn(line, "\n");
    return end + (*end != '\0');
}

static const char *next_filled_line(const char *line) {
    do
        line = next_line(line);
    while (line[strspn(line, " \t,;")] == '\n');
    return line;
}

static guint count_separators(const char *line, char separator) {
    guint count = 0;
    for (bool is_quoted = false; *line && *line != '\n'; line++) {
        is_quoted ^= *line == '"';
        count += *line == separator && !is_quoted;
    }
    return count;
}

// Prose has commas too, and a first row of data must not be repeated as if it were a header.
static bool is_heading(const char *cell) {
    PATTERN(data, "^\\W*(?!(?:19|20)\\d\\d\\W*$)\\d|\\w{5}[.!?]\\W*$|[.!?] ");
    g_autofree char *words = text_squeezed(cell);
    return *words && count_separators(words, ' ') < MOST_HEADING_WORDS &&
           !pattern_matches(&data, words);
}

static bool is_header(const char *line, char separator) {
    guint count = count_separators(line, separator);
    const char *row = line;
    for (int i = 0; count && i < ROWS_TO_TELL; i++)
        if (count_separators(row = next_filled_line(row), separator) != count)
            return false;
    if (!count)
        return false;
    g_autofree char *text = g_strndup(line, strcspn(line, "\n"));
    g_auto(GStrv) cells = text_split_items(text, (char[]){separator, '\0'});
    guint headings = 0;
    for (char **cell = cells; *cell; cell++) {
        if (is_heading(*cell))
            headings++;
        else if (!text_is_blank(*cell))
            return false;
    }
    return headings >= MAX(count, 2); // the corner may be empty
}

static bool is_markdown_rule(const char *line) {
    gsize length = strcspn(line, "\n");
    return strspn(line, "|-: \t") >= length && memchr(line, '|', length) &&
           memchr(line, '-', length);
}

// It goes on past a lone odd line, such as the rest of a cell with a line break in it.
static const char *end_of_rows(const char *header, char separator) {
    enum { MOST_ODD_LINES = 2 };
    guint count = count_separators(header, separator);
    const char *last = header;
    const char *row = header;
    for (int odd = 0; odd <= MOST_ODD_LINES && *(row = next_filled_line(row)) && *row != '<';) {
        odd = count_separators(row, separator) == count ? 0 : odd + 1;
        last = odd ? last : row;
    }
    return next_line(last);
}

// Returns the end of its rows, or NULL if no table starts at this line.
static const char *read_table(const char *line, const char **rows) {
    *rows = next_line(line);
    if (*rows - line > LONGEST_HEADER || *line == '\n')
        return NULL;
    if (memchr(line, '|', (gsize)(*rows - line)) && is_markdown_rule(*rows)) {
        const char *end = *rows = next_line(*rows);
        while (memchr(end, '|', strcspn(end, "\n")))
            end = next_line(end);
        return end;
    }
    for (const char *separator = "\t;,|"; *separator; separator++)
        if (is_header(line, *separator))
            return end_of_rows(line, *separator);
    return NULL;
}

GArray *tables_find(const char *text) {
    GArray *tables = g_array_new(FALSE, FALSE, sizeof(Table));
    for (const char *line = text, *rows, *end; *line; line = end ? end : rows)
        if ((end = read_table(line, &rows)))
            g_array_append_val(tables, ((Table){{(gsize)(line - text), (gsize)(rows - text)},
                                                (gsize)(end - text)}));
    return tables;
}

static int compare_position(const void *position, const void *element) {
    const Table *table = element;
    return *(const gsize *)position < table->header.to ? -1
                                                       : *(const gsize *)position >= table->end;
}

const Table *table_with_row_at(const GArray *tables, gsize position) {
    return tables->len
               ? bsearch(&position, tables->data, tables->len, sizeof(Table), compare_position)
               : NULL;
}
