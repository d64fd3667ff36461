#include "rules/rules.h"

const char *case_input(const Case *problem, guint index) {
    return json_text_at(problem->fields, problem->names[index]);
}

void case_set_input(const Case *problem, guint index, char *text) {
    json_object_set_new(problem->fields, problem->names[index], json_string(text));
    g_free(text);
}

GPtrArray *faults_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void faults_add(GPtrArray *faults, const char *format, ...) {
    enum { MOST_FAULTS = 10 };
    va_list arguments;
    va_start(arguments, format);
    if (faults->len <= MOST_FAULTS)
        g_ptr_array_add(faults, faults->len < MOST_FAULTS ? g_strdup_vprintf(format, arguments)
                                                          : g_strdup("and more"));
    va_end(arguments);
}

Ruling ruling_by_errors(gint64 errors, GPtrArray *faults) {
    g_ptr_array_add(faults, NULL);
    Ruling ruling = {errors ? RULING_WRONG : RULING_RIGHT, (double)-errors,
                     errors ? g_strjoinv("; ", (char **)faults->pdata) : NULL};
    g_ptr_array_unref(faults);
    return ruling;
}

json_t *grade_by_errors(gint64 errors, bool has_answer) {
    return json_pack("{sbsI}", "correct", has_answer && errors == 0, "error", (json_int_t)errors);
}

void move_clear(Move *move) {
    g_free(move->text);
    g_free(move->state);
    g_free(move->answer);
    g_free(move->reason);
    json_decref(move->node);
}

void ruling_clear(Ruling *ruling) {
    g_free(ruling->fault);
}
