#include "data/data.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/named_numbers.h"
#include "base/text.h"
#include "base/url.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static void row_clear(Row *row) {
    g_free(row->fields);
    g_free(row->label);
    g_free(row->id);
}

Data *data_new(const char *name, const Columns *columns, const RowSelection *selection) {
    Data *data = g_new(Data, 1);
    *data = (Data){g_strdup(name),   g_path_get_dirname(name),
                   columns,          *selection,
                   .descriptor = -1, .rows = g_array_new(FALSE, FALSE, sizeof(Row))};
    g_array_set_clear_func(data->rows, (GDestroyNotify)row_clear);
    return data;
}

void data_free(Data *data) {
    g_array_unref(data->rows);
    g_clear_pointer(&data->stream, text_stream_free);
    g_clear_pointer(&data->workbook, workbook_free);
    if (data->descriptor >= 0)
        close(data->descriptor);
    json_decref(data->headings);
    json_decref(data->cells);
    g_free(data->text);
    g_free(data->name);
    g_free(data->folder);
    g_free(data);
}

const char *data_title(const Data *data) {
    return strcmp(data->name, "-") ? data->name : "standard input";
}

bool data_locate(const Data *data, guint line, GError **error) {
    g_prefix_error(error, "%s:%u: ", data_title(data), line);
    return false;
}

// NULL for an empty cell.
static char *cell_text(const json_t *cells, int column) {
    const json_t *cell = column < 0 ? NULL : json_array_get(cells, (size_t)column);
    if (json_is_string(cell) && !json_marked_number(cell))
        return text_is_blank(json_string_value(cell)) ? NULL : g_strdup(json_string_value(cell));
    return cell && !json_is_null(cell) ? json_to_exact_text(cell, JSON_REAL_PRECISION(15)) : NULL;
}

static void add_field(json_t *fields, const Task *task, const char *field, json_t *cell) {
    if (field != task->input.repeated) {
        json_object_set(fields, field, cell);
        return;
    }
    if (!json_object_get(fields, field))
        json_object_set_new(fields, field, json_array());
    json_array_append(json_object_get(fields, field), cell);
}

// A data set may be anyone's, and the server at a URL would be sent the user's own credentials.
static bool resolve_path(const Data *data, json_t *fields, GError **error) {
    const char *field = data->columns->task->kind->path_field;
    const char *path = field ? json_text_at(fields, field) : NULL;
    if (path && url_has_scheme(path))
        return fail(error, ERROR_USAGE,
                    "a row cannot name a URL, as that server would be sent your credentials; "
                    "give it with --field %s=URL, or under the task's key 'fixed'",
                    field);
    g_autofree char *whole =
        path && !g_path_is_absolute(path) ? g_build_filename(data->folder, path, NULL) : NULL;
    if (whole)
        json_object_set_new(fields, field, json_text_or_null(whole));
    return true;
}

static json_t *joined_cells(const Layout *layout, const json_t *cells, const char *field) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < layout->width; i++) {
        g_autofree char *text = layout->fields[i] == field ? cell_text(cells, (int)i) : NULL;
        g_autofree char *name = text_squeezed(layout->joined->pdata[i]);
        if (text)
            g_string_append_printf(lines, "%s%s%s%s", lines->len ? "\n" : "", name,
                                   *name ? ": " : "", text);
    }
    return json_string(lines->str);
}

static json_t *fields_of(const Data *data, const Layout *layout, const json_t *cells) {
    const Task *task = data->columns->task;
    json_t *fields = json_object();
    for (guint i = 0; i < MIN(layout->width, json_array_size(cells)); i++)
        if (layout->fields[i] && !json_object_get(task->input.fixed, layout->fields[i]))
            add_field(fields, task, layout->fields[i], json_array_get(cells, i));
    if (layout->joined)
        json_object_set_new(fields, task->input.required[0],
                            joined_cells(layout, cells, task->input.required[0]));
    return fields;
}

void data_set_cells(Data *data, json_t *cells) {
    json_decref(data->cells);
    data->cells = cells;
}

static bool hand_on(Data *data, guint line, json_t *fields, const GError *fault) {
    return data->handler.take(
        &(StreamedRow){data->count, line, data->cells, fields, fault, data->is_total},
        data->handler.payload);
}

// The same for a row that has been counted.
static bool refuse_counted_row(Data *data, guint line, GError **error) {
    if (!data->handler.take)
        return data_locate(data, line, error);
    g_autoptr(GError) fault = g_steal_pointer(error);
    return !row_selection_has(&data->selection, data->count) || hand_on(data, line, NULL, fault);
}

bool data_refuse_row(Data *data, guint line, GError **error) {
    data->count++;
    return refuse_counted_row(data, line, error);
}

bool data_add_row(Data *data, const Layout *layout, const json_t *cells, guint line,
                  GError **error) {
    if (!row_selection_has(&data->selection, ++data->count))
        return true;
    if (data->rows->len == LIMIT_TRIALS)
        return fail(error, ERROR_USAGE, "there are more rows than the limit of %d; split the file",
                    LIMIT_TRIALS);
    g_autoptr(json_t) fields = fields_of(data, layout, cells);
    if (!resolve_path(data, fields, error))
        return refuse_counted_row(data, line, error);
    g_autofree char *text = json_to_shortest_text(fields, 0);
    const json_t *label = layout->label < 0 ? NULL : json_array_get(cells, (size_t)layout->label);
    if (json_has_marked_escape(text) || json_has_marked_escape(json_string_value(label)))
        return fail(
                   error, ERROR_USAGE,
                   "the %s holds \\u0000 or half of a surrogate pair, which is not text; remove it",
                   json_has_marked_escape(text) ? "input" : "label") ||
               refuse_counted_row(data, line, error);
    if (data->handler.take)
        return hand_on(data, line, fields, NULL);
    Row row = {data->count, line, g_strdup(text), cell_text(cells, layout->label),
               cell_text(cells, layout->id)};
    if (row.label && !json_is_string(label))
        row.label_form = LABEL_TYPED;
    else if (data->has_semicolons)
        row.label_form = LABEL_DECIMAL_COMMA;
    g_array_append_val(data->rows, row);
    data->has_labels |= row.label != NULL;
    bool may_lack_label =
        layout->label < 0 || (data->columns->label && !data->columns->needs_label);
    return row.label || may_lack_label ||
           fail(error, ERROR_USAGE, "the label is empty; fill it in, or delete the row") ||
           data_locate(data, line, error);
}

bool data_check_count(const Data *data, GError **error) {
    if (!data->count)
        return fail(error, ERROR_USAGE, "%s has no rows; add some, or name another file",
                    data_title(data));
    return data->selection.first <= data->count ||
           fail(error, ERROR_USAGE, "--rows starts at %u, and %s has %u row%s; lower it",
                data->selection.first, data->name, data->count, text_plural(data->count));
}

bool data_generate(Data *data, const char *recipe, GError **error) {
    enum { COUNT, SIZE, SEED, MOST_SIZE = 100000, MOST_ITEMS = 100000000 };
    static const char *const names[] = {"count", "size", "seed", NULL};
    const Task *task = data->columns->task;
    double values[3] = {0};
    if (!task->rules->generate_problem)
        return fail(
            error, ERROR_USAGE,
            "--generate needs the rules of game24, sort or intersect; give task %s a data file",
            task->name);
    if (!pairs_read_numbers(recipe, names, true, values, error))
        return false;
    if (values[COUNT] < 1 || values[COUNT] > LIMIT_TRIALS || values[SIZE] > MOST_SIZE ||
        values[COUNT] * values[SIZE] > MOST_ITEMS || values[SEED] > G_MAXUINT32)
        return fail(
            error, ERROR_USAGE,
            "--generate takes a count from 1 to %d, a size up to %d (%d items in all) and a seed of 32 bits",
            LIMIT_TRIALS, MOST_SIZE, MOST_ITEMS);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)values[SEED]);
    for (guint row = 1; row <= MIN((guint)values[COUNT], data->selection.last); row++) {
        g_auto(GStrv) fields = task->rules->generate_problem(random, (guint)values[SIZE]);
        g_autoptr(json_t) cells = json_from_strv(fields);
        g_auto(Layout) layout = layout_by_position(data->columns, g_strv_length(fields));
        if (!data_add_row(data, &layout, cells, row, error))
            return false;
    }
    return data_check_count(data, error);
}
