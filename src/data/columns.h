// Which columns of a data set hold the input's fields and the label.
#pragma once

#include "task/kind.h"

typedef struct {
    const Task *task;
    json_t *chosen;    // a field's name to the list of columns that the user chose for it
    const char *label; // NULL for none
    bool needs_label;
    bool guesses_label; // nothing else could grade, so a column with a usual name will do
} Columns;

// `inputs` are [FIELD=]COLUMN, and `label` a column or "none". Either may be NULL.
bool columns_init(Columns *columns, const Task *task, const GPtrArray *inputs, const char *label,
                  GError **error);
void columns_clear(Columns *columns);

// Whether the task asks one question of every row, and no column was chosen for that.
bool columns_take_whole_row(const Columns *columns);

typedef struct {
    const char **fields; // by column: the field that it gives, or NULL
    int label, id;       // columns, or -1
    guint width;
    guint matches;       // fields and label found
    const char *missing; // the first column that is needed and not there
    const char *doubled; // one that is there twice, or is both an input and the label
    // The names of the columns, where several give one field together, as "name: text" lines.
    const GPtrArray *joined;
} Layout;

// `names` must outlive the layout.
Layout layout_by_names(const Columns *columns, const GPtrArray *names);

// For rows without names: the fields in order, then the label.
Layout layout_by_position(const Columns *columns, guint width);

// Fails with what is missing or doubled. `names` may be NULL.
bool layout_check(const Layout *layout, const Columns *columns, const GPtrArray *names,
                  GError **error);
void layout_clear(Layout *layout);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Columns, columns_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)
