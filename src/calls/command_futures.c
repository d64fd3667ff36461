// Check commands on the call path. They run afresh, as the files that they read may have changed;
// only a replay takes their results from the store.
#include "base/error.h"
#include "calls/future.h"

static void tell_of_waiting(const Future *future) {
    bool is_slowed = !future->command->jobs && future->queued.waited > G_USEC_PER_SEC;
    if (!is_slowed || atomic_exchange(&future->calls->runtime->has_told_of_waiting, true))
        return;
    g_autofree char *text = g_strdup_printf(
        "checks are waiting for each other: they run one at a time, as they share the folder %s. "
        "If they write no file there, give --check-jobs N",
        future->command->folder);
    scheduler_notify(future->calls, NOTICE_OTHER, text);
}

static void command_finished(QueuedCommand *queued, SubprocessResult *result, GError *error) {
    Future *future = queued->owner;
    future->result = result;
    future->call.error = error;
    LOG_FUTURE(future, "check", "%s, after %.3f s in the queue",
               result ? "ended" : "did not finish", (double)queued->waited / G_USEC_PER_SEC);
    tell_of_waiting(future);
    if (result) {
        future->value = journal_value_of_command(result);
        future_save_value(future);
    }
    future_complete(future, true);
}

static void replay(Future *future) {
    GError **error = &future->call.error;
    future->value = journal_load_value(&future->calls->journal, future->key, error);
    future->result = journal_command_of_value(future->value);
    future->is_read = future->result != NULL;
    if (!future->result && !*error)
        fail(error, ERROR_STORE, "--replay: the store has no result of the check for this answer");
    future_complete(future, false);
}

void scheduler_prepare_command(CallScheduler *calls, Subprocess *command) {
    Runtime *runtime = calls->runtime;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
        command->hidden[role] = model_key_variable(runtime->sources[role]->model);
    if (runtime->check_jobs)
        command->jobs = runtime->check_jobs;
    if (command->confinement && runtime->lifts_sandbox) {
        command->confinement = CONFINEMENT_LIFTED;
        if (!atomic_exchange(&runtime->has_told_of_lifting, true))
            scheduler_notify(
                calls, NOTICE_OTHER,
                "--no-sandbox: checks, and any code that a model writes, run unconfined");
    }
}

static void enqueue(Future *future) {
    CallScheduler *calls = future->calls;
    scheduler_prepare_command(calls, future->command);
    future->queued = (QueuedCommand){future->command, &calls->cancels_commands,
                                     &calls->last_command_turn, command_finished, future};
    future_set_under_way(future);
    command_queue_push(calls->runtime->commands, &future->queued);
}

void command_futures_start(CallScheduler *calls) {
    bool has_queued = calls->new_commands.length && !calls->runtime->replay;
    for (Future *future; (future = g_queue_pop_head(&calls->new_commands));) {
        future->key = journal_command_key(future->command);
        (calls->runtime->replay ? replay : enqueue)(future);
    }
    if (has_queued && calls->cancels_commands)
        command_queue_drop_cancelled(calls->runtime->commands);
}

void command_futures_cancel(CallScheduler *calls) {
    if (!atomic_exchange(&calls->cancels_commands, true) && calls->last_command_turn)
        command_queue_drop_cancelled(calls->runtime->commands);
}
