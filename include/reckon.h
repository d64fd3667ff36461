/*
 * Reckon: better answers from a language model, by searching over its thoughts.
 *
 *     options -> engine (a model)  \
 *                                   run (one problem) -> result
 *     name or file -> task         /
 *
 * Conventions
 * - Text is UTF-8. Functions copy the strings that they are given.
 * - A function that can fail returns a reckon_code and takes a reckon_error ** last, which may be
 *   NULL. On failure the caller frees the error.
 * - Getters lend: the result lives as long as the object that it came from.
 * - Freeing NULL is harmless.
 * - The library allocates every struct declared here, so later versions can add members.
 * - An engine and a task may be shared between threads. Options and a run belong to one thread at
 *   a time, except for reckon_run_cancel.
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

RECKON_API const char *reckon_version(void);

/* Errors */

typedef enum {
    RECKON_OK = 0,
    RECKON_BAD_INPUT = 2, /* an option, task file, strategy or input; no model was called */
    RECKON_FAILED = 3     /* the model's service, the store or the check command */
} reckon_code;

typedef struct reckon_error reckon_error;

RECKON_API const char *reckon_error_message(const reckon_error *error);
RECKON_API void reckon_error_free(reckon_error *error);

/* What a program's own model, checker or rules give back. It is valid during that one call. */

typedef struct reckon_reply reckon_reply;

RECKON_API void reckon_reply_set_text(reckon_reply *reply, const char *text);
RECKON_API void reckon_reply_set_score(reckon_reply *reply, double score);
RECKON_API void reckon_reply_set_tokens(reckon_reply *reply, int64_t prompt_tokens,
                                        int64_t completion_tokens);

/* Options: the flags of the reckon command, by their long names */

typedef struct reckon_options reckon_options;

typedef struct {
    const char *name;
    char letter;          /* of the short flag, or 0 */
    const char *argument; /* what the value is, or NULL for a switch */
    const char *help;
} reckon_option_info;

/* The options in order from index 0, then NULL. */
RECKON_API const reckon_option_info *reckon_option_at(size_t index);

RECKON_API reckon_options *reckon_options_new(void);
/* A switch takes NULL, "on" or "off". */
RECKON_API reckon_code reckon_options_set(reckon_options *options, const char *name,
                                          const char *value, reckon_error **error);
RECKON_API void reckon_options_free(reckon_options *options);

/* A model of the program's own */

typedef struct {
    const char *const
        *roles; /* of the messages: "system", "user" or "assistant"; NULL-terminated */
    const char *const *texts; /* of the same */
    const char *prompt;       /* the last of those */
    int64_t max_tokens;
    double temperature;
    uint32_t seed;
} reckon_request;

typedef enum {
    RECKON_FINISH_COMPLETE,
    RECKON_FINISH_TRUNCATED,
    RECKON_FINISH_FAILED
} reckon_finish;

/* Writes one sample: sets the reply's text, or on failure says why there. Tokens that it does not
 * set are estimated. It runs on the engine's threads, one call at a time unless the option
 * "concurrency" allows more. A cancelled run waits for the calls that have begun. */
typedef reckon_finish reckon_model(const reckon_request *request, reckon_reply *reply,
                                   void *payload);

/* The store keeps its replies under `name`, so change that when the model changes. */
RECKON_API void reckon_options_set_model(reckon_options *options, const char *name,
                                         reckon_model *model, void *payload);

/* The engine: a model, a store, and a budget that its runs share */

typedef struct reckon_engine reckon_engine;

/* `options` may be NULL, and is not kept. The user's config file fills in the rest, unless the
 * option "config" is "none". A model is downloaded and loaded on its first call. */
RECKON_API reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                                          reckon_error **error);
/* Free its runs first. */
RECKON_API void reckon_engine_free(reckon_engine *engine);

/* Tasks */

typedef struct reckon_task reckon_task;

/* `source` is the name of a built-in task or the path of a YAML file. */
RECKON_API reckon_code reckon_task_load(reckon_task **task, const char *source,
                                        reckon_error **error);
/* Free its runs first. */
RECKON_API void reckon_task_free(reckon_task *task);

/* Returns whether the answer passes. The reply's text is feedback, and its score, if set, ranks
 * answers from the highest. Under a graph that splits, `input` may be a slice. */
typedef bool reckon_checker(const char *input, const char *answer, reckon_reply *reply,
                            void *payload);

typedef enum {
    RECKON_STEP_NONE,    /* the line is no step */
    RECKON_STEP_ILLEGAL, /* the reply's text says why */
    RECKON_STEP_LEGAL,   /* the reply's text is the state after it; equal states merge */
    RECKON_STEP_FINAL    /* the reply's text is the answer */
} reckon_step;

/* Judges one line of a model's reply as a step from `state`. The first state is the input. */
typedef reckon_step reckon_rules(const char *state, const char *line, reckon_reply *reply,
                                 void *payload);

/* Call these before the task has a run. The functions run on the thread that is solving. The
 * checker comes before the task's check command; the rules replace the task's. */
RECKON_API void reckon_task_set_checker(reckon_task *task, reckon_checker *checker, void *payload);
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
    const char *answer;      /* the best one, or NULL */
    const char *feedback;    /* what its check said, or NULL */
    const char *const *path; /* the thoughts that led to it, or else furthest; NULL-terminated */
    const char *const *warnings; /* what went wrong on the way; NULL-terminated */
    const char *const *notes;    /* what else there is to know, such as a grade; NULL-terminated */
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

/* Runs on the thread that called reckon_run_solve. The event is valid until it returns. */
typedef void reckon_watcher(const reckon_event *event, void *payload);

/* `strategy` is NAME[:key=value,...], or NULL for the task's own. */
RECKON_API reckon_code reckon_run_new(reckon_run **run, reckon_engine *engine,
                                      const reckon_task *task, const char *strategy,
                                      reckon_error **error);

#define RECKON_MOST_INPUT_BYTES (16 << 20)

/* Sets one field of the input, or with `field` NULL all of it: plain text, or a JSON object for a
 * task with several fields. */
RECKON_API reckon_code reckon_run_set_input(reckon_run *run, const char *field, const char *text,
                                            reckon_error **error);

/* The right answer, to grade the result by. The search never sees it. */
RECKON_API void reckon_run_set_label(reckon_run *run, const char *label);

RECKON_API void reckon_run_watch(reckon_run *run, reckon_watcher *watcher, void *payload);

/* Asks a person for a score from 0 to 10, on the thread that is solving. NAN ends the search. */
typedef double reckon_person(const char *input, const char *thought, void *payload);

/* Needed by a strategy that scores by a person. */
RECKON_API void reckon_run_set_person(reckon_run *run, reckon_person *person, void *payload);

/* Says what solving would do, the first prompts and the most calls, as text or JSON. It calls
 * nothing. The report is valid until this is next called. */
RECKON_API reckon_code reckon_run_plan(const char **report, reckon_run *run, bool as_json,
                                       reckon_error **error);

/* Searches, once per run, and blocks until it is over. Finding no answer is not a failure. There
 * is a result afterwards unless this returns RECKON_BAD_INPUT. */
RECKON_API reckon_code reckon_run_solve(reckon_run *run, reckon_error **error);

/* Makes reckon_run_solve return soon, with the best answer so far. Safe from any thread and from
 * a signal handler. */
RECKON_API void reckon_run_cancel(reckon_run *run);

/* Both are NULL until there is a result. The JSON is valid until this is next called. */
RECKON_API const reckon_result *reckon_run_result(const reckon_run *run);
RECKON_API const char *reckon_run_json(reckon_run *run, bool with_graph);

RECKON_API void reckon_run_free(reckon_run *run);

#ifdef __cplusplus
}
#endif

#endif
