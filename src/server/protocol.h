// How one API spells a request, its reply and the events of its stream. A new one is a file with
// such a table, and an entry in `protocols` in routes.c. translation.h has the means to read its
// requests, and reply_blocks.h to order its replies.
#pragma once

#include "server/chat_request.h"

typedef struct {
    const char *path;
    const char *count_path; // where it counts a request's tokens, as `input_tokens`; or NULL
    const char *header;     // by which its clients are known on the other routes; or NULL

    // Fills in the translation from its `given`, or else the rejection.
    bool (*translate)(ChatTranslation *translation, Rejection *rejection);
    json_t *(*whole)(Chat *chat);
    bool embeds_arguments; // a call's are JSON in `whole` and no string, so no number is rounded
    json_t *(*error)(const Rejection *rejection);
    // Optional: adds its own members to an entry of /v1/models.
    void (*describe_model)(json_t *entry, gint64 created);

    // Each appends to the list `events`.
    void (*open)(Chat *chat, json_t *events);
    void (*add)(Chat *chat, json_t *delta, json_t *events); // as a chat completion's
    // Optional: what shows a client that its search goes on. Otherwise it gets a comment.
    void (*keep_alive)(Chat *chat, json_t *events);
    void (*close)(Chat *chat, json_t *events);
    void (*fail)(Chat *chat, const Rejection *rejection, json_t *events);
    const char *ending; // of a stream that has succeeded
} Protocol;

extern const Protocol completions_protocol, responses_protocol, messages_protocol;
