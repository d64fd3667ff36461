// The calling thread reads the rows and starts a job for each. A job is solved on a worker's
// thread, and then waits in a queue until all before it are written:
//
//     data --> [ done | running | done | running ] --> the file
//               ^ the oldest leaves when it is done
//
// Only so many jobs run, and only so many wait, so memory does not grow with the rows.
//
// An in-process model divides its time among the jobs that run. If many began together, none would
// end for a long time, and a Ctrl-C would find nothing finished. So there the first job runs alone,
// and each row that the model finishes makes room for one more.
#include "batch/pipeline.h"

#include "base/error.h"
#include "base/text.h"
#include "base/workers.h"

#include <string.h>

enum { TICK_USEC = 100000, WAITING_FOR_EACH_RUNNING = 16, MOST_BROKEN_CHECKS = 8 };

typedef struct {
    reckon_eval *eval;
    AnswerFile *file;
    BatchCounts *counts;
    Workers *workers;
    guint parallel; // the most jobs that run
    gint64 started, next_tick;

    Monitor monitor;      // guards the rest, the progress and the observer
    GQueue jobs;          // RowJob: started and not yet written, in order
    guint running, room;  // jobs, and how many may run now
    guint broken_checks;  // in a row
    char *budget_message; // once the command's budget is spent; else NULL
    bool has_shown_command_errors;
    GError *fatal; // what every further row would meet too
} Pipeline;

typedef struct {
    Pipeline *pipeline;
    guint number;
    json_t *cells;
    char *identity;   // of its run in the store
    reckon_run *run;  // NULL once it has ended, and for a row that is no input
    RowAnswer answer; // its cells are NULL until it is done, and stay so if it was cut short
} RowJob;

bool batch_row_is_empty(const StreamedRow *row) {
    const char *name;
    json_t *field;
    json_object_foreach(row->fields, name, field) {
        if (json_is_string(field) ? !text_is_blank(json_string_value(field)) : !json_is_null(field))
            return false;
    }
    return !row->fault;
}

reckon_run *batch_new_run(const reckon_eval *eval, const StreamedRow *row, GError **error) {
    if (row->fault || batch_row_is_empty(row)) {
        fail(error, ERROR_USAGE, "%s", row->fault ? row->fault->message : "the input is empty");
        return NULL;
    }
    g_autoptr(reckon_run) run = solver_new(eval->study.engine, &eval->batch->spec);
    run->settings.is_batch_run = true;
    run->settings.interrupted = &eval->cancelled;
    g_autoptr(json_t) fields = json_deep_copy(row->fields); // another thread will hold them
    return problem_set_object(run->problem, fields, error) ? g_steal_pointer(&run) : NULL;
}

static void job_free(RowJob *job) {
    row_answer_clear(&job->answer);
    json_decref(job->cells);
    g_free(job->identity);
    g_free(job);
}

// A command that crashes does so in every run, and once is enough to show it.
static void pass_event(const reckon_event *event, void *payload) {
    Pipeline *pipeline = payload;
    if (event->kind == RECKON_EVENT_SEARCH)
        return;
    HOLDING(&pipeline->monitor);
    bool is_of_command = event->topic == RECKON_TOPIC_COMMAND_ERRORS;
    if (!is_of_command || !pipeline->has_shown_command_errors)
        evaluation_pass_event(event, pipeline->eval);
    pipeline->has_shown_command_errors |= is_of_command;
}

// One row's failure is its own, unless every other would meet it too.
static bool is_fatal(Pipeline *pipeline, const GError *error) {
    pipeline->broken_checks = error_is(error, ERROR_CHECK) ? pipeline->broken_checks + 1 : 0;
    return error_is(error, ERROR_MODEL) || pipeline->broken_checks >= MOST_BROKEN_CHECKS ||
           (error_is(error, ERROR_STORE) && !pipeline->eval->study.engine->runtime.replay);
}

// A vote that the command's budget has cut short is no answer: the same command will finish it.
static void solve_job(void *payload) {
    RowJob *job = payload;
    Pipeline *pipeline = job->pipeline;
    const AnswerColumns *columns = &pipeline->eval->batch->columns;
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = job->run;
    solver_solve(run, &error);
    const reckon_result *result = run->outcome ? &run->outcome->result : NULL;
    bool met_budget = result && result->limit == RECKON_LIMIT_ENGINE;
    RowAnswer answer = met_budget ? row_answer_of_error(columns, result->limit_message)
                       : result   ? row_answer_of_run(columns, run)
                                  : row_answer_of_error(columns, error->message);

    HOLDING(&pipeline->monitor);
    bool ends_batch = is_fatal(pipeline, error);
    if (ends_batch && !pipeline->fatal)
        pipeline->fatal = g_error_copy(error);
    if (met_budget && !pipeline->budget_message)
        pipeline->budget_message = g_strdup(result->limit_message);
    pipeline->room = MIN(pipeline->room + answer.is_new, pipeline->parallel);
    if (ends_batch || (result && result->stop == RECKON_STOP_INTERRUPTED) ||
        (error && pipeline->eval->cancelled))
        row_answer_clear(&answer);
    else
        job->answer = answer;
    job->run = NULL;
    pipeline->running--;
    monitor_notify(&pipeline->monitor);
}

static void write_job(Pipeline *pipeline, const RowJob *job) {
    reckon_eval *eval = pipeline->eval;
    g_autoptr(GError) error = NULL;
    if (!answer_file_add(pipeline->file, job->cells, job->answer.cells, &error)) {
        g_clear_error(&pipeline->fatal);
        pipeline->fatal = g_steal_pointer(&error);
        pipeline->file = NULL;
        return;
    }
    g_autofree char *text =
        options_switch(eval->options, OPTION_ROW_EVENTS)
            ? answered_row_to_json(job->cells, eval->batch->columns.names, job->answer.cells)
            : NULL;
    if (text)
        evaluation_pass_event(
            &(reckon_event){RECKON_EVENT_ROW, text, eval->progress.done, eval->progress.total},
            eval);
    batch_counts_add(pipeline->counts, job->number, &job->answer);
    eval->progress.done++;
    eval->progress.afresh += job->answer.is_new;
}

static void tell_progress(Pipeline *pipeline) {
    reckon_eval *eval = pipeline->eval;
    pipeline->next_tick = g_get_monotonic_time() + TICK_USEC;
    progress_tell(&eval->progress, eval->study.engine, pipeline->started, evaluation_pass_event,
                  eval);
}

// Writes the rows that are next and done. A row that was cut short holds back all after it.
static void write_finished(Pipeline *pipeline) {
    for (RowJob *job; pipeline->file && (job = g_queue_peek_head(&pipeline->jobs)) && !job->run &&
                      job->answer.cells;) {
        write_job(pipeline, job);
        job_free(g_queue_pop_head(&pipeline->jobs));
    }
    if (g_get_monotonic_time() >= pipeline->next_tick)
        tell_progress(pipeline);
}

static bool goes_on(const Pipeline *pipeline) {
    return !pipeline->fatal && !pipeline->eval->cancelled;
}

static bool has_room(const Pipeline *pipeline) {
    return pipeline->running < pipeline->room &&
           pipeline->jobs.length < WAITING_FOR_EACH_RUNNING * pipeline->parallel;
}

static bool start_job(const StreamedRow *row, void *payload) {
    Pipeline *pipeline = payload;
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = batch_new_run(pipeline->eval, row, &error);
    HOLDING(&pipeline->monitor);
    for (write_finished(pipeline); goes_on(pipeline) && !has_room(pipeline);
         write_finished(pipeline))
        monitor_wait_until(&pipeline->monitor, pipeline->next_tick);
    if (!goes_on(pipeline))
        return false;
    RowJob *job = g_new(RowJob, 1);
    *job = (RowJob){pipeline, row->number, json_deep_copy(row->cells)};
    g_queue_push_tail(&pipeline->jobs, job);
    if (row->is_total) {
        job->answer = row_answer_of_total(&pipeline->eval->batch->columns);
        return true;
    }
    if (!run || pipeline->budget_message) {
        job->answer = row_answer_of_error(&pipeline->eval->batch->columns,
                                          run ? pipeline->budget_message : error->message);
        return true;
    }
    run->settings.row = job->identity = json_to_text(row->fields, 0);
    run->watcher = pass_event;
    run->payload = pipeline;
    job->run = g_steal_pointer(&run);
    pipeline->running++;
    workers_push(pipeline->workers, solve_job, job);
    return true;
}

// Takes the error of the reading, which may be NULL.
static void drain(Pipeline *pipeline, GError *error) {
    HOLDING(&pipeline->monitor);
    for (write_finished(pipeline); pipeline->running; write_finished(pipeline))
        monitor_wait_until(&pipeline->monitor, pipeline->next_tick);
    tell_progress(pipeline);
    if (pipeline->fatal)
        g_clear_error(&error);
    else
        pipeline->fatal = error;
}

reckon_stop pipeline_run(reckon_eval *eval, AnswerFile *file, BatchCounts *counts, GError **error) {
    const Spec *spec = &eval->batch->spec;
    guint parallel = evaluation_parallel(eval, spec);
    Pipeline pipeline = {eval,
                         file,
                         counts,
                         workers_new(parallel),
                         parallel,
                         g_get_monotonic_time(),
                         .room = spec->can.generator.share_kv_cache ? 1 : parallel};
    monitor_init_ranked(&pipeline.monitor, LOCK_EVAL);
    eval->progress = (reckon_progress){.total = eval->batch->rows};
    eval->data->handler = (RowHandler){start_job, &pipeline};
    GError *unreadable = NULL;
    bool has_read_all = data_read(eval->data, &unreadable);
    drain(&pipeline, unreadable);
    workers_free(pipeline.workers);
    monitor_clear(&pipeline.monitor);
    bool is_whole = has_read_all && !pipeline.jobs.length && !pipeline.fatal;
    g_queue_clear_full(&pipeline.jobs, (GDestroyNotify)job_free);
    g_autofree char *budget_message = pipeline.budget_message;
    if (pipeline.fatal)
        g_propagate_error(error, pipeline.fatal);
    if (!is_whole)
        return pipeline.fatal ? RECKON_STOP_ERROR : RECKON_STOP_INTERRUPTED;
    if (!answer_file_finish(file, error))
        return RECKON_STOP_ERROR;
    return budget_message ? RECKON_STOP_BUDGET : RECKON_STOP_DONE;
}
