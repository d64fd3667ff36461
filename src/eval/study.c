#include "eval/study.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

guint study_trials(const Study *study) {
    return study->data->rows->len * study->repeats * study->configs->len;
}

Trial study_trial(const Study *study, guint index) {
    guint problem = index / study->configs->len;
    return (Trial){&g_array_index(study->data->rows, Row, problem / study->repeats),
                   problem % study->repeats, index % study->configs->len};
}

reckon_run *study_new_run(const Study *study, Trial trial, GError **error) {
    const StrategyConfig *config = &g_array_index(study->configs, StrategyConfig, trial.config);
    g_autoptr(reckon_run) run = solver_new(study->engine, &config->spec);
    run->settings.seed += trial.repeat;
    run->settings.is_batch_run = true;
    run->settings.row = trial.row->fields;
    run->settings.is_trial = true;
    run->settings.keeps_apart = study->data->selection.shards > 1;
    if (config->tokens)
        run->settings.caps.of[CAP_TOKENS] = config->tokens;
    run->label = (Label){g_strdup(trial.row->label),
                         study->label_form ? study->label_form : trial.row->label_form};
    g_autoptr(json_t) fields = json_loads(trial.row->fields, 0, NULL);
    return problem_set_object(run->problem, fields, error) ? g_steal_pointer(&run) : NULL;
}

// Takes the config's name.
static bool add_config(Study *study, StrategyConfig config, const char *text, GError **error) {
    bool is_resolved = engine_resolve(study->engine, &config.spec, text, study->task, error);
    if (is_resolved && config.tokens)
        spec_fill_budget(&config.spec);
    g_array_append_val(study->configs, config);
    if (is_resolved && config.tokens > study->engine->settings.caps.of[CAP_TOKENS])
        return fail(error, ERROR_USAGE, "%s is above the tokens of --problem-budget; raise those",
                    study->equal_tokens ? "--equal-budget" : "a value of --sweep");
    return is_resolved &&
           (!spec_needs_person(&config.spec) ||
            fail(
                error, ERROR_USAGE,
                "%s has a person score thoughts, which only `solve` can ask for; name another with -s",
                config.name));
}

// `text` is NULL for the task's own.
static bool add_strategy(Study *study, const char *text, GError **error) {
    const Sweep *sweep = &study->sweep;
    const char *name = text ? text : study->task->strategies.default_spec->text;
    bool by_tokens = sweep_is_of_tokens(sweep);
    Spec spec;
    if (!engine_resolve(study->engine, &spec, text, study->task, error))
        return false;
    const Param *const *keys = text && spec.is_automatic ? NULL : spec.strategy->keys;
    if (!sweep->key || (!by_tokens && !key_find(keys, sweep->key)))
        return add_config(study, (StrategyConfig){g_strdup(name), .tokens = study->equal_tokens},
                          text, error);
    for (guint i = 0; sweep->values[i]; i++) {
        const char *value = sweep->values[i];
        StrategyConfig config = {by_tokens ? g_strdup_printf("%s at %s tokens", name, value)
                                           : sweep_spec(sweep, name, i),
                                 .tokens = by_tokens ? (guint)g_ascii_strtoull(value, NULL, 10)
                                                     : study->equal_tokens,
                                 .family = name, .value = value};
        if (!add_config(study, config, by_tokens ? text : config.name, error))
            return false;
    }
    return true;
}

static bool add_strategies(Study *study, const GPtrArray *specs, GError **error) {
    if (study->equal_tokens && sweep_is_of_tokens(&study->sweep))
        return fail(error, ERROR_USAGE,
                    "--equal-budget cannot go with a sweep of tokens; leave one out");
    bool is_swept = false;
    for (guint i = 0; i < (specs ? specs->len : 1); i++) {
        if (!add_strategy(study, specs ? specs->pdata[i] : NULL, error))
            return false;
        is_swept |=
            g_array_index(study->configs, StrategyConfig, study->configs->len - 1).family != NULL;
    }
    return is_swept || !study->sweep.key ||
           fail(error, ERROR_USAGE, "--sweep: none of the strategies takes '%s'", study->sweep.key);
}

static void config_clear(StrategyConfig *config) {
    g_free(config->name);
}

guint study_family_size(const Study *study, guint index) {
    bool is_swept =
        g_array_index(study->configs, StrategyConfig, index % study->configs->len).family;
    return is_swept ? g_strv_length(study->sweep.values) : 1;
}

Grade study_grade_of_no_answer(const reckon_run *run) {
    RulesInput facts = problem_rules_input(run->problem);
    bool by_rules = facts.rules->grade && !task_has_grader(run->problem->task);
    return by_rules ? facts.rules->grade(&facts, NULL, run->label.text, NULL) : (Grade){0};
}

// The task's own figures: those of its rules, its commands' scores and its judge's ratings.
static json_t *metric_names(const reckon_run *run, bool can_grade) {
    const Task *task = run->problem->task;
    Grade grade = study_grade_of_no_answer(run);
    json_t *names = json_array();
    for (const Metric *metric = grade.metrics; metric->name; metric++)
        json_array_append_new(names, json_string(metric->name));
    if (task_has_grader(task) ||
        ((task_has_users_check(task) || task->rules->has_nodes) && task->scoring.goal == GOAL_BEST))
        json_append_printf(names, "score");
    if (!can_grade && task_has_check(task))
        json_append_printf(names, "passed");
    if (task->scoring.ratings && task->scoring.ratings[1])
        json_append_printf(names, "model_score");
    for (char **rating = task->scoring.ratings; rating && *rating; rating++)
        json_append_printf(names, "model_%s", *rating);
    return names;
}

static bool check_row(Study *study, const Row *row, GError **error) {
    for (guint config = 0; config < study->configs->len; config++) {
        g_autoptr(reckon_run) run = study_new_run(study, (Trial){row, 0, config}, error);
        if (!run || !solver_check_problem(run, error))
            return data_locate(study->data, row->line, error);
        if (row != (Row *)study->data->rows->data)
            continue;
        if (!solver_check_prerequisites(run, true, error))
            return false;
        study->can_grade = task_has_grader(study->task) || study->data->has_labels ||
                           run->problem->has_exact_check;
        json_decref(study->metrics);
        study->metrics = metric_names(run, study->can_grade);
    }
    return true;
}

// The label 2 may be the third option, or the option "2". Its column often leaves no doubt.
static LabelForm form_of_choice_labels(const Study *study) {
    bool may_be_indexes = true;
    bool may_be_texts = true;
    for (guint i = 0; i < study->data->rows->len; i++) {
        const Row *row = &g_array_index(study->data->rows, Row, i);
        g_autoptr(reckon_run) run = row->label ? study_new_run(study, (Trial){row}, NULL) : NULL;
        if (!run || !problem_finish(run->problem, NULL))
            continue;
        AnswerReader reader = run->problem->reader;
        may_be_indexes &= label_can_be(&reader, row->label, LABEL_INDEX);
        may_be_texts &= label_can_be(&reader, row->label, LABEL_OPTION_TEXT);
    }
    return may_be_indexes == may_be_texts ? LABEL_WRITTEN
           : may_be_indexes               ? LABEL_INDEX
                                          : LABEL_OPTION_TEXT;
}

bool study_prepare(Study *study, const GPtrArray *specs, GError **error) {
    study->configs = g_array_new(FALSE, FALSE, sizeof(StrategyConfig));
    study->metrics = json_array();
    g_array_set_clear_func(study->configs, (GDestroyNotify)config_clear);
    if (!add_strategies(study, specs, error))
        return false;
    const GArray *rows = study->data->rows;
    if ((double)rows->len * study->repeats * study->configs->len > LIMIT_TRIALS)
        return fail(
            error, ERROR_USAGE,
            "rows times repeats times strategies is past the limit of %d; take fewer with --rows or --shard",
            LIMIT_TRIALS);
    if (study->task->answer.reader.type == ANSWER_CHOICE)
        study->label_form = form_of_choice_labels(study);
    for (guint i = 0; i < rows->len; i++)
        if (!check_row(study, &g_array_index(rows, Row, i), error))
            return false;
    return true;
}

void study_clear(Study *study) {
    g_clear_pointer(&study->configs, g_array_unref);
    json_decref(study->metrics);
    sweep_clear(&study->sweep);
}

double study_most_calls(const Study *study, guint config) {
    double calls = 0;
    for (guint i = 0; i < study->data->rows->len; i++) {
        Trial trial = {&g_array_index(study->data->rows, Row, i), 0, config};
        g_autoptr(reckon_run) run = study_new_run(study, trial, NULL);
        g_autoptr(GError) error = NULL;
        solver_check_problem(run, &error);
        calls += MIN(run->estimate.most_calls, run->estimate.call_cap);
    }
    return calls * study->repeats;
}
