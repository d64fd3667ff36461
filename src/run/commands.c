// Check commands on the call path. They run afresh, as the files that they read may have changed;
// only a replay takes their results from the store.
#include "base/error.h"
#include "run/future.h"

static void execute(void *payload) {
    Future *future = payload;
    GError *fault = NULL;
    if (future->call.cancelled)
        fail(&future->call.error, ERROR_CANCELLED, "cancelled");
    else
        future->result = command_run(future->command, &future->call.cancelled, &future->call.error);
    if (future->result &&
        !journal_save_command(&future->run->journal, future->key, future->result, &fault))
        run_stop(future->run, fault);
    future_complete(future, true);
}

static void replay(Future *future) {
    GError **error = &future->call.error;
    future->result = journal_load_command(&future->run->journal, future->key, error);
    if (future->result)
        g_ptr_array_add(future->run->keys_read, future->key);
    else if (!*error)
        fail(error, ERROR_STORE, "--replay: the store has no result of the check for this answer");
    future_complete(future, false);
}

void commands_start(Run *run) {
    for (Future *future; (future = g_queue_pop_head(&run->new_commands));) {
        for (Duty duty = 0; duty < DUTY_COUNT; duty++)
            future->command->hidden[duty] = model_key_variable(run->shared->sources[duty]->model);
        future->key = journal_command_key(future->command);
        future->call.cancelled = run->is_cancelled;
        if (run->shared->replay) {
            replay(future);
        } else {
            future_set_under_way(future);
            workers_push(run->shared->workers, execute, future);
        }
    }
}
