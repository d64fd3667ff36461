// One HTTP request in flight, and the reading of its reply as it comes.
#pragma once

#include "model/http/curl_setup.h"
#include "model/http/error_policy.h"
#include "model/http/event_stream.h"

typedef struct {
    RequestPlan plan;
    const Dialect *dialect;
    CURL *easy;
    char *request_body;
    GString *body; // unless it is a stream
    EventStream events;
    Received received;
    json_t *document;
    gsize size;
    bool is_stream;
    bool was_sent;
    bool has_begun; // the model has started to reply
    bool is_garbled;
    Watching watching;
    Call *call;
    Relay relay;
    bool is_cut;       // its watch has had enough
    gint64 last_heard; // padding does not count, nor keep-alives outside a chat's reply
} HttpAttempt;

struct curl_slist *attempt_headers(const Endpoint *endpoint, const Dialect *dialect);

// `owner` becomes the handle's CURLOPT_PRIVATE.
HttpAttempt *attempt_new(const RequestPlan *plan, const Dialect *dialect, GHashTable *escaped,
                         struct curl_slist *headers, Call *call, void *owner);
void attempt_free(HttpAttempt *attempt);

// Reads the rest once the transfer is over. Returns whether the service turned the request down,
// and then fills `refusal` with pointers into the attempt.
bool attempt_was_refused(HttpAttempt *attempt, Refusal *refusal);

bool attempt_is_oversized(const HttpAttempt *attempt);
