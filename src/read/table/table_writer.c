#include "read/table/table_writer.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

struct TableWriter {
    char *path;
    FILE *stream;
    TableFormat format;
    GStrv names;
};

bool table_format_of(const char *path, TableFormat *format, GError **error) {
    static const char *const endings[] = {".csv", ".tsv", ".jsonl", ".ndjson", NULL};
    const char *dot = strrchr(path, '.');
    int index = strcmp(path, "-") == 0 ? TABLE_JSON_LINES : dot ? text_index(dot, endings) : -1;
    *format = (TableFormat)CLAMP(index, TABLE_CSV, TABLE_JSON_LINES);
    return index >= 0 ||
           fail(error, ERROR_USAGE,
                "cannot tell the format of %s: end its name in .csv, .tsv or .jsonl", path);
}

char *spreadsheet_text(const char *text) {
    const char *first = text + strspn(text, " \n");
    bool is_formula = *first && strchr("=+-@\t\r", *first) && !text_to_number(text, &(double){0});
    return g_strconcat(is_formula ? "'" : "", text, NULL);
}

// A spreadsheet may split a file at any of the usual separators, so each of them is quoted.
static void append_cell(GString *line, const char *text, TableFormat format, bool is_alone) {
    bool is_padded = *text == ' ' || g_str_has_suffix(text, " ");
    bool may_split = format == TABLE_CSV ? strpbrk(text, ",;\t\r\n\"") != NULL
                                         : strpbrk(text, "\t\r\n\"") || strpbrk(text, "=@");
    if (!is_padded && !may_split && (*text || !is_alone)) {
        g_string_append(line, text);
        return;
    }
    g_string_append_c(line, '"');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, *text);
    }
    g_string_append_c(line, '"');
}

static char *cell_text(const json_t *cell, bool is_verbatim) {
    if (json_is_null(cell))
        return g_strdup("");
    if (!json_is_string(cell) || json_marked_number(cell))
        return json_to_exact_text(cell, 0);
    const char *text = json_string_value(cell);
    return is_verbatim ? g_strdup(text) : spreadsheet_text(text);
}

void table_append_row(GString *text, TableFormat format, char *const *names, const json_t *cells,
                      guint verbatim) {
    size_t count = json_array_size(cells);
    if (format == TABLE_JSON_LINES) {
        g_autoptr(json_t) object = json_object();
        for (size_t i = 0; i < count; i++)
            json_object_set(object, names[i], json_array_get(cells, i));
        g_autofree char *line = json_to_exact_text(object, 0);
        g_string_append(text, line);
    }
    for (size_t i = 0; format != TABLE_JSON_LINES && i < count; i++) {
        g_autofree char *cell = cell_text(json_array_get(cells, i), i < verbatim);
        if (i)
            g_string_append_c(text, format == TABLE_CSV ? ',' : '\t');
        append_cell(text, cell, format, count == 1);
    }
    g_string_append_c(text, '\n');
}

static bool fail_to_write(const char *path, ErrorCode code, GError **error) {
    return fail(error, code, "cannot write %s: %s", path, file_error_text(errno));
}

TableWriter *table_writer_open(const char *path, char *const *names, GError **error) {
    g_autoptr(TableWriter) writer = g_new(TableWriter, 1);
    *writer = (TableWriter){g_strdup(path), .names = g_strdupv((char **)names)};
    if (!table_format_of(path, &writer->format, error))
        return NULL;
    writer->stream = strcmp(path, "-") ? fopen(path, "we") : stdout;
    if (!writer->stream) {
        fail_to_write(path, ERROR_USAGE, error);
        return NULL;
    }
    g_autoptr(json_t) header = json_from_strv(names);
    return writer->format == TABLE_JSON_LINES || table_writer_add(writer, header, error)
               ? g_steal_pointer(&writer)
               : NULL;
}

bool table_writer_add(TableWriter *writer, const json_t *cells, GError **error) {
    g_autoptr(GString) line = g_string_new(NULL);
    table_append_row(line, writer->format, writer->names, cells, 0);
    return fwrite(line->str, 1, line->len, writer->stream) == line->len ||
           fail_to_write(writer->path, ERROR_STORE, error);
}

bool table_writer_flush(TableWriter *writer, GError **error) {
    return fflush(writer->stream) == 0 || fail_to_write(writer->path, ERROR_STORE, error);
}

void table_writer_free(TableWriter *writer) {
    if (writer->stream && writer->stream != stdout)
        fclose(writer->stream);
    g_strfreev(writer->names);
    g_free(writer->path);
    g_free(writer);
}
