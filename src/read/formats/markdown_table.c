#include "read/formats/markdown_table.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

bool cell_is_figure(const char *cell) {
    PATTERN(figure, "^\\W*(?:[A-Z]{3} ?)?\\d[\\d\\W]*(?:\\pL{1,4}\\W*)?$");
    return pattern_matches(&figure, cell);
}

bool markdown_table_may_be_header(char *const *cells) {
    PATTERN(year, "^(?:19|20)\\d\\d$");
    while (*cells && (!cell_is_figure(*cells) || pattern_matches(&year, *cells)))
        cells++;
    return !*cells;
}

bool markdown_table_shows_header(const GPtrArray *rows) {
    char **first = rows->pdata[0];
    bool is_over_figures = false;
    for (guint column = 0; first[column]; column++) {
        if (cell_is_figure(first[column]))
            return false;
        guint figures = 0;
        for (guint i = 1; i < rows->len; i++)
            figures += cell_is_figure(((char **)rows->pdata[i])[column]);
        bool is_named = *first[column] && !strpbrk(first[column], "0123456789");
        is_over_figures |= is_named && 2 * figures >= rows->len;
    }
    return is_over_figures;
}

static char *row_line(char *const *cells, bool has_outer_bars, bool is_header) {
    GString *line = g_string_new(has_outer_bars ? "| " : "");
    for (char *const *cell = cells; *cell; cell++) {
        char *words = text_squeezed(*cell);
        g_autoptr(GString) shown = g_string_new(words);
        g_free(words);
        g_string_replace(shown, "|", "¦", 0);
        bool looks_like_heading = !line->len && *shown->str == '#';
        g_string_append_printf(line, "%s%s%s", looks_like_heading ? "\\" : "", shown->str,
                               cell[1]          ? " | "
                               : has_outer_bars ? " |"
                                                : "");
    }
    for (char *const *cell = cells; is_header && *cell; cell++)
        g_string_append(line, cell == cells ? "\n|---|" : "---|");
    return g_strchomp(g_string_free(line, FALSE));
}

GStrv markdown_table_lines(const GPtrArray *rows, bool is_header_marked) {
    bool has_header = is_header_marked || markdown_table_shows_header(rows);
    GStrv lines = g_new0(char *, rows->len + 1);
    for (guint i = 0; i < rows->len; i++)
        lines[i] = row_line(rows->pdata[i], has_header, has_header && !i);
    return lines;
}
