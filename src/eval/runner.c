#include "eval/runner.h"

#include "base/error.h"
#include "task/check.h"

#include <string.h>

enum { TICK_USEC = 100000, MOST_BROKEN_CHECKS = 8, MOST_REPORTED = 5 };

typedef struct {
    const Runner *runner;

    Monitor monitor; // guards the rest, the tally and the rows
    guint next, workers;
    EvalProgress progress;
    guint errors, unaffordable;
    guint broken_checks; // in a row
    bool met_budget, showed_command_errors;
    GError *fatal;
} Race;

static void pass_event(const reckon_event *event, void *payload) {
    Race *race = payload;
    if (event->kind == RECKON_EVENT_SEARCH)
        return;
    HOLDING(&race->monitor);
    race->runner->watcher(event, race->runner->payload);
}

static bool take_trial(Race *race, guint *trial) {
    HOLDING(&race->monitor);
    if (race->next < race->progress.total && !race->fatal && !race->met_budget &&
        !*race->runner->interrupted) {
        *trial = race->next++;
        return true;
    }
    race->workers--;
    monitor_notify(&race->monitor);
    return false;
}

static void report(const Race *race, Trial trial, const char *message) {
    const Runner *runner = race->runner;
    const Entrant *entrant = &g_array_index(runner->study->entrants, Entrant, trial.entrant);
    g_autofree char *text =
        g_strdup_printf("row %u, %s: %s", trial.row->number, entrant->name, message);
    runner->watcher(&(reckon_event){.kind = RECKON_EVENT_NOTICE, .text = text}, runner->payload);
}

// One problem's failure is its own, unless every other would meet it too. A replay goes on past
// a miss, to show how much is there.
static void note_error(Race *race, Trial trial, const GError *error) {
    const Runner *runner = race->runner;
    race->broken_checks = error_is(error, ERROR_CHECK) ? race->broken_checks + 1 : 0;
    if (!error || race->fatal)
        return;
    if (error_is(error, ERROR_MODEL) || race->broken_checks == MOST_BROKEN_CHECKS ||
        (error_is(error, ERROR_STORE) && !runner->study->engine->runtime.replay)) {
        race->fatal = g_error_copy(error);
    } else if (race->errors++ < MOST_REPORTED) {
        report(race, trial, error->message);
    }
}

// A command that crashes fails every answer, and would pass for a bad model.
static void show_first_command_errors(Race *race, Trial trial, const reckon_result *result) {
    for (const char *const *text = result->warnings; *text && !race->showed_command_errors;
         text++) {
        race->showed_command_errors = strstr(*text, WROTE_ERRORS) != NULL;
        if (race->showed_command_errors)
            report(race, trial, *text);
    }
}

static void run_trial(Race *race, guint index) {
    const Runner *runner = race->runner;
    Budget *budget = runner->study->engine->runtime.budget;
    Trial trial = study_trial(runner->study, index);
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = study_new_run(runner->study, trial, NULL);
    run->settings.interrupted = runner->interrupted;
    reckon_run_set_watcher(run, pass_event, race);
    solver_solve(run, &error);
    const reckon_result *result = reckon_run_result(run);
    g_autoptr(json_t) row = result ? study_row(runner->study, trial, run) : NULL;

    HOLDING(&race->monitor);
    note_error(race, trial, error);
    if (!row)
        return;
    show_first_command_errors(race, trial, result);
    gint64 calls = result->usage->calls + result->usage->cached_calls;
    race->met_budget |=
        result->stop == RECKON_STOP_BUDGET && budget_caused(budget, run->search->stop);
    if (result->stop == RECKON_STOP_BUDGET && !calls) { // it never ran
        if (!race->met_budget && race->unaffordable++ < MOST_REPORTED)
            report(race, trial, run->search->stop->message);
        return;
    }
    race->progress.done++;
    race->progress.afresh += result->usage->calls > 0;
    tally_add(runner->tally, index, row);
    if (runner->rows)
        row_file_add(runner->rows, index, row, race->fatal ? NULL : &race->fatal);
}

static void work(void *race) {
    for (guint trial; take_trial(race, &trial);)
        run_trial(race, trial);
}

static void watch(Race *race) {
    const Runner *runner = race->runner;
    gint64 started = g_get_monotonic_time();
    HOLDING(&race->monitor);
    do {
        if (race->workers)
            monitor_wait_until(&race->monitor, g_get_monotonic_time() + TICK_USEC);
        race->progress.seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
        race->progress.spent = runtime_sent(&runner->study->engine->runtime);
        runner->show_progress(&race->progress, runner->payload);
    } while (race->workers);
}

reckon_stop runner_run(const Runner *runner, EvalProgress *progress, GError **error) {
    guint total = study_trials(runner->study);
    guint count = MIN(runner->parallel, total);
    Race race = {runner, .workers = count, .progress.total = total};
    monitor_init(&race.monitor);
    Workers *workers = workers_new(count);
    for (guint i = 0; i < count; i++)
        workers_push(workers, work, &race);
    watch(&race);
    workers_free(workers);
    monitor_clear(&race.monitor);
    *progress = race.progress;
    if (race.fatal)
        g_propagate_error(error, race.fatal);
    else if (race.errors)
        fail(error, ERROR_CALL, "%u of %u runs failed, and count as wrong", race.errors, total);
    if (*runner->interrupted)
        return RECKON_STOP_INTERRUPTED;
    return race.fatal || race.errors              ? RECKON_STOP_ERROR
           : race.met_budget || race.unaffordable ? RECKON_STOP_BUDGET
                                                  : RECKON_STOP_DONE;
}
