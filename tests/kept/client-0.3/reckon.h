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
 * - The exception is a table of callbacks, which you fill in. Set its `version` to
 *   RECKON_TABLE_VERSION and leave what you do not need NULL. The library copies it, and calls its
 *   `destroy`, if any, on the payload once that is no longer needed.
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

/* [any] The back ends of this build, and what the in-process one will run on. Lent for good. */
RECKON_API const char *reckon_back_ends(void);
/* [any] The strategies' names from index 0, then NULL. Lent for good. */
RECKON_API const char *reckon_strategy_at(size_t index);

#define RECKON_TABLE_VERSION 1

/* Errors */

typedef enum {
    RECKON_OK = 0,
    RECKON_BAD_INPUT = 2, /* an option, task file, strategy or input; no model was called */
    RECKON_FAILED = 3     /* the model's service, the store or the check command */
} reckon_code;

typedef struct reckon_error reckon_error;

/* [any] Lent until the error is freed. */
RECKON_API const char *reckon_error_message(const reckon_error *error);
typedef enum {
    RECKON_CAUSE_INPUT,
    RECKON_CAUSE_MODEL,
    RECKON_CAUSE_CONTEXT, /* a prompt does not fit the model's */
    RECKON_CAUSE_CHECK,
    RECKON_CAUSE_STORE,
    RECKON_CAUSE_OTHER
} reckon_cause;

/* [any] */
RECKON_API reckon_cause reckon_error_cause(const reckon_error *error);
/* [owner] */
RECKON_API void reckon_error_free(reckon_error *error);

/* Replies: what your own model, checker or rules give back. One is lent for that one callback. */

typedef struct reckon_reply reckon_reply;

/* [owner] */
RECKON_API void reckon_reply_set_text(reckon_reply *reply, const char *text);
/* [owner] For a checker: higher is better. */
RECKON_API void reckon_reply_set_score(reckon_reply *reply, double score);
/* [owner] For a checker: a text that stands for what the answer did. */
RECKON_API void reckon_reply_set_key(reckon_reply *reply, const char *key);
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
/* [owner] The same, for a program's own default: the user's config file comes before it. */
RECKON_API reckon_code reckon_options_set_default(reckon_options *options, const char *name,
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
    RECKON_FINISH_FAILED, /* it costs this sample */
    RECKON_FINISH_BROKEN  /* the run stops with RECKON_FAILED */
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

typedef struct {
    int version;
    void *payload;
    void (*destroy)(void *payload);
    reckon_model *write;
} reckon_model_table;

/* [owner] The same with a table, whose payload lives until the options and their engines are freed.
 */
RECKON_API reckon_code reckon_options_use_model(reckon_options *options, const char *name,
                                                const reckon_model_table *table,
                                                reckon_error **error);

/* The engine: a model, a store, and a budget that its runs share */

typedef struct reckon_engine reckon_engine;

/* [any] `options` may be NULL, and is not kept. The rest is as for the command: RECKON_MODEL, the
 * user's config file unless "config" is "none", and the user's store unless "no-store" is on, whose
 * replies are reused for the same "seed". The seconds of "budget" start now. A model is downloaded
 * and loaded on its first call. */
RECKON_API reckon_code reckon_engine_open(reckon_engine **engine, const reckon_options *options,
                                          reckon_error **error);
/* [any] The same for a further model, with the store and the budget of `host`. Free it first. */
RECKON_API reckon_code reckon_engine_open_beside(reckon_engine **engine, const reckon_engine *host,
                                                 const reckon_options *options,
                                                 reckon_error **error);
/* [owner] Free its runs first. */
RECKON_API void reckon_engine_free(reckon_engine *engine);

typedef struct {
    const char *model;
    const char *store; /* its path, or NULL */
    int64_t concurrency;
    bool replay;
} reckon_engine_info;

/* [any] Lent until the engine is freed. */
RECKON_API const reckon_engine_info *reckon_engine_describe(const reckon_engine *engine);

/* Tasks */

typedef struct reckon_task reckon_task;

/* [any] `source` is the name of a built-in task or the path of a YAML file. */
RECKON_API reckon_code reckon_task_load(reckon_task **task, const char *source,
                                        reckon_error **error);
/* [any] From the YAML or JSON text of a task file, as if that were in the current folder. */
RECKON_API reckon_code reckon_task_parse(reckon_task **task, const char *name, const char *text,
                                         reckon_error **error);
/* [any] The task of `reckon improve`. A run's input is the instruction, and its answer a diff of
 * `files`: any PATHs, and then NULL. They are read now. `command` checks a copy of `folder`. */
RECKON_API reckon_code reckon_task_for_files(reckon_task **task, const char *folder,
                                             const char *const *files, const char *command,
                                             reckon_error **error);
/* [owner] Before such a task has a run: the switch "minimize", "check-timeout", "read" or "show",
 * which add a path, or "env", which adds NAME or NAME=VALUE to the check's variables.
 * Other tasks take "question", "choices" and "schema", as the flags of `reckon batch` do. */
RECKON_API reckon_code reckon_task_set_option(reckon_task *task, const char *name,
                                              const char *value, reckon_error **error);
/* [owner] Free its runs first. */
RECKON_API void reckon_task_free(reckon_task *task);

/* [any] The built-in tasks' names from index 0, then NULL. Lent for good. */
RECKON_API const char *reckon_task_builtin_at(size_t index);
/* [any] A built-in task's file, or for NULL the one that every task starts from. NULL for an
 * unknown name. Lent for good. */
RECKON_API const char *reckon_task_builtin_text(const char *name);

typedef struct {
    const char *name;
    const char *description;
    const char *strategy;     /* its own */
    int runs_answers;         /* as SQL or as Python */
    int reads_files;          /* an input can name a file to open */
    const char *answer_type;  /* as its file names it; "json" under a schema */
    int is_chat;              /* its input is a client's messages */
    const char *input_schema; /* a JSON Schema of the object of its fields */
} reckon_task_info;

/* [any] Lent until the task is freed. */
RECKON_API const reckon_task_info *reckon_task_describe(const reckon_task *task);
/* [owner] Before the task has a run. Makes a shell command its check, as --check does. */
RECKON_API reckon_code reckon_task_set_command(reckon_task *task, const char *command,
                                               reckon_error **error);
/* [any] Fails when its check command cannot be run. Solving finds that out too. */
RECKON_API reckon_code reckon_task_verify(const reckon_task *task, reckon_error **error);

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
    RECKON_STEP_FINAL,   /* the reply's text is the answer */
    RECKON_STEP_BROKEN   /* it could not tell: the run stops with RECKON_FAILED */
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

/* Stands in for a command of the task. `request` is the JSON object that the command would read,
 * but for the rules its `input` keeps the types that it was given with. */
typedef reckon_check reckon_handler(const char *request, reckon_reply *reply, void *payload);

typedef struct {
    int version;
    void *payload;
    void (*destroy)(void *payload);
    reckon_checker *check;
    reckon_rules *step;
    reckon_handler *check_json; /* in place of `check` */
    reckon_handler *grade;      /* in place of the task's own grading */
    reckon_handler *rules;      /* in place of `step`. It passes, with a node as the reply's text */
} reckon_task_table;

/* [owner] Before the task has a run. Sets those that the table has. */
RECKON_API reckon_code reckon_task_use(reckon_task *task, const reckon_task_table *table,
                                       reckon_error **error);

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
    double cost_usd;     /* NAN when unknown */
    bool estimated;      /* the service did not report all of its tokens */
    double new_cost_usd; /* of the requests sent; NAN when unknown */
} reckon_usage;

typedef enum {
    RECKON_LIMIT_NONE,
    RECKON_LIMIT_PROBLEM, /* its calls, tokens or dollars */
    RECKON_LIMIT_TIME,    /* its seconds */
    RECKON_LIMIT_ENGINE   /* the budget that runs share */
} reckon_limit;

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
    double score;              /* the check's, or NAN */
    const char *key;           /* what the check says that the answer did, or NULL */
    reckon_limit limit;        /* what stopped it, with RECKON_STOP_BUDGET */
    const char *limit_message; /* the same in words, or NULL */
    int64_t tests_run;         /* tests or assertions that the answer's check ran; -1 if unknown */
    const char *working;       /* what a person can check the answer by, as a program; or NULL */
    double confidence;         /* the probability of the choice that `classify` picked, or NAN */
} reckon_result;

/* [any] As the JSON result spells it. Lent for good. */
RECKON_API const char *reckon_status_name(reckon_status status);

typedef enum {
    RECKON_EVENT_SETUP,  /* `text` says what is being prepared; `done` of `total` bytes, if known */
    RECKON_EVENT_SEARCH, /* several times a second; `text` is the newest thought */
    RECKON_EVENT_NOTICE, /* `text` is something to tell the user, such as a retry */
    RECKON_EVENT_EVAL,   /* several times a second; reckon_eval_progress says more */
    RECKON_EVENT_ROW,    /* `text` is a finished row as JSON, and `done` its place among them all */
    RECKON_EVENT_REPLY /* under "relay": `text` is JSON with new "content" or "reasoning_content" */
} reckon_event_kind;

typedef enum {
    RECKON_TOPIC_OTHER,
    RECKON_TOPIC_RETRY,
    RECKON_TOPIC_COMMAND_ERRORS /* a check or a grade command may be crashing */
} reckon_topic;

typedef struct {
    reckon_event_kind kind;
    const char *text;
    int64_t done, total;
    int64_t thoughts;
    const reckon_usage *usage;
    double seconds;
    reckon_topic topic; /* of a notice */
    double best_score;  /* in a run: the check's, of the best answer to have passed; or NAN */
} reckon_event;

/* Runs on the thread that is solving. The event is lent for the call. */
typedef void reckon_watcher(const reckon_event *event, void *payload);

/* Asks a person for a score from 0 to 10, on the thread that is solving. NAN ends the search. */
typedef double reckon_person(const char *input, const char *thought, void *payload);

typedef struct {
    int version;
    void *payload;
    void (*destroy)(void *payload);
    reckon_watcher *watch;
    reckon_person *score; /* for a run only */
} reckon_observer_table;

/* [any] Downloads and loads the engine's models now, and not at their first call. `observer` may be
 * NULL. */
RECKON_API reckon_code reckon_engine_load(reckon_engine *engine,
                                          const reckon_observer_table *observer,
                                          reckon_error **error);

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
/* [owner] Adds the text of a file to a field, which can take any number of them. No file is opened:
 * the name is for the result's sources. */
RECKON_API reckon_code reckon_run_add_file(reckon_run *run, const char *field, const char *name,
                                           const char *text, reckon_error **error);
/* [owner] Sets all of the input from JSON, whose types the check is told: an object of fields, or
 * any value for a task with one field. */
RECKON_API reckon_code reckon_run_set_json(reckon_run *run, const char *json, reckon_error **error);
/* [owner] The right answer, to grade the result by, or NULL. The search never sees it. */
RECKON_API void reckon_run_set_label(reckon_run *run, const char *label);
/* [owner] */
RECKON_API void reckon_run_set_watcher(reckon_run *run, reckon_watcher *watcher, void *payload);
/* [owner] Needed by a strategy with by=person. */
RECKON_API void reckon_run_set_person(reckon_run *run, reckon_person *person, void *payload);

/* [owner] Sets those of the two that the table has. */
RECKON_API reckon_code reckon_run_use(reckon_run *run, const reckon_observer_table *observer,
                                      reckon_error **error);
/* [owner] For this run alone: "seed", "temperature", "max-tokens", and "problem-budget", which can
 * only lower the engine's. For a server there are also "reply-limit", a client's, which lowers any
 * other and raises a built-in one, and four switches. "one-of-many" leaves out the notices on
 * seeds and reuse, and lists the run in the store later. "relay" tells the watcher of a chat's only
 * reply while that is written; the result has all of it. "keep-fences" keeps the code blocks of a
 * text that marks no answer. "no-store" writes nothing of the run to the store. */
RECKON_API reckon_code reckon_run_set_option(reckon_run *run, const char *name, const char *value,
                                             reckon_error **error);
/* [owner] Adds to a conversation that every prompt continues. `role` is "system", "user" or
 * "assistant". */
RECKON_API reckon_code reckon_run_add_message(reckon_run *run, const char *role, const char *text,
                                              reckon_error **error);
/* [any] Lent until the run is freed. */
RECKON_API const char *reckon_run_id(const reckon_run *run);

typedef struct {
    double most_calls, call_cap;            /* either may be infinite */
    int64_t parts;                          /* that the input is split into, or 0 */
    int64_t repeated_bytes;                 /* at most, that the prompt for each part repeats */
    double token_cap, usd_cap, seconds_cap; /* each may be infinite */
} reckon_estimate;

/* [owner] Checks the input and counts, with no prompt written. Lent until the run is freed. */
RECKON_API reckon_code reckon_run_estimate(reckon_run *run, const reckon_estimate **estimate,
                                           reckon_error **error);

/* [owner] Says what solving would do, the first prompts and the most calls, as text or JSON. It
 * calls nothing. The report is lent until this is next called or the run is freed. */
RECKON_API reckon_code reckon_run_plan(reckon_run *run, bool as_json, const char **report,
                                       reckon_error **error);

/* [owner] Tries the task on this input with no model, as `reckon tasks --check` does, and counts
 * the errors of its rules. The report is lent as a plan is. */
RECKON_API reckon_code reckon_run_rehearse(reckon_run *run, const char **report, int64_t *errors,
                                           reckon_error **error);

/* [owner] Searches, once for each run, and blocks until it is over. Finding no answer is not a
 * failure. There is a result afterwards, unless it failed before the search began. */
RECKON_API reckon_code reckon_run_solve(reckon_run *run, reckon_error **error);

/* [any] Makes reckon_run_solve return soon, with the best answer so far. A signal handler may call
 * it too. */
RECKON_API void reckon_run_cancel(reckon_run *run);

/* [owner] Applies the answer of a task for files to them. It fails, and writes nothing, unless that
 * answer passed its check and each file is as it was. */
RECKON_API reckon_code reckon_run_write(reckon_run *run, reckon_error **error);

/* [owner] NULL until there is a result. Lent until the run is freed. */
RECKON_API const reckon_result *reckon_run_result(const reckon_run *run);
/* [owner] The same, with every field that `reckon solve --json` has, and if asked every thought.
 * Lent until this is next called or the run is freed. */
RECKON_API const char *reckon_run_json(reckon_run *run, bool with_graph);

typedef struct {
    int64_t id, hops;
    const char *kind, *status, *text;    /* as in the JSON result's graph */
    double score;                        /* likewise, or NAN */
    const char *state, *answer, *reason; /* likewise, or NULL */
    int64_t parent;                      /* the first, or -1 for the input */
    int passed; /* 0 if its check failed, 1 if not, and -1 until that is known */
} reckon_thought;

/* [owner] The thoughts as they came, from index 0, then NULL. A watcher may call it. Lent until
 * this is next called or the search goes on. */
RECKON_API const reckon_thought *reckon_run_thought_at(reckon_run *run, size_t index);
/* [owner] */
RECKON_API void reckon_run_free(reckon_run *run);

/* A strategy of your own
 *
 * It starts work, and then waits for it. Nothing is sent before a wait, so what it starts together
 * runs together. Thoughts are named by their ids, and the input's is 0. All of these functions are
 * for the strategy alone to call, and what they give is lent until it returns.
 *
 * Those that start work give NULL once the search is stopped: by a budget, a cancel, a failure, or
 * an argument that makes no sense. Checks can still be started after a budget or a cancel. */

typedef struct reckon_search reckon_search;
typedef struct reckon_work reckon_work;

enum { RECKON_BEST_SO_FAR = -1, RECKON_STRATEGY_BROKEN = -2 };

/* Returns the thought that it chose, or one of those two. It runs on the thread that is solving.
 * For a replay to work, it must start the same work each time that it gets the same replies. */
typedef int64_t reckon_strategy(reckon_search *search, void *payload);

typedef struct {
    int version;
    void *payload;
    void (*destroy)(void *payload);
    reckon_strategy *search;
} reckon_strategy_table;

/* [owner] Before the task has a run. Its runs and evaluations can then name the strategy, before
 * any built-in one. It takes the keys that all tree searches share, such as NAME:k=5. */
RECKON_API reckon_code reckon_task_add_strategy(reckon_task *task, const char *name,
                                                const reckon_strategy_table *table,
                                                reckon_error **error);

/* `n` new answers, by the task's prompt `reason`. */
RECKON_API reckon_work *reckon_search_sample(reckon_search *search, int64_t n);
/* `n` new replies to a prompt of your own, each a child of all of `parents`, or with none of the
 * input. With `for_answers`, each is read as an answer. */
RECKON_API reckon_work *reckon_search_ask(reckon_search *search, const char *prompt, int64_t n,
                                          bool for_answers, const int64_t *parents, size_t count);
/* The next steps from those thoughts, as a tree search makes them: verified, merged, and checked
 * where they are answers. There are none after one has solved the problem. */
RECKON_API reckon_work *reckon_search_propose(reckon_search *search, const int64_t *ids,
                                              size_t count);
/* Scores those thoughts by the evaluator, and gives them best first. Once the problem is solved, it
 * only ranks them. */
RECKON_API reckon_work *reckon_search_value(reckon_search *search, const int64_t *ids,
                                            size_t count);
/* Checks the answers of those thoughts, and gives them in the same order. */
RECKON_API reckon_work *reckon_search_check(reckon_search *search, const int64_t *ids,
                                            size_t count);

/* Waits, and counts the usable thoughts that came of it. `work` may be NULL, which gives none. */
RECKON_API size_t reckon_search_wait(reckon_search *search, reckon_work *work, const int64_t **ids);
/* NULL for an unknown id. Lent until the next call on the search. */
RECKON_API const reckon_thought *reckon_search_thought(reckon_search *search, int64_t id);
/* Whether an answer has passed an exact check. */
RECKON_API bool reckon_search_is_solved(const reckon_search *search);
RECKON_API bool reckon_search_is_stopped(const reckon_search *search);

/* Evaluation: new, set, read, prepare, then plan or run, in that order */

typedef struct reckon_eval reckon_eval;

/* [any] The task must outlive it. */
RECKON_API reckon_eval *reckon_eval_new(const reckon_task *task);
/* [owner] A flag of `reckon eval`: "strategy" and "input-column", which add one, "label-column",
 * "rows", "stride", "shard", "generate", "data-format", "repeats", "equal-budget", "sweep",
 * "parallel" or "out". "report" is a switch: on, it keeps what the HTML summary needs. So is
 * "row-events", for RECKON_EVENT_ROW, and "tune", which makes it `reckon tune`, with no HTML.
 * "learn" likewise makes it `reckon learn`, and "batch" `reckon batch`, whose rows go to "out" and
 * to the row events. "sheet" names a workbook's sheet. */
RECKON_API reckon_code reckon_eval_set(reckon_eval *eval, const char *name, const char *value,
                                       reckon_error **error);
/* [owner] It is told on any thread, one at a time. */
RECKON_API reckon_code reckon_eval_use(reckon_eval *eval, const reckon_observer_table *observer,
                                       reckon_error **error);
/* [owner] Reads the data file, or with "-" standard input. `path` is NULL with "generate". */
RECKON_API reckon_code reckon_eval_read(reckon_eval *eval, const char *path, reckon_error **error);
/* [owner] The same from the text of such a file, as if that had this name. */
RECKON_API reckon_code reckon_eval_read_text(reckon_eval *eval, const char *name, const char *text,
                                             reckon_error **error);
/* [owner] Checks every row under every strategy, with no call. The engine must outlive it. */
RECKON_API reckon_code reckon_eval_prepare(reckon_eval *eval, reckon_engine *engine,
                                           reckon_error **error);
/* [owner] The most calls, as text or JSON. This and a summary are lent until the next of either. */
RECKON_API reckon_code reckon_eval_plan(reckon_eval *eval, bool as_json, const char **report,
                                        reckon_error **error);
/* [owner] Once, and blocks. There is a summary afterwards, unless it failed before the first run.
 */
RECKON_API reckon_code reckon_eval_run(reckon_eval *eval, reckon_error **error);
/* [any] Makes reckon_eval_run return soon. A signal handler may call it too. */
RECKON_API void reckon_eval_cancel(reckon_eval *eval);

typedef struct {
    int64_t done, total;   /* runs */
    int64_t afresh;        /* of those done, all but those that stored replies alone answered */
    int64_t calls, tokens; /* new spend, like the cost */
    double cost_usd;
    double seconds;
    reckon_stop stop; /* once it is over */
} reckon_progress;

/* [owner] Its observer may call it. Lent until the evaluation is freed. */
RECKON_API const reckon_progress *reckon_eval_progress(const reckon_eval *eval);
/* [owner] `format` is "text", "json" or "html". NULL for another, and until it has run. */
RECKON_API const char *reckon_eval_summary(reckon_eval *eval, const char *format);
/* [owner] After a run under "learn": writes the judge's weights. A task names that file under its
 * key `judge`, and the summary's "strategy" then uses it. */
RECKON_API reckon_code reckon_eval_save_judge(const reckon_eval *eval, const char *path,
                                              reckon_error **error);
/* [owner] */
RECKON_API void reckon_eval_free(reckon_eval *eval);

/* Stored runs. A text is lent until the next call on its store, and the start of an id is enough.
 */

typedef struct reckon_store reckon_store;

/* [any] The store that an engine with these options, which may be NULL, would use. The file is
 * opened when it is first needed, and no run waits for what is read from it. */
RECKON_API reckon_code reckon_store_open(reckon_store **store, const reckon_options *options,
                                         reckon_error **error);
/* [any] Lent until the store is freed. */
RECKON_API const char *reckon_store_path(const reckon_store *store);
/* [owner] The results as JSON, newest first, and then NULL. Start with a `*cursor` of 0. */
RECKON_API reckon_code reckon_store_next(reckon_store *store, int64_t *cursor, const char **json,
                                         reckon_error **error);
/* [owner] A run, or for NULL the latest, as "text", "json", "dot", "html" or "aot". */
RECKON_API reckon_code reckon_store_show(reckon_store *store, const char *id, const char *format,
                                         const char **text, reckon_error **error);
/* [owner] A page of the viewer, or its data: of a run, finished or not, or for NULL that page of
 * the list, from 1. With "no-store" on, the list is empty. */
RECKON_API reckon_code reckon_store_view(reckon_store *store, const char *id, int64_t page,
                                         bool as_json, const char **text, reckon_error **error);
/* [owner] Deletes the runs, a list that ends with NULL, and the replies that only they use. With
 * `ids` NULL it deletes everything. */
RECKON_API reckon_code reckon_store_delete(reckon_store *store, const char *const *ids,
                                           reckon_error **error);
/* [owner] Adds what the store at `path` has and this one lacks, and counts the new runs. */
RECKON_API reckon_code reckon_store_merge(reckon_store *store, const char *path, int64_t *runs,
                                          reckon_error **error);
/* [owner] */
RECKON_API void reckon_store_free(reckon_store *store);

/* Training data */

typedef struct reckon_export reckon_export;

/* [any] Reads what stored runs have verified, for TRL's format "sft", "dpo", "kto" or "steps".
 * `ids` is a list that ends with NULL, or NULL for all runs. `task` keeps only the runs of the task
 * of that name, and may be NULL. The store is not needed afterwards. */
RECKON_API reckon_code reckon_export_new(reckon_export **data, const reckon_store *store,
                                         const char *format, const char *const *ids,
                                         const char *task, reckon_error **error);
/* [owner] The next line of JSON, with no line end, and then NULL. Lent until the next call. */
RECKON_API reckon_code reckon_export_next(reckon_export *data, const char **line,
                                          reckon_error **error);
/* [owner] Writes the lines that are left to a file, in place of what it held. It refuses a store.
 */
RECKON_API reckon_code reckon_export_write(reckon_export *data, const char *path,
                                           reckon_error **error);
/* [owner] After the last line: how many there were, from how many runs, or why there were none.
 * Lent until the next call. */
RECKON_API const char *reckon_export_summary(reckon_export *data);
/* [owner] */
RECKON_API void reckon_export_free(reckon_export *data);

#ifdef __cplusplus
}
#endif

#endif
