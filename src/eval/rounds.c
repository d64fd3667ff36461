#include "eval/rounds.h"

#include "base/error.h"
#include "eval/distinct_questions.h"

// A file is often sorted by topic or by difficulty. A question is played once, so that none is both
// chosen on and held out.
Rounds rounds_new(const Runner *runner) {
    const Study *study = runner->study;
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), study->data->rows->len);
    g_auto(Questions) questions = questions_find(study->data, 1);
    for (guint i = 0; i < study->data->rows->len; i++)
        if (questions.of_row[i] == rows->len)
            g_array_append_val(rows, g_array_index(study->data->rows, Row, i));
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)study->engine->settings.seed);
    for (guint i = 1; i < rows->len; i++) {
        Row *other = &g_array_index(rows, Row, g_rand_int_range(random, 0, (int)i + 1));
        Row own = g_array_index(rows, Row, i);
        g_array_index(rows, Row, i) = *other;
        *other = own;
    }
    return (Rounds){runner, rows};
}

void rounds_clear(Rounds *rounds) {
    g_array_unref(rounds->rows);
    g_clear_error(&rounds->error);
}

// A round as a study. It borrows all but its two lists.
typedef struct {
    Study study;
    Data data;
} SubStudy;

static void sub_study_init(SubStudy *part, const Rounds *rounds, const Round *round) {
    const Study *whole = rounds->runner->study;
    *part = (SubStudy){*whole, *whole->data};
    part->study.data = &part->data;
    part->data.rows =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Row)),
                            &g_array_index(rounds->rows, Row, round->first), round->count);
    part->study.configs = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(StrategyConfig)),
                                              round->configs, round->config_count);
}

static void sub_study_clear(SubStudy *part) {
    g_array_unref(part->data.rows);
    g_array_unref(part->study.configs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubStudy, sub_study_clear)

static void add_batch_to_progress(const Rounds *rounds) {
    reckon_progress *whole = rounds->runner->progress;
    *whole = rounds->batch;
    whole->done += rounds->before.done;
    whole->total += rounds->before.total;
    whole->afresh += rounds->before.afresh;
    whole->seconds += rounds->before.seconds;
}

static void pass_event(const reckon_event *event, void *payload) {
    const Rounds *rounds = payload;
    reckon_progress *progress = rounds->runner->progress;
    reckon_event whole = *event;
    add_batch_to_progress(rounds);
    progress->total = MAX(progress->total, rounds->planned);
    if (event->kind == RECKON_EVENT_EVAL || event->kind == RECKON_EVENT_ROW) {
        whole.done += rounds->before.total;
        whole.total = progress->total;
        whole.seconds += rounds->before.seconds;
    }
    rounds->runner->watcher(&whole, rounds->runner->payload);
}

guint rounds_play(Rounds *rounds, const Round *round, GPtrArray *results) {
    g_auto(SubStudy) part;
    sub_study_init(&part, rounds, round);
    guint trials = round->count * round->config_count;
    g_autofree TrialResult **finished = g_new0(TrialResult *, trials);
    Runner runner = *rounds->runner;
    runner.study = &part.study;
    runner.progress = &rounds->batch;
    runner.watcher = pass_event;
    runner.payload = rounds;
    runner.finished = finished;
    runner.own_search = round->own_search;
    rounds->before = *rounds->runner->progress;
    g_autoptr(GError) error = NULL;
    runner_run(&runner, &error);
    add_batch_to_progress(rounds);
    if (error && !error_is(error, ERROR_CALL)) // which is a run's own, and counts as wrong
        rounds->error = g_steal_pointer(&error);
    guint whole = 0;
    while (whole < trials && finished[whole] && !rounds->error)
        whole++;
    whole /= round->config_count;
    for (guint i = 0; i < trials; i++)
        if (i < whole * round->config_count)
            g_ptr_array_add(results, finished[i]);
        else
            trial_result_free(finished[i]);
    return whole;
}

json_t *rounds_held_out(const Rounds *rounds, const Round *round, const GPtrArray *results) {
    g_auto(SubStudy) part;
    sub_study_init(&part, rounds, round);
    g_autoptr(Tally) tally = tally_new(&part.study, false);
    for (guint i = 0; i < results->len; i++)
        tally_add(tally, i, results->pdata[i]);
    g_autoptr(json_t) both = tally_summary(tally, true);
    const json_t *own = json_array_get(both, round->config_count - 1);
    return json_pack("{si sO sO sO sO so sO}", "rows", round->count, "correct",
                     json_object_get(own, "correct"), "accuracy", json_object_get(own, "accuracy"),
                     "ci95", json_object_get(own, "ci95"), "paired", json_object_get(own, "paired"),
                     "against",
                     json_text_or_null(round->config_count > 1 ? round->configs[0].name : NULL),
                     "per_problem", json_object_get(own, "per_problem"));
}
