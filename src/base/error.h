// The one GError domain. A code says how far a failure reaches.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ERROR_DOMAIN g_quark_from_static_string("ReckonError")

typedef enum {
    ERROR_USAGE,         // wrong option, task file or input
    ERROR_MODEL,         // the model cannot serve any call: ends the run
    ERROR_CHECK,         // the check command is broken: ends the run
    ERROR_STORE,         // the store failed, or lacks what a replay needs: ends the run
    ERROR_BUDGET,        // a cap of the problem's is reached: ends the run
    ERROR_DEADLINE,      // its seconds are up: likewise
    ERROR_SHARED_BUDGET, // a cap that runs share is reached: likewise
    ERROR_CALL,          // one call failed: fails its thought
    ERROR_BAD_REQUEST,   // the service refuses what a client put in one call: fails its thought
    ERROR_OVERFLOW,      // one prompt does not fit the context: fails its thought
    ERROR_CANCELLED,     // nobody wants the result any more
} ErrorCode;

// Sets `error` and returns false.
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Fails with "unknown WHAT 'NAME'" and the nearest of `valid`, a NULL-terminated list.
bool fail_unknown(GError **error, const char *what, const char *name, const char *const *valid);

// What strerror says of a failure to read or write a file, and for the usual ones what to do next.
const char *file_error_text(int number);

// An error's subject tells code what the error is about, such as an input's field, so that nothing
// has to read the message. The first subject stands. Not for the in-process module. Returns false.
bool error_set_subject(GError **error, const char *subject);
// NULL when it has none.
const char *error_subject(const GError *error);

// What a model's service lacked, where that is why it turned a call down.
typedef enum { SHORT_OF_NOTHING, SHORT_OF_RATE, SHORT_OF_CAPACITY, SHORT_OF_QUOTA } Shortage;

typedef struct {
    Shortage shortage;
    double wait; // seconds that the service asked for, or 0
} RetryAdvice;

// An error carries this so that a server can tell its own client. Zero where none was set.
void error_set_retry_advice(GError *error, RetryAdvice advice);
RetryAdvice error_retry_advice(const GError *error);

bool error_is(const GError *error, ErrorCode code);
// Whether it fails only its call's thought.
bool error_is_one_calls(const GError *error);
// Any of the three kinds.
bool error_is_budget(const GError *error);
