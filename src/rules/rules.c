#include "rules/rules.h"

const char *rules_input_field(const RulesInput *problem, guint index) {
    return json_text_at(problem->fields, problem->names[index]);
}

void rules_input_set_field(const RulesInput *problem, guint index, char *text) {
    json_object_set_new(problem->fields, problem->names[index], json_string(text));
    g_free(text);
}

GPtrArray *error_list_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void error_list_add(GPtrArray *messages, const char *format, ...) {
    enum { MOST_MESSAGES = 10 };
    va_list arguments;
    va_start(arguments, format);
    if (messages->len <= MOST_MESSAGES)
        g_ptr_array_add(messages, messages->len < MOST_MESSAGES
                                      ? g_strdup_vprintf(format, arguments)
                                      : g_strdup("and more"));
    va_end(arguments);
}

RulesVerdict rules_verdict_by_errors(gint64 errors, GPtrArray *messages) {
    g_ptr_array_add(messages, NULL);
    RulesVerdict verdict = {errors ? RULES_WRONG : RULES_RIGHT, (double)-errors,
                            errors ? g_strjoinv("; ", (char **)messages->pdata) : NULL};
    g_ptr_array_unref(messages);
    return verdict;
}

Grade grade_by_errors(gint64 errors, bool has_answer) {
    return (Grade){has_answer && errors == 0 ? GRADE_CORRECT : GRADE_WRONG,
                   {{"error", (double)errors, true}}};
}

json_t *metric_to_value(const Metric *metric) {
    return metric->is_count ? json_integer((json_int_t)metric->value)
                            : json_number_or_null(metric->value);
}

void move_clear(Move *move) {
    g_free(move->text);
    g_free(move->state);
    g_free(move->answer);
    g_free(move->reason);
    json_decref(move->node);
}

void rules_verdict_clear(RulesVerdict *verdict) {
    g_free(verdict->feedback);
}
