// Parts, from the queue to their end.
#include "base/error.h"
#include "model/http/client.h"

void client_queue_missing(Client *client, HttpCall *owner, guint first, guint count,
                          GList *before) {
    const Request *request = owner->call->request;
    Part *part = NULL;
    for (guint i = first; i < first + count; i++) {
        if (owner->call->reply->samples[i].finish != FINISH_MISSING) {
            part = NULL;
            continue;
        }
        if (!part) {
            part = g_new0(Part, 1);
            part->owner = owner;
            part->first = i;
            part->cache_key = client->dialect->cache_key(client->replicas.all->endpoint, request);
            owner->open_parts++;
            g_queue_insert_before(&client->waiting, before, part);
        }
        part->count++;
    }
}

void http_call_release(HttpCall *owner) {
    if (--owner->open_parts == 0) {
        owner->call->finished(owner->call);
        g_free(owner);
    }
}

void part_close(Part *part, GError *error) {
    Call *call = part->owner->call;
    if (error && (!call->error || error_is(error, ERROR_MODEL))) {
        g_clear_error(&call->error);
        call->error = g_steal_pointer(&error);
    }
    g_clear_error(&error);
    http_call_release(part->owner);
    g_free(part->cache_key);
    g_free(part);
}
