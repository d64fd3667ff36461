// Check commands on the call path. They run afresh, as the files that they read may have changed.
// A replay takes their results from the store, and so does --reuse-checks while those files have
// not.
#include "base/error.h"
#include "calls/future.h"
#include "process/workcopy/listing.h"

#include <stdlib.h>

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
    if (result && future->command->condense)
        future->command->condense(result);
    if (result) {
        secrets_mask_output(future->calls->setup.secrets, &result->output);
        secrets_mask_output(future->calls->setup.secrets, &result->errors);
        future->value = journal_value_of_command(result);
        future_save_value(future);
    }
    if (result && future->reuse_key)
        journal_save_value(&future->calls->journal, future->reuse_key, future->value, NULL);
    future_complete(future, true);
}

// Returns whether the future is then complete.
static bool replay(Future *future) {
    GError **error = &future->call.error;
    future->value = journal_load_value(&future->calls->journal, future->key, error);
    future->result = journal_command_of_value(future->value);
    future->is_read = future->result != NULL;
    if (!future->result && !*error && future->command->is_built_in)
        return false;
    if (!future->result && !*error)
        fail(
            error, ERROR_STORE,
            "--replay: the store has no result of the check for this answer; run once without --replay");
    future_complete(future, false);
    return true;
}

void scheduler_prepare_command(CallScheduler *calls, Subprocess *command) {
    G_STATIC_ASSERT(G_N_ELEMENTS(command->hidden) == MODEL_ROLE_COUNT);
    Runtime *runtime = calls->runtime;
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
        command->hidden[role] = runtime->models[role]->model->key_variable;
    if (runtime->check_jobs)
        command->jobs = runtime->check_jobs;
    if (command->confinement && runtime->lifts_sandbox && !command->stays_confined) {
        command->confinement = CONFINEMENT_LIFTED;
        // Before a run has begun, nobody hears a notice.
        if (!calls->setup.is_dry && !atomic_exchange(&runtime->has_told_of_lifting, true))
            scheduler_notify(
                calls, NOTICE_OTHER,
                "--no-sandbox: checks, and any code that a model writes, run unconfined");
    }
}

struct CoprocessPool *scheduler_reviewers(const CallScheduler *calls) {
    return calls->runtime->reviewers;
}

void future_make_recheck(Future *future, guint look) {
    Subprocess *command = future->command;
    g_autofree char *question = command->question;
    command->question = look > 1 ? g_strdup_printf("%s again %u", question, look)
                                 : g_strconcat(question, " again", NULL);
    command->is_recheck = true;
}

void future_supersede(Future *outdated, const Future *newer) {
    json_decref(outdated->value);
    outdated->value = json_incref(newer->value);
    future_save_value(outdated);
    journal_save_value(&outdated->calls->journal, outdated->reuse_key, outdated->value, NULL);
}

// Of a command that runs in its own folder. Borrowed. Other runs wait for it, as none may check
// before it is taken.
static const char *folder_digest(Runtime *runtime, const Subprocess *command, GError **error) {
    const char *store = store_path(runtime->store);
    g_autofree char *line = g_strjoinv(" ", command->argv);
    g_autofree char *name = g_strjoin("\n", command->folder, line, NULL);
    HOLDING(&runtime->monitor);
    if (!g_hash_table_contains(runtime->digests, name)) {
        g_autofree char *real = realpath(command->folder, NULL);
        const char *folder = real ? real : command->folder;
        g_autoptr(GArray) listing = listing_new(folder, store, error);
        if (!listing)
            return NULL;
        g_autofree char *inside = listing_digest(listing, folder);
        g_autofree char *beside =
            fingerprint_new(listing, folder, command->argv, command->readable);
        g_hash_table_insert(runtime->digests, g_strdup(name), g_strjoin(" ", inside, beside, NULL));
    }
    return g_hash_table_lookup(runtime->digests, name);
}

static char *reuse_key(const Future *future, GError **error) {
    const Subprocess *command = future->command;
    const char *digest = command->snapshot ? snapshot_digest(command->snapshot)
                         : command->may_read_folder
                             ? folder_digest(future->calls->runtime, command, error)
                             : "";
    g_autoptr(json_t) parts =
        json_pack("[ss?ssfio]", future->key, command->fingerprint, command->input,
                  digest ? digest : "", command->timeout, command->confinement,
                  command->readable ? json_from_strv(command->readable) : json_null());
    g_autofree char *text = json_to_text(parts, 0);
    return digest ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
}

// Returns whether the future is then complete.
static bool reuse(Future *future) {
    const Runtime *runtime = future->calls->runtime;
    bool is_wanted =
        future->command->snapshot ? runtime->reuses_checks_of_copies : runtime->reuses_checks;
    if (!is_wanted || !runtime->store || future->command->is_recheck)
        return false;
    future->reuse_key = reuse_key(future, &future->call.error);
    if (future->reuse_key)
        future->value = journal_load_value(&future->calls->journal, future->reuse_key, NULL);
    future->result = journal_command_of_value(future->value);
    if (future->result) {
        future->result->is_stored = true;
        future_save_value(future);
    }
    if (future->result || future->call.error)
        future_complete(future, false);
    return future->result || future->call.error;
}

static void enqueue(Future *future) {
    CallScheduler *calls = future->calls;
    scheduler_prepare_command(calls, future->command);
    if (reuse(future))
        return;
    future->queued = (QueuedCommand){future->command, &calls->cancels_commands,
                                     &calls->last_command_turn, command_finished, future};
    future_set_under_way(future);
    command_queue_push(calls->runtime->commands, &future->queued);
}

void command_futures_start(CallScheduler *calls) {
    bool has_queued = false;
    for (Future *future; (future = g_queue_pop_head(&calls->new_commands));) {
        future->key = journal_command_key(future->command);
        if (calls->runtime->replay && replay(future))
            continue;
        enqueue(future);
        has_queued = true;
    }
    if (has_queued && calls->cancels_commands)
        command_queue_drop_cancelled(calls->runtime->commands);
}

void command_futures_cancel(CallScheduler *calls) {
    if (!atomic_exchange(&calls->cancels_commands, true) && calls->last_command_turn)
        command_queue_drop_cancelled(calls->runtime->commands);
}
