// Decides what to do about a request that a service turned down. The only place that does.
#pragma once

#include "model/http/dialect.h"
#include "model/http/service_error.h"

#define ADAPT_FEWER_SAMPLES "asking for fewer samples at a time"

typedef enum {
    ACTION_RETRY,       // the same request may work later
    ACTION_SLOW_DOWN,   // likewise, and fewer should go at once
    ACTION_ADAPT,       // the quirks have changed: send it again now
    ACTION_OVERFLOW,    // this prompt is too long
    ACTION_BAD_REQUEST, // what the client sent will never work
    ACTION_FAIL_CALL,   // this request will never work; others may
    ACTION_STOP,        // no request will work
} ErrorActionKind;

typedef struct {
    ErrorActionKind kind;
    double wait; // seconds that the service asked for, or 0
    char *message;
    const char *change; // under ACTION_ADAPT, what is different; NULL for a mere guess
    Overflow overflow;  // under ACTION_OVERFLOW
    Shortage shortage;
    const char
        *member; // under ACTION_BAD_REQUEST, the chat's that is refused; NULL if none is named
} ErrorAction;

// Adds what the service seems not to take to `trial`, which only a reply can confirm. Limits that
// only this request's size calls for go in `own`.
ErrorAction error_action_for(const Refusal *refusal, const RequestPlan *plan, Quirks *trial,
                             Quirks *own);

void error_action_clear(ErrorAction *action);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ErrorAction, error_action_clear)
