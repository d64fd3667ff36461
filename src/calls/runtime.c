#include "calls/runtime.h"

#include "process/run/coprocess_pool.h"

void runtime_init(Runtime *runtime, const Amounts *command_caps, const Runtime *host) {
    *runtime = (Runtime){.store = host ? host->store : NULL,
                         .budget = host ? host->budget : g_new(Budget, 1),
                         .is_guest = host != NULL,
                         .commands = host ? host->commands : command_queue_new(),
                         .reviewers = host ? host->reviewers : coprocess_pool_new(),
                         .digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .in_flight = g_hash_table_new(g_str_hash, g_str_equal)};
    monitor_init_ranked(&runtime->monitor, LOCK_RUNTIME);
    if (!host)
        budget_init(runtime->budget, true, command_caps, NULL);
}

bool runtime_has(const Runtime *runtime, ModelRole role) {
    return role == ROLE_GENERATOR || runtime->models[role] != runtime->models[ROLE_GENERATOR];
}

void runtime_clear(Runtime *runtime) {
    for (ModelRole role = MODEL_ROLE_COUNT; role-- > 0;)
        if (runtime_has(runtime, role))
            priced_model_free(runtime->models[role]);
    if (!runtime->is_guest) {
        command_queue_free(runtime->commands);
        coprocess_pool_free(runtime->reviewers);
        store_close(runtime->store);
        budget_clear(runtime->budget);
        g_free(runtime->budget);
    }
    g_hash_table_unref(runtime->digests);
    g_hash_table_unref(runtime->in_flight);
    monitor_clear(&runtime->monitor);
}

Usage runtime_sent(Runtime *runtime) {
    HOLDING(&runtime->monitor);
    return runtime->sent;
}
