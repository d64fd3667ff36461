// A question to a server about itself. It is no model call, and is asked on the caller's thread.
#pragma once

#include "model/backend.h"
#include "model/http/service.h"

typedef struct {
    const Endpoint *endpoint;
    const BackendOptions *options;
    const Observer *observer; // is told of a long wait, and may end it
} ServerQuery;

enum { ANSWER_UNREACHABLE = -1, ANSWER_LOST = 0 };

typedef struct {
    long status;      // HTTP's, or one of those two
    json_t *document; // of a 200; else NULL
} ServerAnswer;

void server_answer_clear(ServerAnswer *answer);

// `route` is relative to the endpoint's base, as "models" or "../api/ps". A `body` makes it a POST.
// Fails only when the observer ends the wait.
bool server_query_ask(const ServerQuery *query, const char *route, const json_t *body,
                      ServerAnswer *answer, GError **error);
// Waits, and fails likewise.
bool server_query_pause(const ServerQuery *query, double seconds, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerAnswer, server_answer_clear)
