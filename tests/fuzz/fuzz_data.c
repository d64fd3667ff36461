#include "support.h"

#include "check/grade.h"
#include "data/data.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const tasks[] = {"math", "intersect", "merge", "crossword", "keywords"};
    const Task *task = fuzz_task(tasks[size % G_N_ELEMENTS(tasks)]);
    g_autofree char *text = fuzz_text(data, size);
    g_auto(Columns) columns = {0};
    RowSelection selection;
    row_selection_parse(&selection, text, text, NULL);
    row_selection_parse(&selection, NULL, NULL, NULL);
    columns_init(&columns, task, NULL, NULL, NULL);
    g_autoptr(Data) set = data_new("-", &columns, &selection);
    g_autoptr(GError) error = NULL;
    bool is_read = data_open(set, text, &error) && data_read(set, &error);
    g_assert(is_read == !error);
    for (guint i = 0; is_read && i < set->rows->len; i++) {
        const Row *row = &g_array_index(set->rows, Row, i);
        g_autoptr(json_t) fields = json_loads(row->fields, 0, NULL);
        g_autoptr(Problem) problem = problem_new(task);
        Label label = {row->label, row->label_form};
        if (problem_set_object(problem, fields, NULL) && problem_finish(problem, NULL))
            grade_prepare(problem, &label, NULL);
        right_answers_free(label.right);
    }
    return 0;
}
