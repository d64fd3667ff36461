// Check commands on the call path. They run afresh, as the files that they read may have changed;
// only a replay takes their results from the store.
#include "base/error.h"
#include "calls/future.h"

static void execute(void *payload) {
    Future *future = payload;
    GError *fault = NULL;
    if (future->call.cancelled)
        fail(&future->call.error, ERROR_CANCELLED, "cancelled");
    else
        future->result =
            subprocess_run(future->command, &future->call.cancelled, &future->call.error);
    if (future->result &&
        !journal_save_command(&future->calls->journal, future->key, future->result, &fault))
        scheduler_stop(future->calls, fault);
    future_complete(future, true);
}

static void replay(Future *future) {
    GError **error = &future->call.error;
    future->result = journal_load_command(&future->calls->journal, future->key, error);
    if (future->result)
        g_ptr_array_add(future->calls->keys_read, future->key);
    else if (!*error)
        fail(error, ERROR_STORE, "--replay: the store has no result of the check for this answer");
    future_complete(future, false);
}

void command_futures_start(CallScheduler *calls) {
    for (Future *future; (future = g_queue_pop_head(&calls->new_commands));) {
        for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++)
            future->command->hidden[role] =
                model_key_variable(calls->runtime->sources[role]->model);
        future->key = journal_command_key(future->command);
        future->call.cancelled = calls->is_cancelled;
        if (calls->runtime->replay) {
            replay(future);
        } else {
            future_set_under_way(future);
            workers_push(calls->runtime->workers, execute, future);
        }
    }
}
