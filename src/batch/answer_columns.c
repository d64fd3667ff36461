#include "batch/answer_columns.h"

#include "base/json_exact.h"
#include "base/text.h"

#include <math.h>

// A spreadsheet's formulas and SQL both ignore the case of a name.
static void add_name(GStrvBuilder *names, GHashTable *taken, const char *wanted) {
    g_autoptr(GString) name = g_string_new(wanted);
    while (!g_hash_table_add(taken, text_folded(name->str)))
        g_string_prepend(name, "reckon_");
    g_strv_builder_add(names, name->str);
}

AnswerColumns answer_columns_new(const Task *task, const char *answer, bool has_escalation,
                                 json_t *taken) {
    AnswerColumns columns = {task->answer.schema ? schema_property_names(task->answer.schema)
                                                 : g_new0(char *, 1),
                             has_escalation};
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *key;
    json_t *unused;
    json_object_foreach(taken, key, unused) {
        g_hash_table_add(folded, text_folded(key));
    }
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **property = columns.properties; *property; property++) {
        g_autofree char *agreement = g_strconcat(*property, "_agreement", NULL);
        add_name(names, folded, *property);
        add_name(names, folded, agreement);
    }
    if (!*columns.properties)
        add_name(names, folded, text_is_blank(answer) ? "answer" : answer);
    add_name(names, folded, "agreement");
    add_name(names, folded, "status");
    add_name(names, folded, "error");
    if (has_escalation)
        add_name(names, folded, "escalated");
    columns.names = g_strv_builder_end(names);
    return columns;
}

void answer_columns_clear(AnswerColumns *columns) {
    g_strfreev(columns->properties);
    g_strfreev(columns->names);
}

static json_t *share_to_json(double share) {
    return json_number_or_null(round(share * 1e6) / 1e6);
}

// `report` and `text` are NULL for a row with no answer.
static void fill_cells(RowAnswer *answer, const AnswerColumns *columns, const SearchReport *report,
                       const char *text) {
    json_t *cells = answer->cells = json_array();
    g_autofree char *marked = text && *columns->properties ? json_mark_numbers(text, false) : NULL;
    g_autoptr(json_t) object = marked ? json_loads(marked, 0, NULL) : NULL;
    for (char **property = columns->properties; *property; property++) {
        json_t *value = json_object_get(object, *property);
        guint votes =
            report ? GPOINTER_TO_UINT(g_hash_table_lookup(report->field_votes, *property)) : 0;
        json_array_append(cells, value ? value : json_null());
        json_array_append_new(cells, share_to_json(votes ? (double)votes / report->voters : NAN));
    }
    if (!*columns->properties)
        json_array_append_new(cells, json_text_or_null(text));
    json_array_append_new(cells, share_to_json(answer->agreement));
    json_array_append_new(cells, json_string(status_names[answer->status]));
    json_array_append_new(cells, json_text_or_null(answer->message));
    if (columns->has_escalation)
        json_array_append_new(cells, json_boolean(answer->is_escalated));
}

RowAnswer row_answer_of_error(const AnswerColumns *columns, const char *message) {
    RowAnswer answer = {.status = RECKON_ERROR, .agreement = NAN, .message = g_strdup(message)};
    fill_cells(&answer, columns, NULL, NULL);
    return answer;
}

RowAnswer row_answer_of_total(const AnswerColumns *columns) {
    RowAnswer answer = {json_array(), .agreement = NAN, .is_total = true};
    for (char **name = columns->names; *name; name++)
        json_array_append_new(answer.cells, json_null());
    return answer;
}

static const char *why_unsolved(const Outcome *outcome) {
    const reckon_result *result = &outcome->result;
    if (outcome->error)
        return outcome->error->message;
    if (result->limit_message)
        return result->limit_message;
    if (result->feedback)
        return result->feedback;
    if (*result->warnings)
        return *result->warnings;
    return result->answer ? "the answer fails its check" : "the model gave no answer";
}

// An answer that does not fit the schema would put values of the wrong kind in the columns.
RowAnswer row_answer_of_run(const AnswerColumns *columns, const reckon_run *run) {
    enum { MESSAGE_CHARACTERS = 500 };
    const reckon_result *result = &run->outcome->result;
    const SearchReport *report = &run->search->report;
    const Schema *schema = run->problem->reader.schema;
    g_autofree char *misfit =
        schema && result->answer ? schema_misfit(schema, result->answer) : NULL;
    bool is_answered = result->answer && !misfit && result->status != RECKON_ERROR;
    RowAnswer answer = {.status = is_answered ? result->status : RECKON_ERROR,
                        .agreement = is_answered ? report_agreement(report) : NAN,
                        .is_escalated = report->is_escalated,
                        .is_new = result->usage->calls > 0};
    if (answer.status == RECKON_ERROR || answer.status == RECKON_UNSOLVED)
        answer.message = text_excerpt(why_unsolved(run->outcome), MESSAGE_CHARACTERS);
    fill_cells(&answer, columns, is_answered ? report : NULL, is_answered ? result->answer : NULL);
    return answer;
}

void row_answer_clear(RowAnswer *answer) {
    json_decref(answer->cells);
    g_free(answer->message);
}
