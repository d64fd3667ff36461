// Decides what to do about a request that a service turned down. The only place that does.
#pragma once

#include "model/http/dialect.h"

typedef enum {
    REMEDY_RETRY,     // the same request may work later
    REMEDY_SLOW_DOWN, // likewise, and fewer should go at once
    REMEDY_ADAPT,     // the quirks have changed: send it again now
    REMEDY_OVERFLOW,  // this prompt is too long
    REMEDY_FAIL_CALL, // this request will never work; others may
    REMEDY_STOP,      // no request will work
} RemedyKind;

typedef struct {
    RemedyKind kind;
    double wait; // seconds that the service asked for, or 0
    char *message;
    const char *change; // under REMEDY_ADAPT, what is different; NULL for a mere guess
} Remedy;

typedef struct {
    long status;
    json_t *document; // NULL when the body was no JSON
    const char *body;
    const char *location; // of a redirect, or NULL
    double retry_after;   // seconds from the headers, or 0
    bool forbids_retry;   // x-should-retry: false
} Refusal;

// Adds what the service seems not to take to `trial`, which only a reply can confirm. Limits that
// only this request's size calls for go in `own`.
Remedy remedy_for(const Refusal *refusal, const Shipment *shipment, Quirks *trial, Quirks *own);

void remedy_clear(Remedy *remedy);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remedy, remedy_clear)
