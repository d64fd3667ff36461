// The state of the HTTP back end's thread.
#pragma once

#include "base/monitor.h"
#include "model/backend.h"
#include "model/http/attempt.h"
#include "model/http/rate_limit.h"
#include "model/http/replicas.h"

// What has been learned of the service. A refusal may rest on anything that a client sent, so a run
// for a client learns for itself alone. All other runs are one user's, and learn together.
typedef struct {
    Quirks quirks;
    bool has_answered;
} Lessons;

typedef struct {
    Call *call;
    Lessons *lessons; // that its refusals add to: its run's, or the Client's
    guint open_parts;
    bool has_failed;
    Quirks limits; // on this call's samples and tokens
    guint64 turn;
} HttpCall;

// Consecutive samples of a call that are still to be fetched.
typedef struct {
    HttpCall *owner;
    guint first, count;
    guint retries, garbled, failovers;
    bool has_timed_out;
    RetryAdvice retry_advice; // from its last attempt
    Quirks trial;             // what refusals of it suggest; a lesson only once it is answered
    guint withheld;           // the samples after `count` that wait for the outcome of that
    gint64 not_before, sent;
    char *cache_key;      // see Dialect
    HttpAttempt *attempt; // while in flight
    Replica *replica;     // of its last attempt
} CallPart;

typedef struct {
    Backend backend;
    Replicas replicas;
    const Dialect *dialect;
    BackendOptions options;

    CURLM *multi;
    pthread_t thread;

    Lessons lessons; // which hold for every run
    RateLimit rate_limit;
    GQueue waiting;       // CallPart, by their calls' turns
    guint64 turn;         // the latest to have been sent
    GPtrArray *in_flight; // CallPart
    GHashTable *warm;     // cache key to when the service last held that prefix
    GHashTable *escaped;  // see Dialect
    GHashTable *said;     // notices that are given only once
    bool has_connected;
    guint given_up_in_a_row;

    Monitor monitor; // guards the rest
    GQueue inbox;    // Call
    bool look_for_cancelled, closing;
} Client;

static inline bool learns_alone(const Client *client, const HttpCall *owner) {
    return owner->lessons != &client->lessons;
}

// Borrows the endpoints, one for each replica. Sends nothing until it is given a call.
Backend *client_open(const GPtrArray *endpoints, const BackendOptions *options);

// Queues a part for each run of missing samples in [first, first + count), ahead of `before`.
void client_queue_missing(Client *client, HttpCall *owner, guint first, guint count, GList *before);

// Closes one of its parts, and finishes the call if that was the last.
void http_call_release(HttpCall *owner);
// Frees the part, and finishes its call if it was the last. Takes `error`, which may be NULL.
void part_close(CallPart *part, GError *error);

// Deals with a part whose transfer has ended: keeps what it brought, retries, adapts or gives up.
void client_end_attempt(Client *client, CallPart *part, CURLcode result);
