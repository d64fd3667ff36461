#include "api/internal.h"

#include "base/error.h"
#include "solve/outcome.h"

reckon_code reckon_run_new(reckon_run **run, reckon_engine *engine, const reckon_task *task,
                           const char *strategy, reckon_error **error) {
    GError *fault = NULL;
    Spec spec;
    *run = engine_resolve(engine, &spec, strategy, task->task, &fault) ? solver_new(engine, &spec)
                                                                       : NULL;
    return report_error(fault, error);
}

reckon_code reckon_run_set_input(reckon_run *run, const char *field, const char *text,
                                 reckon_error **error) {
    GError *fault = NULL;
    if (run->search)
        fail(&fault, ERROR_USAGE, "the run has been solved; make a new one");
    else if (field && problem_has(run->problem, field))
        fail(&fault, ERROR_USAGE, "the field '%s' is given twice, and holds one text", field);
    else
        problem_set(run->problem, field, text ? text : "", &fault);
    return report_error(fault, error);
}

void reckon_run_set_watcher(reckon_run *run, reckon_watcher *watcher, void *payload) {
    run->watcher = watcher;
    run->payload = payload;
}

void reckon_run_set_label(reckon_run *run, const char *label) {
    g_free(run->label);
    run->label = label ? g_utf8_make_valid(label, -1) : NULL;
}

void reckon_run_set_person(reckon_run *run, reckon_person *person, void *payload) {
    run->person = (Person){person, payload};
}

void reckon_run_cancel(reckon_run *run) {
    run->cancelled = true;
}

reckon_code reckon_run_solve(reckon_run *run, reckon_error **error) {
    GError *fault = NULL;
    solver_solve(run, &fault);
    return report_error(fault, error);
}

const reckon_result *reckon_run_result(const reckon_run *run) {
    return run->result ? &run->result->result : NULL;
}

const char *reckon_run_json(reckon_run *run, bool with_graph) {
    if (!run->result)
        return NULL;
    const json_t *document = run->result->document;
    g_free(run->json);
    run->json = with_graph ? graph_to_text(run->search, document)
                           : json_to_text(document, JSON_RESULT_PRECISION);
    return run->json;
}

void reckon_run_free(reckon_run *run) {
    if (!run)
        return;
    g_free(run->id);
    g_free(run->label);
    g_free(run->report);
    g_free(run->json);
    result_free(run->result);
    search_free(run->search);
    problem_free(run->problem);
    g_free(run);
}
