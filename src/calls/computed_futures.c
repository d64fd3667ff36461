// What is worked out on the solving thread, by a program's rules or by a person, and journalled.
#include "calls/future.h"

static void find_value(Future *future, Computation *compute, const void *payload) {
    CallScheduler *calls = future->calls;
    if (calls->runtime->replay)
        future->value = journal_load_value(&calls->journal, future->key, NULL);
    if ((future->is_read = future->value != NULL))
        return;
    future->value = compute(payload, &future->call.error);
    if (future->value && !calls->runtime->replay && !calls->setup.is_dry)
        future_save_value(future);
}

json_t *scheduler_compute(CallScheduler *calls, const json_t *question, Computation *compute,
                          const void *payload, GError **error) {
    g_autofree char *text = json_to_text(question, 0);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    Future *future = g_hash_table_lookup(calls->asked, key);
    if (!future) {
        future = future_new(calls, NULL);
        future->key = g_steal_pointer(&key);
        g_hash_table_insert(calls->asked, future->key, future);
        find_value(future, compute, payload);
    }
    if (future->call.error)
        g_propagate_error(error, g_error_copy(future->call.error));
    return future->value;
}

bool scheduler_is_replaying(const CallScheduler *calls) {
    return calls->runtime->replay;
}

static char *score_key(const CallScheduler *calls, const char *question) {
    g_autofree char *text =
        g_strdup_printf("person %" G_GUINT64_FORMAT " %s", calls->setup.seed, question);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

double scheduler_recall_score(CallScheduler *calls, const char *question) {
    g_autofree char *key = score_key(calls, question);
    return journal_load_score(&calls->journal, key);
}

void scheduler_remember_score(CallScheduler *calls, const char *question, double score) {
    g_autofree char *key = score_key(calls, question);
    GError *fault = NULL;
    if (!journal_save_score(&calls->journal, key, score, &fault))
        scheduler_stop(calls, fault);
}
