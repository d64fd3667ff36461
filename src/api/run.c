#include "api/api.h"

#include "base/error.h"
#include "base/text.h"
#include "kinds/files/files.h"
#include "solve/own_strategy.h"

reckon_code reckon_run_new(reckon_run **run, reckon_engine *engine, const reckon_task *task,
                           const char *strategy, reckon_error **error) {
    GError *failure = NULL;
    Spec spec;
    *run = engine_resolve(engine, &spec, strategy, task->task, &failure) ? solver_new(engine, &spec)
                                                                         : NULL;
    return report_error(failure, error);
}

reckon_code reckon_run_set_input(reckon_run *run, const char *field, const char *text,
                                 reckon_error **error) {
    GError *failure = NULL;
    if (run->search)
        fail(&failure, ERROR_USAGE, "the run has been solved; make a new one");
    else if (field && problem_has(run->problem, field, false))
        fail(&failure, ERROR_USAGE,
             "the field '%s' is given twice, and holds one text; give it once", field);
    else
        problem_set(run->problem, field, text ? text : "", &failure);
    return report_error(failure, error);
}

reckon_code reckon_run_add_file(reckon_run *run, const char *field, const char *name,
                                const char *text, reckon_error **error) {
    GError *failure = NULL;
    if (run->search)
        fail(&failure, ERROR_USAGE, "the run has been solved; make a new one");
    else if (problem_has(run->problem, field, true))
        fail(&failure, ERROR_USAGE,
             "the field '%s' is given twice, and holds one text; give it once", field);
    else
        problem_add_file(run->problem, field, name, text, &failure);
    return report_error(failure, error);
}

reckon_code reckon_run_set_json(reckon_run *run, const char *json, reckon_error **error) {
    GError *failure = NULL;
    if (run->search)
        fail(&failure, ERROR_USAGE, "the run has been solved; make a new one");
    else
        problem_set_json(run->problem, json, &failure);
    return report_error(failure, error);
}

void reckon_run_set_watcher(reckon_run *run, reckon_watcher *watcher, void *payload) {
    run->watcher = watcher;
    run->payload = payload;
}

void reckon_run_set_label(reckon_run *run, const char *label) {
    g_free(run->label.text);
    run->label.text = label ? g_utf8_make_valid(label, -1) : NULL;
}

void reckon_run_set_person(reckon_run *run, reckon_person *person, void *payload) {
    run->person = (Person){person, payload};
}

reckon_code reckon_run_use(reckon_run *run, const reckon_observer_table *observer,
                           reckon_error **error) {
    GError *failure = NULL;
    if (!table_check_version(observer->version, &failure))
        return report_error(failure, error);
    g_array_append_vals(run->tables, observer, 1);
    if (observer->watch)
        reckon_run_set_watcher(run, observer->watch, observer->payload);
    if (observer->score)
        reckon_run_set_person(run, observer->score, observer->payload);
    return RECKON_OK;
}

reckon_code reckon_run_set_option(reckon_run *run, const char *name, const char *value,
                                  reckon_error **error) {
    GError *failure = NULL;
    solver_set_option(run, name, value, &failure);
    return report_error(failure, error);
}

reckon_code reckon_run_add_message(reckon_run *run, const char *role, const char *text,
                                   reckon_error **error) {
    const char *const names[] = {
        [ROLE_SYSTEM] = "system", [ROLE_USER] = "user", [ROLE_ASSISTANT] = "assistant", NULL};
    GError *failure = NULL;
    if (text_index(role, names) < 0) {
        fail_unknown(&failure, "role", role, names);
        return report_error(failure, error);
    }
    if (!run->conversation)
        run->settings.sampling.context = run->conversation = request_new();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    request_add_message(run->conversation, text_index(role, names), valid);
    return RECKON_OK;
}

const char *reckon_run_id(const reckon_run *run) {
    return run->id;
}

reckon_code reckon_run_estimate(reckon_run *run, const reckon_estimate **estimate,
                                reckon_error **error) {
    GError *failure = NULL;
    *estimate = solver_check_problem(run, &failure) ? &run->estimate : NULL;
    return report_error(failure, error);
}

reckon_code reckon_run_plan(reckon_run *run, bool as_json, const char **report,
                            reckon_error **error) {
    GError *failure = NULL;
    g_free(run->report);
    *report = run->report = solver_plan(run, as_json, &failure);
    return report_error(failure, error);
}

reckon_code reckon_run_rehearse(reckon_run *run, const char **report, int64_t *errors,
                                reckon_error **error) {
    GError *failure = NULL;
    guint count = 0;
    g_free(run->report);
    *report = run->report = solver_lint_task(run, &count, &failure);
    *errors = count;
    return report_error(failure, error);
}

void reckon_run_cancel(reckon_run *run) {
    run->cancelled = true;
}

reckon_code reckon_run_solve(reckon_run *run, reckon_error **error) {
    GError *failure = NULL;
    solver_solve(run, &failure);
    return report_error(failure, error);
}

reckon_code reckon_run_write(reckon_run *run, reckon_error **error) {
    GError *failure = NULL;
    files_write(run->problem->task, run->outcome ? run->outcome->check : NULL, &failure);
    return report_error(failure, error);
}

const char *reckon_status_name(reckon_status status) {
    return status_names[MIN(status, RECKON_ERROR)];
}

const reckon_result *reckon_run_result(const reckon_run *run) {
    return run->outcome ? &run->outcome->result : NULL;
}

const char *reckon_run_json(reckon_run *run, bool with_graph) {
    if (!run->outcome)
        return NULL;
    const json_t *document = outcome_document(run->outcome);
    g_free(run->json);
    run->json = with_graph ? graph_to_text(run->search, document)
                           : json_to_text(document, json_precision_of(document));
    return run->json;
}

const reckon_thought *reckon_run_thought_at(reckon_run *run, size_t index) {
    if (!run->search || index >= run->search->graph->in_added_order->len)
        return NULL;
    run->thought =
        thought_for_program(run->search, run->search->graph->in_added_order->pdata[index]);
    return &run->thought;
}

void reckon_run_free(reckon_run *run) {
    solver_free(run);
}
