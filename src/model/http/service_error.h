// What a service said when it turned a request down.
#pragma once

#include "base/error.h"
#include "model/http/service.h"

typedef struct {
    long status;
    json_t *document; // NULL when the body was no JSON
    const char *body;
    const char *location; // of a redirect, or NULL
    double retry_after;   // seconds from the headers, or 0
    bool forbids_retry;   // x-should-retry: false
} Refusal;

// An error body in one shape, whichever way the service nests it.
typedef struct {
    long status;
    char *message;    // as it is shown: short, and with no key
    char *words;      // more of the same, as a gateway's own words may come first
    char *everything; // the whole error object as text: codes and types turn up anywhere in it
    char *subject;    // the refused parameter, or the message when none is named
    Shortage shortage;
} ServiceError;

ServiceError service_error_read(const Refusal *refusal, const Endpoint *endpoint);
void service_error_clear(ServiceError *reported);

// Whether it says that the prompt does not fit the context.
bool service_error_is_overflow(const ServiceError *reported);
// The first of the object's members that it names, or NULL. The object may be NULL.
const char *service_error_member(const ServiceError *reported, json_t *object);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServiceError, service_error_clear)
