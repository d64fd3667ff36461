// The rows are shuffled, and a quarter of them are set aside. The others are labelled, a few at a
// time, until they or a share of the budget run out. Two heads are fitted, one to hidden states and
// one to counts of words. Then the strategy solves the rows that were set aside with each judge in
// turn, as far as the budget goes. Small puzzles share states, so
// one of those judges is the head fitted anew, without the states that the rows in play can reach.
// Replies and hidden states are in the store, so a second run retraces the first at little cost.
#include "learn/learning.h"

#include "base/error.h"
#include "eval/distinct_questions.h"
#include "eval/rounds.h"
#include "learn/comparison.h"
#include "learn/ridge.h"

#include <math.h>

enum {
    LEAST_ROWS = 4,
    MOST_HELD_OUT = 100, // rows
    MOST_EXAMPLES = 8000,
    ENOUGH_EXAMPLES = 1000, // fewer rows each give more states, up to this many in all
    LEAST_STATES = 16,      // of one problem
    MOST_STATES_EACH = 64,
    FIRST_ROUND = 2,  // rows, which show what one costs
    JUDGED_ROUND = 4, // rows
};
static const double LABELLING_SHARE = 0.6; // of each cap of the budget
static const double FITTING_SHARE = 0.75;  // of its seconds, by the end of the fitting

typedef struct {
    Rounds rounds;
    const StrategyConfig *base; // the strategy, with the model's own judge
    LessonPlan plan;
    guint training_rows; // the first of the rounds' rows
    Lesson **slots;      // for the round that is being labelled, by trial
    Amounts spent; // on labelling; stored replies count, so that a resumed run plans as the first
    GPtrArray *lessons; // Lesson, of the training rows
    guint examples;     // in those
} Learning;

static bool resolve_base(char **base, const reckon_engine *engine, const Task *task,
                         const char *text, GError **error) {
    Spec spec;
    g_free(*base);
    *base = spec_text_with(text, evaluate_key.name, "logprob");
    return engine_resolve(engine, &spec, *base, task, error);
}

// Rules that score the end of every path tell better from worse, although nothing is right.
static bool goes_by_score(const Study *study) {
    const Spec *spec = &g_array_index(study->configs, StrategyConfig, 0).spec;
    return !study->can_grade && study->task->rules->has_nodes &&
           study->task->scoring.goal == GOAL_BEST && spec_judges(spec) == JUDGES_STATES;
}

bool learning_prepare(reckon_eval *eval, reckon_engine *engine, GError **error) {
    const Task *task = eval->study.task;
    GPtrArray **strategies = &eval->options->values[OPTION_STRATEGIES];
    if (options_text(eval->options, OPTION_SWEEP) || options_text(eval->options, OPTION_OUT) ||
        eval->study.repeats > 1 || eval->study.equal_tokens || eval->tunes ||
        (*strategies && (*strategies)->len > 1))
        return fail(
            error, ERROR_USAGE,
            "learning takes one strategy, and no tune, sweep, out, repeats or equal-budget");
    if (runtime_has(&engine->runtime, ROLE_ESCALATION))
        return fail(error, ERROR_USAGE, "learning takes no --escalate");
    if (!model_check(engine->runtime.models[ROLE_JUDGE]->model, WANT_HIDDEN, error) ||
        !ridge_load(error))
        return false;
    g_autofree char *base = NULL;
    if (*strategies && !resolve_base(&base, engine, task, (*strategies)->pdata[0], error)) {
        g_prefix_error(
            error,
            "learning needs a strategy that takes `evaluate`, such as best-first or cot-sc: ");
        return false;
    }
    if (!*strategies &&
        !resolve_base(&base, engine, task, task->strategies.default_spec->text, NULL) &&
        !resolve_base(&base, engine, task, task_has_steps(task) ? "best-first" : "cot-sc", error))
        return false;
    g_clear_pointer(strategies, g_ptr_array_unref);
    *strategies = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*strategies, g_steal_pointer(&base));
    if (!evaluation_prepare(eval, engine, error))
        return false;
    g_auto(Questions) questions = questions_find(eval->study.data, 1);
    if (questions.count < LEAST_ROWS)
        fail(error, ERROR_USAGE,
             "learning needs at least %d rows that differ, and does better with hundreds",
             LEAST_ROWS);
    else if (!eval->study.can_grade && !goes_by_score(&eval->study))
        fail(error, ERROR_USAGE,
             "learning needs a label, an exact check or a grade command, to tell what is right");
    return eval->is_prepared = !*error;
}

static Runtime *runtime_of(const Learning *learning) {
    return &learning->rounds.runner->study->engine->runtime;
}

static bool may_go_on(const Learning *learning) {
    return !learning->rounds.error && !*learning->rounds.runner->interrupted &&
           budget_has_time(runtime_of(learning)->budget, NULL);
}

// The seconds that are left before that share of the budget's is gone; infinite if it has no cap.
static double seconds_until(const Learning *learning, double share) {
    const Budget *budget = runtime_of(learning)->budget;
    double cap = budget->caps.of[CAP_SECONDS];
    return isinf(cap)
               ? cap
               : (double)(budget_deadline(budget) - g_get_monotonic_time()) / G_USEC_PER_SEC -
                     (1 - share) * cap;
}

static bool may_try_settings(void *learning) {
    return may_go_on(learning) && seconds_until(learning, FITTING_SHARE) > 0;
}

static void tell(void *payload, const char *text) {
    const Runner *runner = ((Learning *)payload)->rounds.runner;
    runner->watcher(&(reckon_event){RECKON_EVENT_NOTICE, text}, runner->payload);
}

static bool advance_setup(void *payload, const char *what, gint64 done, gint64 total) {
    const Runner *runner = ((Learning *)payload)->rounds.runner;
    runner->watcher(&(reckon_event){RECKON_EVENT_SETUP, what, done, total}, runner->payload);
    return !*runner->interrupted;
}

static void gather_lesson(reckon_run *run, guint trial, void *payload) {
    const Learning *learning = payload;
    learning->slots[trial] = lesson_gather(run, &learning->plan);
}

// Appends the lessons that hold anything. Returns whether every row was played to its end.
static bool label_rows(Learning *learning, guint first, guint count, GPtrArray *lessons) {
    g_autofree Lesson **slots = learning->slots = g_new0(Lesson *, count);
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)trial_result_free);
    guint whole =
        rounds_play(&learning->rounds,
                    &(Round){learning->base, 1, first, count, {gather_lesson, learning}}, results);
    for (guint i = 0; i < count; i++)
        if (slots[i] && (slots[i]->examples->len || slots[i]->reached->len))
            g_ptr_array_add(lessons, slots[i]);
        else
            lesson_free(slots[i]);
    for (guint i = 0; i < whole; i++) {
        const TrialResult *result = results->pdata[i];
        double *spent = learning->spent.of;
        spent[CAP_CALLS] += trial_figure(result, CALLS) + trial_figure(result, CACHED_CALLS);
        spent[CAP_TOKENS] +=
            trial_figure(result, PROMPT_TOKENS) + trial_figure(result, COMPLETION_TOKENS);
        spent[CAP_USD] += fmax(trial_figure(result, COST), 0);
    }
    learning->slots = NULL;
    return whole == count;
}

// How many more rows the labelling's share of the budget has room for, after `done` of them. Only
// the last round's time says what a row takes, since the store may have answered the earlier ones.
static guint rows_in_reach(const Learning *learning, guint done) {
    const Budget *budget = runtime_of(learning)->budget;
    const reckon_progress *last = &learning->rounds.batch;
    double room = learning->training_rows - done;
    for (Cap cap = 0; cap < CAP_SECONDS; cap++)
        if (learning->spent.of[cap] > 0)
            room =
                fmin(room,
                     (LABELLING_SHARE * budget->caps.of[cap] / learning->spent.of[cap] - 1) * done);
    room = fmin(room, seconds_until(learning, LABELLING_SHARE) / fmax(last->seconds, 0.001) *
                          (double)last->total);
    return learning->examples >= MOST_EXAMPLES ? 0 : (guint)fmax(room, 0);
}

static void label_training_rows(Learning *learning) {
    Rounds *rounds = &learning->rounds;
    guint judged_runs = (rounds->rows->len - learning->training_rows) * PLAYER_COUNT;
    for (guint done = 0, room = learning->training_rows; room && may_go_on(learning);
         room = rows_in_reach(learning, done)) {
        guint count = MIN(room, done ? rounds->runner->parallel : FIRST_ROUND);
        guint known = learning->lessons->len;
        rounds->planned = done + room + judged_runs;
        bool is_whole = label_rows(learning, done, count, learning->lessons);
        for (; known < learning->lessons->len; known++)
            learning->examples += ((Lesson *)learning->lessons->pdata[known])->examples->len;
        done += count;
        if (!is_whole)
            return;
    }
}

static StrategyConfig player_with(const StrategyConfig *base, const char *evaluator,
                                  const LearnedJudge *judge) {
    StrategyConfig config = {spec_text_with(base->name, evaluate_key.name, evaluator), base->spec};
    g_autofree char *setting = g_strconcat(evaluate_key.name, "=", evaluator, NULL);
    if (evaluator)
        spec_set_all(&config.spec, setting, true, NULL);
    else // it is then not taken
        spec_set(&config.spec, &evaluate_key, EVALUATE_LOGPROB, false);
    config.spec.judge = judge;
    return config;
}

// Where the rules list the moves, a judge can rank them all, and no model need propose any.
static void choose_players(Comparison *comparison, const Learning *learning,
                           const LearnedJudge *judge, const LearnedJudge *control) {
    StrategyConfig base = *learning->base;
    bool takes_moves =
        learning->plan.subject == JUDGES_STATES && !spec_is_written(&base.spec, &generate_key);
    for (guint i = 0; i < learning->lessons->len; i++)
        takes_moves &= ((Lesson *)learning->lessons->pdata[i])->lists_moves;
    g_autofree char *name =
        takes_moves ? base.name = spec_text_with(base.name, generate_key.name, "moves") : NULL;
    if (name)
        spec_set(&base.spec, &generate_key, GENERATE_MOVES, true);
    StrategyConfig *configs = comparison->configs;
    configs[PLAYER_LEARNED] = player_with(&base, "learned", judge);
    configs[PLAYER_OWN] = player_with(&base, "logprob", NULL);
    configs[PLAYER_RANDOM] = player_with(&base, "random", NULL);
    configs[PLAYER_COUNTS] = player_with(&base, "learned", control);
    if (learning->plan.subject == JUDGES_STATES)
        configs[PLAYER_UNSEEN] = player_with(&base, "learned", NULL); // each round gives it a judge
    if (base.spec.strategy->optional_key == &evaluate_key)
        configs[PLAYER_PLAIN] = player_with(&base, NULL, NULL);
    for (Player player = 0; player < PLAYER_COUNT; player++)
        if (configs[player].name)
            comparison->results[player] =
                g_ptr_array_new_with_free_func((GDestroyNotify)trial_result_free);
}

// Returns whether every player has played every row to its end.
static bool play_rows(Learning *learning, Comparison *comparison, guint first, guint count) {
    StrategyConfig configs[PLAYER_COUNT];
    GPtrArray *lists[PLAYER_COUNT];
    guint players = 0;
    for (Player player = 0; player < PLAYER_COUNT; player++) {
        configs[players] = comparison->configs[player];
        lists[players] = comparison->results[player];
        players += comparison->results[player] != NULL;
    }
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    guint whole = rounds_play(&learning->rounds, &(Round){configs, players, first, count}, results);
    for (guint row = 0; row < whole; row++)
        for (guint i = 0; i < players; i++)
            g_ptr_array_add(lists[i], results->pdata[row * players + i]);
    return whole == count;
}

// Work between rounds counts towards the time that is shown.
static void count_time_since(const Learning *learning, gint64 started) {
    learning->rounds.runner->progress->seconds +=
        (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
}

static void judge_held_out_rows(Learning *learning, Comparison *comparison, double penalty) {
    Rounds *rounds = &learning->rounds;
    const LearnedJudge *judge = comparison->configs[PLAYER_LEARNED].spec.judge;
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    gint64 runs_each = 1;
    for (Player player = 0; player < PLAYER_COUNT; player++)
        runs_each += comparison->results[player] != NULL;
    rounds->planned =
        rounds->runner->progress->total + runs_each * (rounds->rows->len - learning->training_rows);
    learning->plan = (LessonPlan){learning->plan.subject, LEAST_STATES, .wants_reached = true};
    bool is_whole = true;
    for (guint first = learning->training_rows, count;
         first < rounds->rows->len && is_whole && may_go_on(learning); first += count) {
        count = MIN(rounds->rows->len - first, first == learning->training_rows ? 1 : JUDGED_ROUND);
        g_autoptr(GPtrArray) in_play = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
        is_whole = label_rows(learning, first, count, in_play);
        gint64 started = g_get_monotonic_time();
        g_autoptr(LearnedJudge) unseen =
            is_whole && comparison->results[PLAYER_UNSEEN]
                ? head_refit(judge, penalty, learning->lessons, in_play)
                : NULL;
        count_time_since(learning, started);
        comparison->configs[PLAYER_UNSEEN].spec.judge = unseen;
        is_whole = is_whole && play_rows(learning, comparison, first, count);
        comparison->configs[PLAYER_UNSEEN].spec.judge = NULL;
        g_ptr_array_extend_and_steal(lessons, g_steal_pointer(&in_play));
    }
    comparison->learned = head_rank(judge, learning->lessons, lessons);
    comparison->counts =
        head_rank(comparison->configs[PLAYER_COUNTS].spec.judge, learning->lessons, lessons);
}

// Against what the task did before: a plain vote, or else the model's own judge.
static json_t *held_out_to_json(const Learning *learning, const Comparison *comparison) {
    Player rival = comparison->results[PLAYER_PLAIN] ? PLAYER_PLAIN : PLAYER_OWN;
    StrategyConfig both[] = {comparison->configs[rival], comparison->configs[PLAYER_LEARNED]};
    guint rows = comparison->results[rival]->len;
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (guint row = 0; row < rows; row++) {
        g_ptr_array_add(results, comparison->results[rival]->pdata[row]);
        g_ptr_array_add(results, comparison->results[PLAYER_LEARNED]->pdata[row]);
    }
    return rows ? rounds_held_out(&learning->rounds,
                                  &(Round){both, 2, learning->training_rows, rows}, results)
                : json_null();
}

// Fits the judge and the control, and measures them. Returns the members of the summary.
static json_t *fit_and_compare(Learning *learning, reckon_eval *eval, const char *digest) {
    g_autofree char *news =
        g_strdup_printf("fitting a judge to %u %s of %u problems", learning->examples,
                        judge_subject_names[learning->plan.subject], learning->lessons->len);
    tell(learning, news);
    gint64 started = g_get_monotonic_time();
    double penalty = 0;
    GStrv listed = eval->study.task->answer.reader.choices;
    guint choices = listed ? g_strv_length(listed) : 0;
    LearnedJudge *judge = eval->judge = head_learn(
        learning->lessons,
        &(HeadPlan){learning->plan.subject, false, may_try_settings, learning, choices}, &penalty);
    g_autoptr(LearnedJudge) control = head_learn(
        learning->lessons,
        &(HeadPlan){learning->plan.subject, true, may_try_settings, learning, choices}, NULL);
    count_time_since(learning, started);
    // Such rules have no metric but their score.
    Comparison comparison = {learning->plan.subject,
                             goes_by_score(&eval->study) ? FIRST_METRIC : CORRECT};
    choose_players(&comparison, learning, judge, control);
    judge_held_out_rows(learning, &comparison, penalty);
    judge->model_name =
        g_path_get_basename(model_name(runtime_of(learning)->models[ROLE_JUDGE]->model));
    judge->model_digest = g_strdup(digest);
    judge->prompt_digest = judge_prompt_digest(eval->study.task, learning->plan.subject);
    eval->chosen = g_strdup(comparison.configs[PLAYER_LEARNED].name);
    json_t *findings = json_pack(
        "{so s{so ss si ss si si} so}", "strategy", json_text_or_null(eval->chosen), "judge",
        "model", json_text_or_null(judge->model_name), "judges",
        judge_subject_names[judge->subject], "depth", judge->source.depth, "pooling",
        pooling_names[judge->source.pooling], "problems", learning->lessons->len, "examples",
        learning->examples, "held_out", held_out_to_json(learning, &comparison));
    if (comparison.merit != CORRECT) // nothing is graded, so only `judges` can count
        json_object_set_new(json_object_get(findings, "held_out"), "correct", json_null());
    json_object_update_new(findings, comparison_to_json(&comparison));
    eval->progress.stop =
        comparison.results[PLAYER_LEARNED]->len ? RECKON_STOP_DONE : RECKON_STOP_BUDGET;
    for (Player player = 0; player < PLAYER_COUNT; player++) {
        g_free(comparison.configs[player].name);
        g_clear_pointer(&comparison.results[player], g_ptr_array_unref);
    }
    return findings;
}

static void explain_lack(const Learning *learning, GError **error) {
    reckon_progress *progress = learning->rounds.runner->progress;
    bool has_tried_all = progress->done >= learning->training_rows;
    progress->stop = has_tried_all ? RECKON_STOP_ERROR : RECKON_STOP_BUDGET;
    fail(
        error, ERROR_CALL, "there is nothing to learn from: %s %s",
        has_tried_all ? "the problems gave" : "the problems that the budget had room for gave",
        learning->plan.subject == JUDGES_STATES
            ? "no states that are known to be better than others; add problems that a short search solves"
        : learning->plan.subject == JUDGES_CHOICES ? "only one of the choices as their label"
                                                   : "only right answers, or only wrong ones");
}

json_t *learning_run(reckon_eval *eval, const Runner *runner, GError **error) {
    const StrategyConfig *base = &g_array_index(runner->study->configs, StrategyConfig, 0);
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
    Learning learning = {rounds_new(runner), base, {spec_judges(&base->spec)}, .lessons = lessons};
    guint rows = learning.rounds.rows->len;
    learning.training_rows = rows - MIN(rows / 4, MOST_HELD_OUT);
    learning.plan.most_states =
        CLAMP(ENOUGH_EXAMPLES / learning.training_rows, LEAST_STATES, MOST_STATES_EACH);
    const Runtime *runtime = runtime_of(&learning);
    const char *digest =
        priced_model_digest(runtime->models[ROLE_JUDGE], runtime->store, runtime->replay,
                            &(Observer){advance_setup, tell, &learning}, &learning.rounds.error);
    label_training_rows(&learning);
    g_autoptr(json_t) findings = NULL;
    if (!learning.rounds.error && !*runner->interrupted &&
        lessons_can_teach(lessons, learning.plan.subject))
        findings = fit_and_compare(&learning, eval, digest);
    if (*runner->interrupted) {
        runner->progress->stop = RECKON_STOP_INTERRUPTED;
        fail(error, ERROR_CALL, "interrupted%s",
             runtime->store ? "; the same command resumes" : "");
    } else if (learning.rounds.error) {
        runner->progress->stop = RECKON_STOP_ERROR;
        g_propagate_error(error, g_steal_pointer(&learning.rounds.error));
    } else if (!findings) {
        explain_lack(&learning, error);
    }
    rounds_clear(&learning.rounds);
    if (!*error)
        return g_steal_pointer(&findings);
    g_clear_pointer(&eval->judge, learned_judge_free);
    return NULL;
}
