#include "batch/batch_summary.h"

#include "base/text.h"

#include <math.h>

enum { MOST_DOUBTFUL_NAMED = 10, MOST_ERRORS_NAMED = 3, MOST_CHOICES_SHOWN = 30 };

BatchCounts batch_counts_new(const Task *task, double min_agreement) {
    BatchCounts counts = {min_agreement,
                          .choices = task->answer.reader.choices ? json_object() : NULL,
                          .first_doubtful = json_array(), .first_errors = json_array()};
    for (char **choice = task->answer.reader.choices; choice && *choice; choice++)
        json_object_set_new(counts.choices, *choice, json_integer(0));
    return counts;
}

void batch_counts_add(BatchCounts *counts, guint row, const RowAnswer *answer) {
    counts->totals += answer->is_total;
    if (answer->is_total)
        return;
    const char *text = json_string_value(json_array_get(answer->cells, 0));
    json_t *rows = text ? json_object_get(counts->choices, text) : NULL;
    if (rows)
        json_integer_set(rows, json_integer_value(rows) + 1);
    counts->statuses[answer->status]++;
    counts->measured += !isnan(answer->agreement);
    counts->escalated += answer->is_escalated;
    if (agreement_is_below(answer->agreement, counts->min_agreement) &&
        counts->doubtful++ < MOST_DOUBTFUL_NAMED)
        json_array_append_new(counts->first_doubtful, json_integer(row));
    if (answer->message && json_array_size(counts->first_errors) < MOST_ERRORS_NAMED)
        json_array_append_new(counts->first_errors, json_pack("{siso}", "row", row, "message",
                                                              json_text_or_null(answer->message)));
}

json_t *batch_counts_to_json(const BatchCounts *counts) {
    const guint *statuses = counts->statuses;
    return json_pack("{si si si sf so sO si sO? sO si}", "answered",
                     statuses[RECKON_SOLVED] + statuses[RECKON_UNVERIFIED], "unsolved",
                     statuses[RECKON_UNSOLVED], "errors", statuses[RECKON_ERROR], "min_agreement",
                     counts->min_agreement, "doubtful",
                     counts->measured ? json_integer(counts->doubtful) : json_null(),
                     "first_doubtful", counts->first_doubtful, "escalated", counts->escalated,
                     "choices", counts->choices, "first_errors", counts->first_errors, "totals",
                     counts->totals);
}

void batch_counts_clear(BatchCounts *counts) {
    json_decref(counts->choices);
    json_decref(counts->first_doubtful);
    json_decref(counts->first_errors);
}

static int count_at(const json_t *object, const char *key) {
    return (int)json_count_at(object, key);
}

static void append_choices(GString *text, json_t *choices) {
    const char *choice;
    json_t *rows;
    json_object_foreach(json_object_size(choices) <= MOST_CHOICES_SHOWN ? choices : NULL, choice,
                        rows) {
        g_string_append_printf(text, "%7d  %s\n", (int)json_integer_value(rows), choice);
    }
}

static void append_doubt(GString *text, const json_t *summary) {
    const json_t *rows = json_object_get(summary, "first_doubtful");
    double bar = json_number_value(json_object_get(summary, "min_agreement"));
    int count = count_at(summary, "doubtful");
    if (json_is_null(json_object_get(summary, "doubtful"))) {
        g_string_append(text,
                        "No vote was taken, so no row has an agreement; -s cot-sc takes one.\n");
    } else if (!count) {
        g_string_append_printf(text, "No row has an agreement below %g.\n", bar);
    } else {
        g_string_append_printf(text, "%d row%s an agreement below %g, and %s worth a look: row%s ",
                               count, count == 1 ? " has" : "s have", bar,
                               count == 1 ? "is" : "are", text_plural(count));
        for (size_t i = 0; i < json_array_size(rows); i++)
            g_string_append_printf(text, "%s%d", i ? ", " : "",
                                   (int)json_integer_value(json_array_get(rows, i)));
        g_string_append(text, count > MOST_DOUBTFUL_NAMED ? " and others.\n" : ".\n");
    }
}

static void append_errors(GString *text, const json_t *summary) {
    enum { MESSAGE_CHARACTERS = 200 };
    const json_t *errors = json_object_get(summary, "first_errors");
    int failed = count_at(summary, "errors");
    int unsolved = count_at(summary, "unsolved");
    if (failed)
        g_string_append_printf(text, "%d row%s could not be answered.\n", failed,
                               text_plural(failed));
    if (unsolved)
        g_string_append_printf(text, "%d row%s an answer that fails its check.\n", unsolved,
                               unsolved == 1 ? " has" : "s have");
    for (size_t i = 0; i < json_array_size(errors); i++) {
        const json_t *error = json_array_get(errors, i);
        g_autofree char *message = text_excerpt(json_text_at(error, "message"), MESSAGE_CHARACTERS);
        g_string_append_printf(text, "  row %d: %s\n", count_at(error, "row"), message);
    }
}

char *batch_text(const json_t *summary) {
    int rows = count_at(summary, "rows");
    int escalated = count_at(summary, "escalated");
    int totals = count_at(summary, "totals");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Answered %d of %d row%s of %s.\n", count_at(summary, "answered"), rows,
                    text_plural(rows), json_text_at(summary, "data"));
    if (count_at(summary, "answered"))
        append_choices(text, json_object_get(summary, "choices"));
    if (totals)
        g_string_append_printf(text, "%d row%s of totals got no answer.\n", totals,
                               text_plural(totals));
    if (escalated)
        g_string_append_printf(text, "%d row%s went to the second model.\n", escalated,
                               text_plural(escalated));
    if (count_at(summary, "answered"))
        append_doubt(text, summary);
    append_errors(text, summary);
    return g_string_free(text, FALSE);
}
