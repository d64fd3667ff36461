// A row that is a JSON object. What is nested in it, and what its chat messages say, become
// columns like any other.
#include "base/error.h"
#include "base/text.h"
#include "data/chat_rows.h"
#include "data/data.h"

#include <string.h>

static json_t *member_named(json_t *object, const char *name) {
    const char *key;
    json_t *member;
    if (json_object_get(object, name))
        return json_object_get(object, name);
    json_object_foreach(object, key, member) {
        if (g_ascii_strcasecmp(key, name) == 0)
            return member;
    }
    return NULL;
}

// A new reference, or NULL. In a list a number picks an item, from the end if it is negative, and
// a name is looked up in every item.
static json_t *follow_path(json_t *value, char *const *steps) {
    gint64 size = (gint64)json_array_size(value);
    gint64 index = 0;
    if (!value || !*steps)
        return json_incref(value);
    if (!json_is_array(value))
        return follow_path(member_named(value, *steps), steps + 1);
    if (g_ascii_string_to_signed(*steps, 10, -G_MAXINT, G_MAXINT, &index, NULL))
        return follow_path(json_array_get(value, (size_t)(index < 0 ? size + index : index)),
                           steps + 1);
    g_autoptr(json_t) list = json_array();
    for (gint64 i = 0; i < size; i++)
        if (json_array_append_new(list, follow_path(json_array_get(value, (size_t)i), steps)) != 0)
            return NULL;
    return g_steal_pointer(&list);
}

static void add_nested(json_t *object, const char *path) {
    if (!path || !strchr(path, '.') || member_named(object, path))
        return;
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    json_object_set_new(object, path, follow_path(object, steps));
}

static void add_nested_columns(json_t *object, const Columns *columns) {
    const char *field;
    json_t *paths;
    json_object_foreach(columns->chosen, field, paths) {
        for (size_t i = 0; i < json_array_size(paths); i++)
            add_nested(object, json_string_value(json_array_get(paths, i)));
    }
    for (char **name = columns->task->input.required; *name; name++)
        add_nested(object, *name);
    add_nested(object, columns->label);
}

typedef struct {
    GPtrArray *names;
    json_t *cells;
    Layout layout;
} Record;

static void record_clear(Record *record) {
    g_ptr_array_unref(record->names);
    json_decref(record->cells);
    layout_clear(&record->layout);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

// Takes the cell. `name` must outlive the record.
static void add_column(Record *record, const Columns *columns, const char *name, json_t *cell) {
    g_ptr_array_add(record->names, (char *)name);
    json_array_append_new(record->cells, cell);
    layout_clear(&record->layout);
    record->layout = layout_by_names(columns, record->names);
}

static json_t *owned_string(char *text) {
    g_autofree char *owned = text;
    return json_text_or_null(owned);
}

// The model is shown what was asked. The assistant's last message is the label, if there is no
// other.
static bool read_chats(Record *record, const Columns *columns, json_t *object, GError **error) {
    json_t *unnamed =
        member_named(object, member_named(object, "messages") ? "messages" : "conversations");
    if (record->layout.missing == columns->task->input.required[0] && chat_is_messages(unnamed))
        add_column(record, columns, columns->task->input.required[0], json_incref(unnamed));
    g_autoptr(json_t) reference = NULL;
    for (guint i = 0; i < record->layout.width; i++) {
        json_t *cell = json_array_get(record->cells, i);
        bool is_input = record->layout.fields[i] != NULL;
        if (!chat_is_messages(cell) || (!is_input && (int)i != record->layout.label))
            continue;
        if (is_input && columns->task->kind->takes_messages) // it takes them as they are
            continue;
        if (is_input && !reference)
            reference = owned_string(chat_reference(cell));
        json_array_set_new(record->cells, i,
                           owned_string((is_input ? chat_question : chat_reference)(cell)));
    }
    bool wants_label = record->layout.label < 0 &&
                       (columns->guesses_label ||
                        (columns->label && columns->label == columns->task->input.label));
    if (wants_label && json_is_string(reference))
        add_column(record, columns, columns->label ? columns->label : "label",
                   json_incref(reference));
    return !wants_label || !json_is_null(reference) || !columns->needs_label ||
           fail(
               error, ERROR_USAGE,
               "there is no column '%s', and the chat does not end in a message from the assistant. "
               "Choose the label with --label-column NAME, or none",
               columns->label);
}

static bool is_inside(const char *inner, const char *outer) {
    size_t length = strlen(outer);
    return g_ascii_strncasecmp(inner, outer, length) == 0 && inner[length] == '.';
}

static bool check_record(const Record *record, const Columns *columns, GError **error) {
    const Layout *layout = &record->layout;
    const char *label = layout->label < 0 ? "" : record->names->pdata[layout->label];
    guint by_number = 0;
    if (!layout_check(layout, columns, record->names, error))
        return false;
    for (guint i = 0; i < layout->width; i++) {
        const json_t *cell = json_array_get(record->cells, i);
        by_number += json_object_get(cell, "0") != NULL;
        if (layout->fields[i] && !json_is_string(cell) && is_inside(label, record->names->pdata[i]))
            return fail(error, ERROR_USAGE,
                        "the input column '%s' holds the label '%s', which the model must not see",
                        (char *)record->names->pdata[i], label);
    }
    return by_number < MAX(layout->width, 1) ||
           fail(error, ERROR_USAGE,
                "this holds columns, not rows; in pandas, use orient=\"records\"");
}

// The only member that is a list of objects, as in {"version": 1, "examples": [...]}; or NULL.
static json_t *wrapped_rows(json_t *object) {
    const char *name;
    json_t *member;
    json_t *rows = NULL;
    guint lists = 0;
    json_object_foreach(object, name, member) {
        bool is_list = json_is_object(json_array_get(member, 0)) && !chat_is_messages(member);
        rows = is_list ? member : rows;
        lists += is_list;
    }
    return lists == 1 ? rows : NULL;
}

bool data_add_object(Data *data, json_t *object, guint line, bool may_wrap, GError **error) {
    if (data->handler.take)
        data_set_cells(data, json_deep_copy(object));
    const TaskKind *kind = data->columns->task->kind;
    if (kind->adapt_row)
        kind->adapt_row(object, data->columns->label, data->folder);
    add_nested_columns(object, data->columns);
    g_auto(Record) record = {g_ptr_array_new(), json_array()};
    const char *name;
    json_t *cell;
    json_object_foreach(object, name, cell) {
        g_ptr_array_add(record.names, (char *)name);
        json_array_append(record.cells, cell);
    }
    record.layout = layout_by_names(data->columns, record.names);
    const json_t *rows = record.layout.matches || !may_wrap ? NULL : wrapped_rows(object);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!data_add_object(data, json_array_get(rows, i), line, false, error))
            return false;
    if (rows)
        return true;
    if (!read_chats(&record, data->columns, object, error) ||
        !check_record(&record, data->columns, error))
        return data_refuse_row(data, line, error);
    return data_add_row(data, &record.layout, record.cells, line, error);
}
