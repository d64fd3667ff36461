// All that the front ends see of the library: the public header, the table of options, and the
// functions below. Those are for Reckon's own front ends, so no release promises to keep them.
#pragma once

#include "base/chat_message.h"
#include "base/error.h"
#include "base/secrets/secrets.h"
#include "base/text_file.h"
#include "config/options.h"
#include "reckon.h"

#include <stdio.h>

// Gives the text of a file, converted if it is a PDF, a Word document or a web page, with the
// secrets blanked. `stream` is NULL if it could not be opened. A conversion is cached only for a
// `run`, which may be NULL, that has a store.
bool input_file_read(TextFile *file, FILE *stream, const char *name, const Secrets *secrets,
                     const reckon_run *run, GError **error);

// Gives the run the file's text and pages. With no `name`, the text is set as reckon_run_set_input
// sets it. What could not be read is listed in the result's `missing_parts`, and there is then no
// total or list. If that is a document, rather than a picture or the like, any other answer is
// unsolved unless an exact check passes.
reckon_code run_add_text_file(reckon_run *run, const char *field, const char *name,
                              const TextFile *file, reckon_error **error);

// Marks a run as one client's among many, so that a refusal of its requests changes no other run's.
void run_set_for_client(reckon_run *run);

// Caps the run's seconds, unless they have a cap already.
void run_set_default_seconds(reckon_run *run, double seconds);

// Has the watcher get RECKON_EVENT_REPLY where the run's answer comes from one reply. After a
// notice of a retry, the reply starts again.
void run_preview_reply(reckon_run *run);
// Lets `auto` answer an easy question in the model's own words, as `reckon ask` does.
void run_make_conversational(reckon_run *run);

// What a run is doing, for a status line.
typedef struct {
    gint64 to_read, read; // tokens of the prompts that an in-process model has begun; and of those
    gint64 written;       // new tokens
    double read_rate;     // the model's usual tokens a second
    bool is_waiting;      // for a call
    bool is_plain_reply;  // the reply that is being written will be the answer, as it stands
    guint tried, passed;  // answers that an exact check or a score has judged; and of those
    double busy_seconds;  // since its first new call went out
    double most_calls;    // may be infinite, like the next
    double seconds_to_deadline;
} RunActivity;

// Only its watcher may call it.
RunActivity run_activity(reckon_run *run);

// Of a solved run that wrote one previewed reply: keeps the model's speed for later estimates, and
// gives it as tokens a second. A rate is 0 where the run cannot tell.
void run_remember_speed(const reckon_run *run, double *read_rate, double *write_rate);

// A copy of the tree that reckon_run_json prints; NULL until there is a result.
json_t *run_result_json(reckon_run *run);

// The first rows that a run's answer gives. It borrows from the run.
typedef struct {
    const json_t *columns, *rows; // NULL where the answer gives none
    gint64 count;                 // of all rows
    guint first_note;             // the result's notes from here on repeat the rows
} RunRows;

RunRows run_rows(const reckon_run *run);

// Writes all of them to a file. Before the run is solved, it only checks that it could.
bool run_save_rows(reckon_run *run, const char *path, GError **error);

// Before the run is solved: sets early=on for a strategy that votes, unless its text has that key.
void run_end_vote_early(reckon_run *run);

// A copy of the model's own reply to a chat; NULL for any other run, and when no reply came.
ChatMessage *run_chat_message(const reckon_run *run);

typedef struct {
    json_int_t prompt, completion;
    json_int_t cache_read, cache_write; // of the prompt
    json_int_t reasoning;               // of the completion
} ReplyTokens;

// Of the one sample that a solved run's answer came from, or with no answer of its first.
ReplyTokens run_winner_tokens(const reckon_run *run);

// About how many tokens a checked run's input has: by the model's tokenizer if it is loaded in this
// process, and else by a rule of thumb that errs on the high side.
json_int_t run_count_input(const reckon_run *run);

// The name of the strategy that a tuning has picked, or NULL. Lent until the evaluation is freed.
const char *eval_chosen_strategy(const reckon_eval *eval);

// Whether a batch has run, and no row of it is `error` or `unsolved`.
bool batch_has_answered_all(const reckon_eval *eval);

// The keys of a task file that give a task the question, and the choices or the schema, that the
// evaluation's task has.
json_t *eval_form_keys(const reckon_eval *eval);

RetryAdvice failure_retry_advice(const reckon_error *error);

// Makes an error for bad input, and returns its code.
reckon_code refuse_usage(const char *message, reckon_error **error);

// The fields that an input of the task can set, or only those that it must.
GStrv task_input_fields(const reckon_task *task, bool only_required);

// Sets a field for every input, as the task's key `fixed` does. A path stays as it is given.
bool task_fix_field(reckon_task *task, const char *name, const char *text, GError **error);

// Python calls the next ones, so exported.map lists them.

// What the error is about, or NULL: a field of the input, or the key that a program's own model
// set on the reply with which it failed.
RECKON_API const char *reckon_private_error_subject(const reckon_error *error);
// Whether every run of a comparison has ended, and not all of them in an error.
RECKON_API bool reckon_private_eval_is_usable(const reckon_eval *eval);
// The OptionType of the option with that name in that OptionScope, or -1 when there is none.
RECKON_API int reckon_private_option_type(int scope, const char *name);
// Does what run_save_rows does.
RECKON_API reckon_code reckon_private_run_save_rows(reckon_run *run, const char *path,
                                                    reckon_error **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_error, reckon_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_task, reckon_task_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_eval, reckon_eval_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_store, reckon_store_free)
#ifndef INSIDE_LIBRARY // which defines these two for itself
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_engine, reckon_engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_run, reckon_run_free)
#endif
