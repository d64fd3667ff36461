// One problem's call path. A strategy starts work, gets futures, and waits in logical order.
//
// Nothing is sent until the strategy has to block: calls started together then share a batch,
// and those of a search that settles first are never sent. One thread uses a run.
#pragma once

#include "base/workers.h"
#include "run/budget.h"
#include "run/command.h"
#include "run/source.h"

typedef struct Run Run;
typedef struct Future Future; // lives as long as its run

typedef enum { AS_GENERATOR, AS_JUDGE, DUTY_COUNT } Duty;

enum { LANDING_COUNTERS = 4096 };

// What the runs of one command have in common.
typedef struct {
    Source *sources[DUTY_COUNT]; // may be the same
    Store *store;                // may be NULL
    bool replay;
    Budget *budget; // for new spend
    bool is_guest;  // the store and the budget are another's
    Workers *workers;

    atomic_uint landings[LANDING_COUNTERS]; // of requests, by a hash of their key

    Monitor monitor; // guards the rest, and every future's followers
    Usage sent;
    GHashTable *flights; // key to the Future whose request is under way
} Shared;

typedef struct {
    const char *id;
    const atomic_bool *interrupted; // set from any thread or a signal handler
    Observer observer;
    void (*tick)(void *payload); // called while waiting, with the observer's payload
    Amounts caps;
    guint64 seed;
    const char *problem; // its text
    // New replies are stored for this problem alone. Two stores that are to be merged could
    // otherwise hold different replies to one request, and a replay would follow only one of them.
    bool keeps_apart;
    bool is_dry;      // its first wait stops it, and nothing is sent
    bool only_grades; // no budget or deadline applies
} RunSetup;

typedef struct {
    Usage sent;   // new spend, failed attempts included
    Usage reused; // what the replies from the store or another run once cost
} Spending;

// Zeroed, but for what it needs to be cleared. It owns what is then put in it. With a `host`, it
// uses that one's budget and store.
void shared_init(Shared *shared, const Amounts *command_caps, const Shared *host);
void shared_clear(Shared *shared);

// The new spend of all runs so far.
Usage shared_sent(Shared *shared);

Run *run_new(Shared *shared, const RunSetup *setup);

// Cancels what is still under way and waits for it to end.
void run_settle(Run *run);
void run_free(Run *run);

// Takes the request. The same request and draw label give the same reply, and in one run the same
// future; another label gives fresh samples.
Future *run_ask(Run *run, Duty duty, Request *request, const char *draw);

// Takes the command.
Future *run_command(Run *run, Command *command);

// Waits until one of the two is ready, and returns it. Either may be NULL.
Future *run_wait_for_either(Run *run, Future *first, Future *second);
// The same, but until then it also returns any other future, once, as that becomes ready.
Future *run_wait_for_news(Run *run, Future *first, Future *second);

bool run_is_ready(Run *run, const Future *future);

// Waits until some future has become ready, and returns each of them once. One must be pending.
Future *run_wait_for_any(Run *run);

// Sends what has been asked, without waiting for it.
void run_send(Run *run);

// Keeps a person's score for a question, or finds it again; NAN when there is none.
double run_recall_score(Run *run, const char *question);
void run_remember_score(Run *run, const char *question, double score);

// Of a dry run, once stopped: the requests that would have gone first.
GPtrArray *run_first_requests(const Run *run);

// When `error` is set, the samples that did not arrive are FINISH_MISSING or left off the end.
const Reply *run_wait_for_reply(Run *run, Future *future, GError **error);
const CommandResult *run_wait_for_command(Run *run, Future *future, GError **error);

// How many samples of the request, up to `most`, the problem's budget has room for.
guint run_samples_that_fit(Run *run, const Request *request, guint most);

const Amounts *run_caps(const Run *run);
guint64 run_seed(const Run *run);
const Request *future_request(const Future *future);
Spending run_spending(Run *run);

// Once settled: the store's keys that the run has read, borrowed; and why it could not write.
GPtrArray *run_keys_read(const Run *run);
const GError *run_store_error(const Run *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
