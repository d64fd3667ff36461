#include "calls/reply_pool.h"

#include <math.h>

ReplyPool *reply_pool_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)reply_free);
}

char *reply_pool_key(const Request *request, const char *context, guint model) {
    Request any = *request;
    any.samples = model;
    any.seed = 0; // which follows from that number
    return request_digest(&any, context);
}

void reply_pool_add(ReplyPool *pool, const char *key, Reply *reply) {
    if (g_hash_table_contains(pool, key) || reply_missing(reply) == reply->count)
        reply_free(reply);
    else
        g_hash_table_insert(pool, g_strdup(key), reply);
}

static double bytes_of_first(const Reply *reply, guint count) {
    gsize bytes = 0;
    for (const Sample *sample = reply->samples; sample < reply->samples + count; sample++)
        bytes += sample_bytes(sample);
    return (double)bytes;
}

static gint64 share_of(gint64 count, double share) {
    return llround((double)count * share);
}

// A service counts the tokens of a request, not of a sample. So those written are shared out by the
// samples' lengths, and the prompt counts once for each request that they would have needed.
static Usage usage_of_first(const Reply *reply, guint count) {
    const Usage *all = &reply->usage;
    double calls = ceil((double)all->calls * count / (reply->count - reply_missing(reply)));
    double read = all->calls ? calls / (double)all->calls : 1;
    double written = bytes_of_first(reply, count) / bytes_of_first(reply, reply->count);
    Usage usage = {.calls = (gint64)calls,
                   .prompt_tokens = share_of(all->prompt_tokens, read),
                   .completion_tokens = share_of(all->completion_tokens, written),
                   .reasoning_tokens = share_of(all->reasoning_tokens, written),
                   .reused_tokens = share_of(all->reused_tokens, read),
                   .cache_write_tokens = share_of(all->cache_write_tokens, read),
                   .estimated_calls = MIN(all->estimated_calls, (gint64)calls)};
    usage.cost = all->cost * (double)(usage.prompt_tokens + usage.completion_tokens) /
                 (double)MAX(all->prompt_tokens + all->completion_tokens, 1);
    return usage;
}

bool reply_pool_take(ReplyPool *pool, const char *key, const Request *request, Reply *reply,
                     Usage *usage) {
    const Reply *drawn = g_hash_table_lookup(pool, key);
    if (!drawn || drawn->count < reply->count ||
        reply_missing(&(Reply){drawn->samples, reply->count}))
        return false;
    for (guint i = 0; i < reply->count; i++)
        sample_copy(&reply->samples[i], &drawn->samples[i], request);
    *usage = usage_of_first(drawn, reply->count);
    return true;
}
