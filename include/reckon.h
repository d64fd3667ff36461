/*
 * Reckon: better answers from a language model, by searching over its thoughts.
 *
 *     options -> engine (a model, a store and a budget)
 *                                 |
 *     name or file -> task -----> run (one problem) -> result
 *
 * Text is UTF-8, and no pointer may be NULL unless its function says so.
 *
 * Ownership
 * - You free what _new, _open and _load give you, and any error. Freeing NULL is harmless.
 * - Functions copy the strings that they are given. A payload stays yours, and must outlive the
 *   engine, task or run that it was given to.
 * - Every const pointer that you get is lent, for as long as its function says.
 *
 * Errors
 * - A function that can fail returns a reckon_code, and takes a reckon_error ** last, which may be
 *   NULL. It is set only on failure.
 *
 * Threads: each function is marked
 * - [any]   any thread may call it at any time.
 * - [owner] one thread at a time for the object that it takes first.
 *
 * Compatibility
 * - Options are set by name, and the library allocates every struct declared here. So later
 *   versions can add options, members and enum values: allow for values that you do not know.
 */
#ifndef RECKON_H
#define RECKON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RECKON_API __attribute__((visibility("default")))

/* [any] "MAJOR.MINOR.PATCH", for good. */
RECKON_API const char *reckon_version(void);

/* Errors */

typedef enum {
    RECKON_OK = 0,
    RECKON_BAD_INPUT = 2, /* an option, task file, strategy or input; no model was called */
    RECKON_FAILED = 3     /* the model's service, the store or the check command */
} reckon_code;

typedef struct reckon_error reckon_error;

/* [any] Lent until the error is freed. */
RECKON_API const char *reckon_error_message(const reckon_error *error);
/* [owner] */
RECKON_API void reckon_error_free(reckon_error *error);

/* Replies: what your own model, checker or rules give back. One is lent for that one callback. */

typedef struct reckon_reply reckon_reply;

/* [owner] */
RECKON_API void reckon_reply_set_text(reckon_reply *reply, const char *text);
/* [owner] For a checker: higher is better. */
RECKON_API void reckon_reply_set_score(reckon_reply *reply, double score);
/* [owner] For a model. Without it, tokens are estimated. */
RECKON_API void reckon_reply_set_tokens(reckon_reply *reply, int64_t prompt_tokens,
                                        int64_t completion_tokens);

/* Options: the flags that the reckon command's solve, eval and serve have in common */

typedef struct reckon_options reckon_options;

typedef struct {
    const char *name;     /* of the long flag */
    char letter;          /* of the short flag, or 0 */
    const char *argument; /* what the value is, or NULL for a switch */
    const char *help;
} reckon_option_info;

/* [any] The options from index 0, then NULL, for a program that offers them as its own flags. Lent
 * for good. Their order may change between versions. */
RECKON_API const reckon_option_info *reckon_option_at(size_t index);

/* [any] */
RECKON_API reckon_options *reckon_options_new(void);
/* [owner] A switch takes NULL, "on" or "off". Setting "base-url" again adds a replica, and a budget
 * adds caps; any other option is replaced. */
RECKON_API reckon_code reckon_options_set(reckon_options *options, const char *name,
                                          const char *value, reckon_error **error);
/* [owner] */
RECKON_API void reckon_options_free(reckon_options *options);

/* A model of your own */

typedef struct {
    const char *const *roles; /* "system", "user" or "assistant" for each message, then NULL */
    const char *const *texts; /* of the same */
    const char *prompt;       /* the last of those */
    int64_t max_tokens;       /* for the reply, and any <think> block before it */
    double temperature;
    uint32_t seed;
    const char *const *stop; /* texts at which you may end the sample; then NULL */
    double top_p;            /* NAN unless the option is set */
} reckon_request;

typedef enum {
    RECKON_FINISH_COMPLETE,
    RECKON_FINISH_TRUNCATED,
    RECKON_FINISH_FAILED
} reckon_finish;

/* Writes one sample into the reply's text, or on failure says why there. The request is lent for
 * the call. It runs on the engine's threads, one call at a time unless the option "concurrency"
 * allows more. A cancelled run waits for the calls that have begun. */
typedef reckon_finish reckon_model(const reckon_request *request, reckon_reply *reply,
                                   void *payload);

/* [owner] The store keeps its replies under `name`, so change that when the model changes.
 * Such a model gives text only: no grammar, and no evaluate=logprob. */
RECKON_API void reckon_options_set_model(reckon_options *options, const char *name,
                                         reckon_model *model, void *payload);

/* The engine: a model, a store, and a budget that its runs share */

typedef struct reckon_engine reckon_engine;

/* [any] `options` may be NULL, and is not kept. The rest is as for the command: RECKON_MODEL, the
 * user's config file unless "config" is "none", and the user's store unless "no-store" is on, whose
 * replies are reused for the same "seed". The seconds of "budget" start now. A model is downloaded
 * and loaded on its first call. */
RECKON_API reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                                          reckon_error **error);
/* [owner] Free its runs first. */
RECKON_API void reckon_engine_free(reckon_engine *engine);

/* Tasks */

typedef struct reckon_task reckon_task;

/* [any] `source` is the name of a built-in task or the path of a YAML file. */
RECKON_API reckon_code reckon_task_load(reckon_task **task, const char *source,
                                        reckon_error **error);
/* [owner] Free its runs first. */
RECKON_API void reckon_task_free(reckon_task *task);

typedef enum {
    RECKON_CHECK_FAIL,
    RECKON_CHECK_PASS,
    RECKON_CHECK_BROKEN /* it could not tell: the run stops with RECKON_FAILED */
} reckon_check;

/* The reply's text is feedback, or why it is broken. Under a graph that splits, `input` may be a
 * slice. */
typedef reckon_check reckon_checker(const char *input, const char *answer, reckon_reply *reply,
                                    void *payload);

typedef enum {
    RECKON_STEP_NONE,    /* the line is no step */
    RECKON_STEP_ILLEGAL, /* the reply's text says why */
    RECKON_STEP_LEGAL,   /* the reply's text is the state after it; equal states merge */
    RECKON_STEP_FINAL    /* the reply's text is the answer */
} reckon_step;

/* Judges one line of a model's reply as a step from `state`. The first state is the input. It may
 * be asked about a line more than once, and must then say the same. */
typedef reckon_step reckon_rules(const char *state, const char *line, reckon_reply *reply,
                                 void *payload);

/* Both callbacks run on the thread that is solving, so on several at once if runs share the task.
 * Their strings are lent for the call. */

/* [owner] Before the task has a run. An answer must pass the task's rules, this checker and the
 * task's check command, in that order. */
RECKON_API void reckon_task_set_checker(reckon_task *task, reckon_checker *checker, void *payload);
/* [owner] Before the task has a run. They replace all of the task's built-in rules, its
 * check of answers too, so give a checker with them. */
RECKON_API void reckon_task_set_rules(reckon_task *task, reckon_rules *rules, void *payload);

/* Runs */

typedef struct reckon_run reckon_run;

typedef enum {
    RECKON_SOLVED,     /* an exact check passed */
    RECKON_UNVERIFIED, /* there is an answer, and the task has no exact check */
    RECKON_UNSOLVED,   /* there is no answer, or the best one has not passed its check */
    RECKON_ERROR
} reckon_status;

typedef enum {
    RECKON_STOP_DONE,
    RECKON_STOP_BUDGET,
    RECKON_STOP_INTERRUPTED,
    RECKON_STOP_ERROR
} reckon_stop;

typedef struct {
    int64_t calls;         /* requests sent */
    int64_t cached_calls;  /* requests that the store answered */
    int64_t prompt_tokens; /* this and the next two count stored replies too */
    int64_t completion_tokens;
    double cost_usd; /* NAN when unknown */
    bool estimated;  /* the service did not report all of its tokens */
} reckon_usage;

typedef struct {
    const char *id;
    const char *task;
    const char *strategy; /* with every default filled in */
    const char *model;
    reckon_status status;
    reckon_stop stop;
    const char *answer;          /* the best one, or NULL */
    const char *feedback;        /* what its check said, or NULL */
    const char *const *path;     /* the thoughts that led to it, or else furthest; then NULL */
    const char *const *warnings; /* what went wrong on the way; then NULL */
    const char *const *notes;    /* what else there is to know, such as a grade; then NULL */
    const reckon_usage *usage;
    int64_t thoughts;
    int64_t visited;  /* distinct legal states reached */
    int64_t expanded; /* states that the model was asked to go on from */
    int64_t hops;     /* from the input to the answer's thought */
    int64_t volume;   /* thoughts with a path to the answer's */
    double seconds;
} reckon_result;

typedef enum {
    RECKON_EVENT_SETUP,  /* `text` says what is being prepared; `done` of `total` bytes, if known */
    RECKON_EVENT_SEARCH, /* several times a second; `text` is the newest thought */
    RECKON_EVENT_NOTICE  /* `text` is something to tell the user, such as a retry */
} reckon_event_kind;

typedef struct {
    reckon_event_kind kind;
    const char *text;
    int64_t done, total;
    int64_t thoughts;
    const reckon_usage *usage;
    double seconds;
} reckon_event;

/* Runs on the thread that is solving. The event is lent for the call. */
typedef void reckon_watcher(const reckon_event *event, void *payload);

/* Asks a person for a score from 0 to 10, on the thread that is solving. NAN ends the search. */
typedef double reckon_person(const char *input, const char *thought, void *payload);

/* [any] `strategy` is NAME[:key=value,...], or NULL for the task's own. Runs on different threads
 * may share an engine and a task. */
RECKON_API reckon_code reckon_run_new(reckon_run **run, reckon_engine *engine,
                                      const reckon_task *task, const char *strategy,
                                      reckon_error **error);

/* [owner] Sets one field of the input, or with `field` NULL all of it: plain text, or a JSON
 * object for a task with several fields. A field that holds several texts gains one; any other
 * can be named only once. */
RECKON_API reckon_code reckon_run_set_input(reckon_run *run, const char *field, const char *text,
                                            reckon_error **error);
/* [owner] The right answer, to grade the result by, or NULL. The search never sees it. */
RECKON_API void reckon_run_set_label(reckon_run *run, const char *label);
/* [owner] */
RECKON_API void reckon_run_set_watcher(reckon_run *run, reckon_watcher *watcher, void *payload);
/* [owner] Needed by a strategy with by=person. */
RECKON_API void reckon_run_set_person(reckon_run *run, reckon_person *person, void *payload);

/* [owner] Says what solving would do, the first prompts and the most calls, as text or JSON. It
 * calls nothing. The report is lent until this is next called or the run is freed. */
RECKON_API reckon_code reckon_run_plan(reckon_run *run, bool as_json, const char **report,
                                       reckon_error **error);

/* [owner] Searches, once for each run, and blocks until it is over. Finding no answer is not a
 * failure. There is a result afterwards, unless it failed before the search began. */
RECKON_API reckon_code reckon_run_solve(reckon_run *run, reckon_error **error);

/* [any] Makes reckon_run_solve return soon, with the best answer so far. A signal handler may call
 * it too. */
RECKON_API void reckon_run_cancel(reckon_run *run);

/* [owner] NULL until there is a result. Lent until the run is freed. */
RECKON_API const reckon_result *reckon_run_result(const reckon_run *run);
/* [owner] The same, with every field that `reckon solve --json` has, and if asked every thought.
 * Lent until this is next called or the run is freed. */
RECKON_API const char *reckon_run_json(reckon_run *run, bool with_graph);

/* [owner] */
RECKON_API void reckon_run_free(reckon_run *run);

#ifdef __cplusplus
}
#endif

#endif
