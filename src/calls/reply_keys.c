// The key that a call's reply is stored under.
//
// A server that answers to any name is asked, once a run, which model it has, and that is part of
// the key. The store remembers the answers, for a replay and for when the server is down.
#include "calls/future.h"

enum { KEY_DIGITS = 32 };

static char *key_for(const char *digest, const char *identity, const char *served) {
    g_autofree char *all = g_strconcat(digest, identity, served, NULL);
    char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    key[KEY_DIGITS] = '\0';
    return key;
}

// Takes the key. Returns the one that only the call's problem uses, where that is due.
static char *kept_apart(CallScheduler *calls, char *key) {
    Store *store = calls->runtime->store;
    if (!store || !(calls->setup.keeps_apart || store_has_replies_apart(store)))
        return key;
    if (!calls->problem_digest)
        calls->problem_digest =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, calls->setup.problem, -1);
    g_autofree char *shared = key;
    g_autofree char *own = g_strdup_printf(STORE_APART "%s%.32s", shared, calls->problem_digest);
    bool is_due = store_has(store, own) || (calls->setup.keeps_apart && !store_has(store, shared));
    return is_due ? g_steal_pointer(&own) : g_steal_pointer(&shared);
}

// The key that the store has the reply under, or NULL. Up to release 0.2 a single try was sampled,
// so a replay takes that reply where there is no greedy one.
static char *stored_key(const Future *future, const char *identity, const char *served) {
    const char *digests[] = {future->digest, future->sampled_digest, NULL};
    for (const char **digest = digests; *digest; digest++) {
        g_autofree char *key = kept_apart(future->calls, key_for(*digest, identity, served));
        if (store_has(future->calls->runtime->store, key))
            return g_steal_pointer(&key);
    }
    return NULL;
}

// A replay follows the latest model that answered its first call. "" stands for no known model.
static char *served_in_replay(const Future *future, const char *identity, GError **error) {
    g_autoptr(GPtrArray) known = store_get_served(future->calls->runtime->store, identity, error);
    for (guint i = 0; known && i < known->len; i++) {
        g_autofree char *key = stored_key(future, identity, known->pdata[i]);
        if (key)
            return g_strdup(known->pdata[i]);
    }
    return known ? g_strdup("") : NULL;
}

static char *served_now(const Future *future, const char *identity, GError **error) {
    CallScheduler *calls = future->calls;
    Store *store = calls->runtime->store;
    ServedModel served = {0};
    Model *model = future->priced->model;
    if (!model->type->ask_served(model, &calls->observer, &served, error))
        return NULL;
    g_autofree char *now = served.description ? served.description : g_strdup("");
    g_autoptr(GPtrArray) known = store_get_served(store, identity, error);
    if (!known)
        return NULL;
    const char *last = known->len ? known->pdata[0] : "";
    if (!served.is_reached)
        return g_strdup(last);
    if (!g_str_equal(now, last) && !store_put_served(store, identity, now, error))
        return NULL;
    return g_steal_pointer(&now);
}

bool reply_key_choose(Future *future, GError **error) {
    CallScheduler *calls = future->calls;
    const Runtime *runtime = calls->runtime;
    const char *identity = priced_model_identity(future->priced, runtime->store, runtime->replay,
                                                 &calls->observer, error);
    if (!identity)
        return false;
    char **served = &calls->served[future->role];
    bool may_change = runtime->store && !calls->setup.is_dry && !future->priced->has_alias &&
                      future->priced->model->may_be_swapped;
    if (may_change && !*served) {
        *served = runtime->replay ? served_in_replay(future, identity, error)
                                  : served_now(future, identity, error);
        if (!*served)
            return false;
    }
    bool replays = runtime->replay && runtime->store;
    future->key = replays ? stored_key(future, identity, *served) : NULL;
    if (!future->key && replays && may_change) // release 0.2 kept replies under the name alone
        future->key = stored_key(future, identity, NULL);
    if (!future->key)
        future->key = kept_apart(calls, key_for(future->digest, identity, *served));
    return true;
}
