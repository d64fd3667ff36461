// Reading a client's request from JSON, and what the client is told when that request fails.
#pragma once

#include "frontend/library.h"

typedef struct {
    guint status; // 0 when all is well
    const char *code, *param;
    char *message;
    guint retry_after; // seconds to wait for a model's service that is busy; else 0
} Rejection;

// The codes that clients act on, which a protocol may have to spell in its own way.
#define CODE_CONTEXT_LENGTH "context_length_exceeded"
#define CODE_QUOTA "insufficient_quota"
#define CODE_RATE_LIMIT "rate_limit_exceeded"
#define CODE_OVERLOADED "server_is_overloaded"

// Fills in the rejection, and returns false.
bool reject(Rejection *rejection, guint status, const char *code, const char *param,
            const char *format, ...) G_GNUC_PRINTF(5, 6);
void rejection_clear(Rejection *rejection);
// The member of the request that an error is about, or NULL.
const char *error_member(const reckon_error *error);

// In OpenAI's shape.
json_t *rejection_to_json(const Rejection *rejection);

// Where there is a `rejection` in scope.
#define INVALID(param, ...) reject(rejection, 400, "invalid_value", param, __VA_ARGS__)
#define UNSUPPORTED(param, ...) reject(rejection, 400, "unsupported_parameter", param, __VA_ARGS__)

// NULL, with the rejection filled in, unless it is a JSON object within the limits. A NUL, half of
// a surrogate pair or broken UTF-8 becomes U+FFFD: a tool's output that was cut has them, and stays
// in the chat. A number that is too long for Jansson is marked, as in base/json_exact.h.
json_t *body_parse(const char *text, size_t length, Rejection *rejection);
// NULL for JSON null too.
json_t *member(const json_t *object, const char *key);
// Clients send many members with the value that means "none".
bool asks_for_something(const json_t *value);
// Rejects the first of those members, a list that ends with NULL, that asks for something.
bool refuse_members(const json_t *body, const char *const *names, Rejection *rejection);

// Lowers the run's caps to those of an object such as {"calls": 20}, which may be NULL or written
// as a text. A null cap is not set.
bool budget_read(reckon_run *run, json_t *given, Rejection *rejection);
// Lowers one cap. An infinite one changes nothing.
bool budget_lower(reckon_run *run, const char *cap, double most);

// Whether the client must get an error in place of the run's result. `error` may be NULL.
bool run_failed(const reckon_run *run, const reckon_error *error, Rejection *rejection);

// What the status means, in a sentence.
const char *run_verdict(const reckon_result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rejection, rejection_clear)
