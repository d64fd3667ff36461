// A run is marked as a user of the entries that it read only when it ends, which saves a write for
// each. Until then `runs delete` may take them, so it puts those back from memory.
#include "calls/future.h"

static bool put_back(Future *future, GError **error) {
    Journal *journal = &future->calls->journal;
    if (future->value)
        return journal_save_value(journal, future->key, future->value, error);
    Reply *reply = future->call.reply;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < reply->count; i++)
        if (reply->samples[i].finish != FINISH_MISSING)
            g_array_append_val(positions, i);
    return !positions->len || journal_save_samples(journal, future->key, future->request, reply,
                                                   positions, &reply->usage, error);
}

bool scheduler_claim_entries(CallScheduler *calls, GPtrArray *keys) {
    Store *store = calls->runtime->store;
    for (guint i = 0; store && i < calls->futures->len; i++) {
        Future *future = calls->futures->pdata[i];
        GError *fault = NULL;
        if (!future->is_read)
            continue;
        g_ptr_array_add(keys, g_strdup(future->key));
        if (!calls->store_error && !store_has(store, future->key) && !put_back(future, &fault))
            scheduler_stop(calls, fault);
    }
    return calls->journal.has_written;
}
