// Numbers are set to the right, and are never cut. Where the table is wider than the terminal, the
// widest columns of text give way.
#include "cli/row_table.h"

#include "base/text.h"
#include "cli/terminal.h"

#include <sys/ioctl.h>

enum { MOST_ROWS = 40, NARROWEST_TEXT = 8, GAP = 2 };

typedef struct {
    guint width;   // in the terminal's cells
    bool has_text; // in a row, and not only numbers
} ColumnLayout;

static guint width_of_character(gunichar character) {
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

static guint width_of(const char *text) {
    guint width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += width_of_character(g_utf8_get_char(text));
    return width;
}

static char *text_of(const json_t *cell) {
    if (json_is_null(cell))
        return g_strdup("NULL");
    if (!json_is_string(cell))
        return json_to_text(cell, JSON_ENCODE_ANY | JSON_DATA_PRECISION);
    g_autofree char *line = text_squeezed(json_string_value(cell));
    return text_harmless(line);
}

static void append_cell(GString *line, const char *text, ColumnLayout layout) {
    bool is_cut = width_of(text) > layout.width;
    const char *end = text;
    guint used = is_cut;
    for (; *end && used + width_of_character(g_utf8_get_char(end)) <= layout.width;
         end = g_utf8_next_char(end))
        used += width_of_character(g_utf8_get_char(end));
    int padding = (int)(layout.width - used);
    g_string_append_printf(line, "%*s%.*s%s%*s", layout.has_text ? 0 : padding, "",
                           (int)(end - text), text, is_cut ? "…" : "",
                           (layout.has_text ? padding : 0) + GAP, "");
}

static void print_row(FILE *terminal, const json_t *cells, const ColumnLayout *layouts) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        g_autofree char *text = text_of(json_array_get(cells, i));
        append_cell(line, text, layouts[i]);
    }
    terminal_print(terminal, STYLE_PLAIN, "%s\n", g_strchomp(line->str));
}

static void widen_for(ColumnLayout *layouts, const json_t *cells, bool is_header) {
    for (size_t i = 0; i < json_array_size(cells); i++) {
        g_autofree char *text = text_of(json_array_get(cells, i));
        layouts[i].width = MAX(layouts[i].width, width_of(text));
        layouts[i].has_text |= !is_header && json_is_string(json_array_get(cells, i));
    }
}

static void narrow_to(ColumnLayout *layouts, size_t count, guint room) {
    guint total = 0;
    for (size_t i = 0; i < count; i++)
        total += layouts[i].width + (i ? GAP : 0);
    for (; total > room; total--) {
        ColumnLayout *widest = NULL;
        for (size_t i = 0; i < count; i++)
            if (layouts[i].has_text && layouts[i].width > (widest ? widest->width : NARROWEST_TEXT))
                widest = &layouts[i];
        if (!widest)
            return;
        widest->width--;
    }
}

void row_table_print(FILE *terminal, RunRows rows) {
    size_t count = json_array_size(rows.columns);
    size_t shown = MIN(json_array_size(rows.rows), MOST_ROWS);
    g_autofree ColumnLayout *layouts = g_new0(ColumnLayout, count + 1);
    widen_for(layouts, rows.columns, true);
    for (size_t i = 0; i < shown; i++)
        widen_for(layouts, json_array_get(rows.rows, i), false);
    struct winsize size = {0};
    if (ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col)
        narrow_to(layouts, count, size.ws_col);
    g_autoptr(GString) rule = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *dashes = g_strnfill(layouts[i].width, '-');
        append_cell(rule, dashes, layouts[i]);
    }
    terminal_print(terminal, STYLE_PLAIN, "\n");
    print_row(terminal, rows.columns, layouts);
    terminal_print(terminal, STYLE_PLAIN, "%s\n", g_strchomp(rule->str));
    for (size_t i = 0; i < shown; i++)
        print_row(terminal, json_array_get(rows.rows, i), layouts);
    if ((gint64)shown < rows.count)
        terminal_print(terminal, STYLE_DIM,
                       "(%zu of %" G_GINT64_FORMAT " rows; --save-rows FILE writes all)\n\n", shown,
                       rows.count);
    else
        terminal_print(terminal, STYLE_DIM, "(%zu row%s)\n\n", shown, text_plural(rows.count));
    fflush(terminal);
}
