// One problem's call path. A strategy starts work, gets futures, and waits in logical order.
//
// Nothing is sent until the strategy has to block: calls started together then share a batch,
// and those of a search that ends first are never sent. One thread uses a scheduler.
#pragma once

#include "base/secrets/secrets.h"
#include "calls/reply_pool.h"
#include "calls/runtime.h"
#include "process/run/subprocess.h"

typedef struct CallScheduler CallScheduler;
typedef struct Future Future; // lives as long as its scheduler

typedef struct {
    const char *id;
    const atomic_bool *interrupted; // set from any thread or a signal handler
    // These run on the thread that uses the scheduler.
    void (*report_setup)(void *payload, const char *what, gint64 done, gint64 total);
    void (*notify)(void *payload, NoticeTopic topic, const char *text);
    void (*tick)(void *payload); // while waiting
    void *payload;
    Amounts caps;
    guint64 seed;
    const char *problem; // its text
    // Masked in every request and in all that a command prints. The scheduler takes them. May be
    // NULL.
    Secrets *secrets;
    // New replies are stored for this problem alone. Two stores that are to be merged could
    // otherwise hold different replies to one request, and a replay would follow only one of them.
    bool keeps_apart;
    bool stores_nothing; // it may still read the store
    bool is_for_client;  // see Call
    ReplyPool *pool;     // that it takes from and adds to; may be NULL
    bool is_dry;         // its first wait stops it, and nothing is sent
    bool only_grades;    // no budget or deadline applies
} SchedulerSetup;

typedef struct {
    Usage sent;                       // new spend, failed attempts included
    Usage reused;                     // what the replies from the store or another run once cost
    Usage by_model[MODEL_ROLE_COUNT]; // both of those, under each model's first role
} Spending;

// How far the run's new calls have come. Times are by g_get_monotonic_time, and 0 until they come.
typedef struct {
    gint64 to_read, read, written, first_token; // as in TokenCounts
    gint64 began;                               // when the first attempt went out
    gint64 ended;                               // when the latest came back
    guint attempts;                             // under way
} CallProgress;

CallScheduler *scheduler_new(Runtime *runtime, const SchedulerSetup *setup);

// Cancels what is still under way and waits for it to end.
void scheduler_drain(CallScheduler *calls);
void scheduler_free(CallScheduler *calls);

// Takes the request. The same request and draw label give the same reply, and in one run the same
// future; another label gives fresh samples.
Future *scheduler_ask(CallScheduler *calls, ModelRole role, Request *request, const char *draw);

// From now on, the model for escalation does all that the generator did.
void scheduler_escalate(CallScheduler *calls);

// Takes the command.
Future *scheduler_command(CallScheduler *calls, Subprocess *command);

// Before it is waited for: it is run even under --reuse-checks, and stored apart
// from the other looks.
void future_make_recheck(Future *future, guint look);
// Of two commands that have ended: the second's result is stored in place of the first's.
void future_supersede(Future *outdated, const Future *newer);

// Gives a command what the user's options say of all commands.
void scheduler_prepare_command(CallScheduler *calls, Subprocess *command);

// The engine's long-lived processes that look for errors in a problem's tests.
struct CoprocessPool *scheduler_reviewers(const CallScheduler *calls);

// Has `compute` answer the question on this thread, once in a run, and journals what it says. A
// replay takes that from the store, if it is there. The value lives as long as the scheduler.
typedef json_t *Computation(const void *payload, GError **error);
json_t *scheduler_compute(CallScheduler *calls, const json_t *question, Computation *compute,
                          const void *payload, GError **error);
// The same for a question that needs the generator's capacity. A model that can count tokens is
// loaded for that, except in a dry run, which goes by estimates.
typedef json_t *Measurement(const Capacity *capacity, const void *payload);
json_t *scheduler_measure(CallScheduler *calls, const json_t *question, Measurement *measure,
                          const void *payload, GError **error);
bool scheduler_is_replaying(const CallScheduler *calls);
// The store's, for what is kept beside it; NULL if this run is to keep nothing.
const char *scheduler_store_path(const CallScheduler *calls);

// Waits until one of the two is ready, and returns it. Either may be NULL.
Future *scheduler_wait_for_either(CallScheduler *calls, Future *first, Future *second);
// The same, but until then it also returns any other future, once, as that becomes ready.
Future *scheduler_wait_for_news(CallScheduler *calls, Future *first, Future *second);

bool scheduler_is_ready(CallScheduler *calls, const Future *future);

// Waits until some future has become ready, and returns each of them once. One must be pending.
Future *scheduler_wait_for_any(CallScheduler *calls);

// Sends what has been asked, without waiting for it.
void scheduler_send(CallScheduler *calls);

// Keeps a person's score for a question, or finds it again; NAN when there is none.
double scheduler_recall_score(CallScheduler *calls, const char *question);
void scheduler_remember_score(CallScheduler *calls, const char *question, double score);

// Of a dry run, once stopped: the requests that would have gone first.
GPtrArray *scheduler_first_requests(const CallScheduler *calls);

// When `error` is set, the samples that did not arrive are FINISH_MISSING or left off the end.
const Reply *scheduler_wait_for_reply(CallScheduler *calls, Future *future, GError **error);
const SubprocessResult *scheduler_wait_for_command(CallScheduler *calls, Future *future,
                                                   GError **error);

// Of the last reply that was waited for and failed with ERROR_OVERFLOW; NULL if none has.
const Overflow *scheduler_last_overflow(const CallScheduler *calls);

// How many samples of the request, up to `most`, the problem's budget has room for.
guint scheduler_samples_that_fit(CallScheduler *calls, const Request *request, guint most);

// Whether that many calls could meet a cap of the problem's or of the command's, time aside.
bool scheduler_may_reach_cap(CallScheduler *calls, double most_calls);
// The lowest cap on calls, of the problem's and the command's, whatever has been spent. A cap of 0
// does not count, as it only says to take every reply from the store.
double scheduler_call_cap(const CallScheduler *calls);
guint64 scheduler_seed(const CallScheduler *calls);
bool scheduler_confines(const CallScheduler *calls); // false under --no-sandbox
const Secrets *scheduler_secrets(const CallScheduler *calls);
// The tokens that the generator may think for, on top of the request's limit.
guint scheduler_thinking_room(const CallScheduler *calls, const Request *request);
const Request *future_request(const Future *future);
Spending scheduler_spending(CallScheduler *calls);
CallProgress scheduler_progress(CallScheduler *calls);

// Tells the user, at the next wait. Any thread may call it.
void scheduler_notify(CallScheduler *calls, NoticeTopic topic, const char *text);
gint64 scheduler_deadline(const CallScheduler *calls);
double scheduler_seconds_left(const CallScheduler *calls);
// While nothing is under way: has the deadline come that much sooner.
void scheduler_keep_time(CallScheduler *calls, double seconds);
// For long work on the solving thread: fails after Ctrl-C, or past the deadline.
bool scheduler_may_go_on(CallScheduler *calls, GError **error);
// For a computation that waits: moves the run's calls on meanwhile. It fails as the last does, but
// leaves a check's grace after the deadline.
bool scheduler_pass_time(CallScheduler *calls, GError **error);
// For a search that has nothing to wait for: does what a wait would, and fails if the run must
// stop.
bool scheduler_yield(CallScheduler *calls, GError **error);

// Once drained: adds the keys that the run has read to `keys`, after putting back any whose entries
// have been deleted since. Returns whether it has written anything.
bool scheduler_claim_entries(CallScheduler *calls, GPtrArray *keys);
// Why it could not write, or NULL.
const GError *scheduler_store_error(const CallScheduler *calls);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallScheduler, scheduler_free)
