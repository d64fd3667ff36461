#include "eval/trial_result.h"

#include "base/error.h"

#include <math.h>

// A run with no answer gets what no answer deserves.
static Metric metric_named(const reckon_run *run, const Grade *grade, const char *name) {
    const Task *task = run->problem->task;
    const SearchReport *report = &run->search->report;
    const Check *check = run->outcome->check;
    bool is_rated = run->outcome->answer && report->ratings;
    double unrated = run->outcome->answer ? NAN : 0;
    for (guint i = 0; task->scoring.ratings && task->scoring.ratings[i]; i++) {
        g_autofree char *own = g_strconcat("model_", task->scoring.ratings[i], NULL);
        if (g_str_equal(name, own))
            return (Metric){name, is_rated ? report->ratings[i] : unrated};
    }
    if (g_str_equal(name, "model_score"))
        return (Metric){name, is_rated ? report->model_score : unrated};
    for (const Metric *metric = grade->metrics; metric->name; metric++)
        if (g_str_equal(name, metric->name))
            return *metric;
    if (g_str_equal(name, "passed"))
        return (Metric){name, check && check->outcome >= CHECK_ABSENT, true};
    bool has_score = g_str_equal(name, "score") && check && !task_has_grader(task);
    return (Metric){name, has_score ? check->score : NAN};
}

// Why there is no answer.
static const char *find_obstacle(const Outcome *outcome) {
    static const ThoughtStatus obstacles[] = {THOUGHT_TRUNCATED, THOUGHT_REFUSED, THOUGHT_FAILED,
                                              THOUGHT_UNREADABLE};
    if (outcome->result.stop == RECKON_STOP_BUDGET)
        return "budget";
    const char *commonest = "no_answer";
    guint most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        guint count = outcome->statuses[obstacles[i]];
        commonest = count > most ? thought_status_name(obstacles[i]) : commonest;
        most = MAX(most, count);
    }
    return commonest;
}

static const char *class_failure(const reckon_run *run) {
    GradeVerdict verdict = run->outcome->grade.verdict;
    const reckon_result *result = &run->outcome->result;
    const char *of_trace = run->search->report.failure_class;
    if (verdict == GRADE_CORRECT)
        return NULL;
    if (run->outcome->error)
        return "error";
    if (verdict == GRADE_NONE)
        return "interrupted";
    if (of_trace)
        return of_trace;
    if (!result->answer)
        return find_obstacle(run->outcome);
    if (result->status == RECKON_UNSOLVED)
        return run->search->report.is_incomplete ? "incomplete" : "rejected";
    if (verdict == GRADE_UNKNOWN)
        return NULL;
    return result->status == RECKON_SOLVED ? "passed_but_wrong" : "wrong";
}

// A prompt that is too long is the strategy's own doing.
static bool is_spoilt(const reckon_run *run) {
    const Outcome *outcome = run->outcome;
    if (outcome->error)
        return !error_is(outcome->error, ERROR_OVERFLOW);
    return outcome->statuses[THOUGHT_REFUSED] || error_is(run->search->failure, ERROR_CALL) ||
           error_is(run->search->failure, ERROR_BAD_REQUEST);
}

static GArray *common_figures(const Outcome *outcome, bool is_correct, bool any_correct) {
    const reckon_result *result = &outcome->result;
    const Usage *sent = &outcome->facts.spending.sent;
    const Usage *reused = &outcome->facts.spending.reused;
    double figures[FIRST_METRIC] = {
        [CORRECT] = is_correct,
        [ANY_CORRECT] = any_correct,
        [SECONDS] = result->seconds,
        [THOUGHTS] = (double)result->thoughts,
        [VISITED] = (double)result->visited,
        [HOPS] = (double)result->hops,
        [VOLUME] = (double)result->volume,
        [CALLS] = (double)result->usage->calls,
        [CACHED_CALLS] = (double)result->usage->cached_calls,
        [PROMPT_TOKENS] = (double)result->usage->prompt_tokens,
        [COMPLETION_TOKENS] = (double)result->usage->completion_tokens,
        [REASONING_TOKENS] = (double)(sent->reasoning_tokens + reused->reasoning_tokens),
        [REUSED_PROMPT_TOKENS] = (double)(sent->reused_tokens + reused->reused_tokens),
        [NEW_TOKENS] = (double)(sent->prompt_tokens + sent->completion_tokens),
        [ESTIMATED] = result->usage->estimated,
        [COST] = result->usage->cost_usd,
        [NEW_COST] = result->usage->new_cost_usd,
    };
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), figures, FIRST_METRIC);
}

static void add_metrics(TrialResult *result, const reckon_run *run, const json_t *names) {
    Grade grade = run->outcome->grade;
    if (grade.verdict == GRADE_NONE && json_array_size(names))
        grade = study_grade_of_no_answer(run);
    for (size_t i = 0; i < json_array_size(names); i++) {
        Metric metric = metric_named(run, &grade, json_string_value(json_array_get(names, i)));
        double figure = isfinite(metric.value) ? metric.value : NAN;
        json_object_set_new(result->row, metric.name, metric_to_value(&metric));
        g_array_append_val(result->figures, figure);
    }
}

static json_t *row_of(const Study *study, Trial trial, Outcome *outcome,
                      const TrialResult *result) {
    static const char *const copied[] = {
        "strategy",  "seed",       "run",      "status",  "stop", "input",  "answer",
        "usage",     "seconds",    "thoughts", "visited", "hops", "volume", "first_wrong_step",
        "agreement", "confidence", "escalated"};
    const json_t *document = outcome_document(outcome);
    json_t *row =
        json_pack("{siso}", "row", trial.row->number, "id", json_text_or_null(trial.row->id));
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++) {
        json_t *value = json_object_get(document, copied[i]);
        json_object_set(row, copied[i], value ? value : json_null());
    }
    json_object_update_new(
        row, json_pack("{so so so so so}", "label", json_text_or_null(trial.row->label), "correct",
                       study->can_grade ? json_boolean(trial_figure(result, CORRECT)) : json_null(),
                       "any_correct",
                       study->can_grade ? json_boolean(outcome->any_correct) : json_null(),
                       "failure", json_text_or_null(result->failure), "message",
                       json_text_or_null(outcome->error ? outcome->error->message : NULL)));
    json_object_set(row, "models", json_object_get(document, "models"));
    if (study->sweep.key)
        json_object_set_new(
            row, "sweep",
            json_text_or_null(g_array_index(study->configs, StrategyConfig, trial.config).value));
    return row;
}

TrialResult *trial_result_new(const Study *study, Trial trial, const reckon_run *run) {
    Outcome *outcome = run->outcome;
    const SearchReport *report = &run->search->report;
    bool is_correct = outcome->grade.verdict == GRADE_CORRECT;
    TrialResult *result = g_new(TrialResult, 1);
    *result = (TrialResult){.figures = common_figures(outcome, study->can_grade && is_correct,
                                                      study->can_grade && outcome->any_correct),
                            .status = outcome->result.status,
                            .failure = class_failure(run),
                            .first_wrong_step = outcome->first_wrong_step,
                            .votes = report->votes,
                            .voters = report->voters,
                            .agreement = outcome->answer ? report_agreement(report) : NAN,
                            .is_escalated = report->is_escalated,
                            .is_spoilt = is_spoilt(run)};
    result->facts = outcome->facts;
    result->facts.id = NULL;
    result->row = row_of(study, trial, outcome, result);
    add_metrics(result, run, study->metrics);
    return result;
}

void trial_result_free(TrialResult *result) {
    if (!result)
        return;
    json_decref(result->row);
    g_array_unref(result->figures);
    g_free(result);
}
