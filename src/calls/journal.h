// What the call path keeps in the store, and in which form. With no store, nothing is found or
// kept.
#pragma once

#include "model/request.h"
#include "process/subprocess.h"
#include "store/store.h"

typedef struct {
    Store *store;    // may be NULL
    const char *run; // on whose behalf entries are kept
} Journal;

// Fills the reply's missing samples from the store, and adds what they once cost to `usage`.
// It takes no more than `most_calls` requests brought.
// `failure`, if given, is set when the call is known to have failed.
bool journal_load_reply(const Journal *journal, const char *key, const Request *request,
                        Reply *reply, double most_calls, Usage *usage, GError **failure,
                        GError **error);

// Commits the samples at `positions`, which came in one request with this usage. Where another
// process has stored one first, that one replaces the reply's, so that all agree with the store.
bool journal_save_samples(const Journal *journal, const char *key, const Request *request,
                          Reply *reply, const GArray *positions, const Usage *usage,
                          GError **error);

// A failure is kept for replays only: any other run tries the call again. `failure` may be NULL.
bool journal_save_failure(const Journal *journal, const char *key, const GError *failure,
                          GError **error);

char *journal_command_key(const Subprocess *command);
bool journal_save_command(const Journal *journal, const char *key, const SubprocessResult *result,
                          GError **error);

// NULL, with no error, when the store does not have it.
SubprocessResult *journal_load_command(const Journal *journal, const char *key, GError **error);

// What was computed. NULL when the store does not have it.
json_t *journal_load_value(const Journal *journal, const char *key);
bool journal_save_value(const Journal *journal, const char *key, json_t *value, GError **error);

// A person's score. NAN when the store has none.
double journal_load_score(const Journal *journal, const char *key);
bool journal_save_score(const Journal *journal, const char *key, double score, GError **error);
