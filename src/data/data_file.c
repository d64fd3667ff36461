// Finds out a data file's format, and hands it to the reader for that.
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "data/data.h"
#include "read/table/xml_part.h"

#include <string.h>

enum { START_BYTES = 256 << 10 }; // of the text, by which its format is told

static bool read_lines(Data *data, GError **error) {
    g_auto(Layout) layout = layout_by_position(data->columns, 1);
    if (!layout_check(&layout, data->columns, NULL, error))
        return data_locate(data, 1, error);
    g_autoptr(GString) text = g_string_new(NULL);
    text_stream_rewind(data->stream);
    for (guint line; (line = text_stream_next_line(data->stream, text, error));) {
        if (text_is_blank(text->str))
            continue;
        g_autoptr(json_t) cells = json_pack("[s]", text->str);
        data_set_cells(data, json_pack("{ss}", "input", text->str));
        if (!data_add_row(data, &layout, cells, line, error))
            return false;
    }
    return !*error;
}

// Whether every line has a separator as a table writes it: a tab, or a comma with no space after.
static bool may_hide_labels(const Data *data, const char *text) {
    bool all = data->columns->needs_label || data->columns->guesses_label;
    g_autoptr(TextStream) stream = text_stream_of_text(text, "");
    g_autoptr(GString) line = g_string_new(NULL);
    while (all && text_stream_next_line(stream, line, NULL)) {
        PATTERN(separator, "\\S\\t|[,;|](?!\\d{3}\\b)\\S");
        all = text_is_blank(line->str) || pattern_matches(&separator, line->str);
    }
    return all;
}

static bool read_likely_table(Data *data, GError **error) {
    bool is_read = data_read_table(data, error);
    if (*error) {
        g_autofree char *message = (*error)->message;
        (*error)->message =
            g_strconcat(message, "; or, if each line is one input, give --data-format lines", NULL);
    }
    return is_read;
}

typedef bool DataReader(Data *data, GError **error);

static DataReader *find_reader(const Data *data, GError **error) {
    const char *format = data->format;
    static const char *const names[] = {"lines", "csv", "tsv", "json", "jsonl", "ndjson", NULL};
    static DataReader *const readers[] = {read_lines,     data_read_table, data_read_table,
                                          data_read_json, data_read_json,  data_read_json};
    g_autofree char *name = g_ascii_strdown(data->name, -1);
    if (g_str_has_suffix(name, ".gz"))
        *strrchr(name, '.') = '\0';
    const char *dot = strrchr(name, '.');
    int index = text_index(format ? format : dot ? dot + 1 : "", names);
    if (index >= 0)
        return readers[index];
    if (format) {
        fail_unknown(error, "data format", format, names);
        return NULL;
    }
    g_autofree char *text = text_stream_start(data->stream, START_BYTES, error);
    if (!text)
        return NULL;
    if (data_is_json(text))
        return data_read_json;
    if (data_is_table(data, text))
        return data_read_table;
    if (text_is_blank(text) || !may_hide_labels(data, text))
        return read_lines;
    return read_likely_table;
}

bool data_open(Data *data, const char *text, GError **error) {
    const char *title = data_title(data);
    int descriptor = text ? -1 : seekable_file_open(data->name, title, error);
    if (text) {
        data->text = g_strdup(text);
        data->stream = text_stream_of_text(data->text, title);
    } else if (descriptor >= 0 && zip_is_archive(descriptor)) {
        data->workbook = workbook_open_descriptor(descriptor, title, error);
    } else if (descriptor >= 0) {
        data->descriptor = descriptor;
        data->stream = text_stream_new(descriptor, title);
    }
    if (data->stream && data->sheet)
        return fail(error, ERROR_USAGE, "--sheet is for a workbook, and %s is text; leave it out",
                    title);
    return data->stream || data->workbook;
}

bool data_read(Data *data, GError **error) {
    DataReader *read = data->workbook ? data_read_table : find_reader(data, error);
    data->count = 0;
    return read && read(data, error) && data_check_count(data, error);
}
