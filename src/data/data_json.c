// JSON data: values one after another, or one array of them. A value is parsed at a time, which
// gives each its line and keeps memory low.
#include "base/error.h"
#include "base/json_exact.h"
#include "data/chat_rows.h"
#include "data/data.h"
#include "data/json_scanner.h"

#include <string.h>

#define SPACE " \t\r\n"

static json_t *next_value(JsonScanner *scanner, GError **error) {
    enum { FLAGS = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES };
    g_autoptr(GString) text = g_string_new(NULL);
    json_scanner_take(scanner, text);
    json_error_t fault;
    json_t *value = json_loadb(text->str, text->len, FLAGS, &fault);
    if (!value) { // Jansson refuses some of what JSON allows
        g_autofree char *readable = json_mark_escapes(text->str);
        g_autofree char *marked = json_mark_numbers(readable, true);
        value = json_loads(marked, FLAGS, &fault);
    }
    if (!value)
        fail(error, ERROR_USAGE, "this row is not valid JSON: %s", fault.text);
    return value;
}

// A list that has its line to itself is a row if more follows it, or if it is a chat or numbers.
static bool is_one_array(TextStream *stream) {
    g_auto(JsonScanner) whole = json_scanner_new(stream);
    if (json_scanner_peek(&whole) != '[')
        return false;
    guint line = json_scanner_line(&whole);
    json_scanner_take(&whole, NULL);
    if (json_scanner_line(&whole) > line)
        return true;
    if (json_scanner_peek(&whole))
        return json_scanner_line(&whole) == line;
    g_auto(JsonScanner) inside = json_scanner_new(stream);
    json_scanner_accept(&inside, '[');
    json_scanner_peek(&inside);
    g_autoptr(json_t) first = json_pack("[o*]", next_value(&inside, NULL));
    return !chat_is_messages(first) && !json_is_number(json_array_get(first, 0));
}

bool data_is_json(const char *start) {
    enum { LONGEST_TITLE = 500 };
    if (g_strstr_len(start, LONGEST_TITLE, "\n{\""))
        return true;
    start += strspn(start, SPACE);
    if (!*start || !strchr("[{", *start))
        return false;
    start += 1 + strspn(start + 1, SPACE);
    return *start && strchr("[{\"", *start);
}

// A list is the fields and the label in order, unless it is too long for that or holds numbers
// where one field is wanted: then it is the input itself.
static bool add_value(Data *data, json_t *value, guint line, bool is_only, GError **error) {
    if (json_is_object(value))
        return (!json_object_size(value) && !data->handler.take) ||
               data_add_object(data, value, line, is_only, error);
    if (chat_is_messages(value)) {
        g_autoptr(json_t) row = json_pack("{sO}", "messages", value);
        return data_add_object(data, row, line, false, error);
    }
    data_set_cells(data, json_pack("{sO}", "input", value));
    const Task *task = data->columns->task;
    bool is_cells =
        json_is_array(value) &&
        (task->input.required[1] || (json_array_size(value) <= 2 && !task->input.repeated &&
                                     !json_is_number(json_array_get(value, 0))));
    g_autoptr(json_t) cells = is_cells ? json_incref(value) : json_pack("[O]", value);
    g_auto(Layout) layout = layout_by_position(data->columns, (guint)json_array_size(cells));
    if (json_is_array(value) && layout.label < 0 && data->columns->needs_label && !layout.missing)
        layout.missing = data->columns->label;
    if (!layout_check(&layout, data->columns, NULL, error))
        return data_refuse_row(data, line, error);
    return data_add_row(data, &layout, cells, line, error);
}

static bool read_values(Data *data, JsonScanner *scanner, bool in_array, GError **error) {
    // Where no column need be there, only the name tells one row from a wrapper around the rows.
    bool may_wrap = !in_array && !((data->handler.take || columns_take_whole_row(data->columns)) &&
                                   g_str_has_suffix(data->name, ".jsonl"));
    for (char next; (next = json_scanner_peek(scanner)) && !(in_array && next == ']');) {
        guint line = json_scanner_line(scanner);
        g_autoptr(json_t) value = next_value(scanner, error);
        if (!value)
            return data_locate(data, line, error);
        json_scanner_accept(scanner, ',');
        bool is_only = may_wrap && !data->count && !json_scanner_peek(scanner);
        if (!add_value(data, value, line, is_only, error))
            return false;
    }
    if (in_array && !json_scanner_accept(scanner, ']'))
        fail(error, ERROR_USAGE, "the JSON array has no end; close it with ]");
    else if (in_array && json_scanner_peek(scanner))
        fail(error, ERROR_USAGE,
             "there is more after the JSON array; keep one array, or one object a line");
    else
        return true;
    return data_locate(data, json_scanner_line(scanner), error);
}

bool data_read_json(Data *data, GError **error) {
    bool in_array = is_one_array(data->stream);
    g_auto(JsonScanner) scanner = json_scanner_new(data->stream);
    if (in_array)
        json_scanner_accept(&scanner, '[');
    bool is_read = read_values(data, &scanner, in_array, error);
    if (!scanner.error)
        return is_read;
    g_clear_error(error); // the text only seemed to end
    g_propagate_error(error, g_steal_pointer(&scanner.error));
    return false;
}
