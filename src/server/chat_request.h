// Reads the body of a chat completion into runs.
#pragma once

#include "frontend/catalog.h"
#include "server/translation.h"

typedef struct {
    GPtrArray *runs; // reckon_run: one for each choice
    ChatTranslation translation;
    const char *model; // as the client named it
    gint64 created;
    double seconds; // that it may take, with its time in the queue
    GStrv stops;
    bool is_passed_on; // its task is a chat
    bool streams, wants_usage;
    GPtrArray *blocks; // ReplyBlock: the reply so far, where its protocol sends it in blocks

    // Of a stream: what has been sent of the first choice, and how many events.
    GString *sent, *sent_reasoning;
    json_int_t events;
} Chat;

// Reads the body that a client has `given`, once its protocol has translated that. NULL, with the
// rejection filled in, for a request that cannot be honoured.
Chat *chat_read(const Catalog *catalog, json_t *given,
                bool (*translate)(ChatTranslation *, Rejection *), Rejection *rejection);
void chat_free(Chat *chat);

reckon_run *chat_first_run(const Chat *chat);
void chat_cancel(const Chat *chat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chat, chat_free)
