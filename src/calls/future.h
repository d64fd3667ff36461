// The insides of a scheduler, shared by the files of this folder.
#pragma once

#include "base/log.h"
#include "calls/journal.h"
#include "calls/scheduler.h"

struct Future {
    CallScheduler *calls;
    bool ready;
    guint number; // in its run, for the log
    Call call;    // its `error` serves every kind of future
    bool is_read; // it is in the store on behalf of another run
    char *key;    // in the store

    Request *request;
    char *digest;         // of the request, the seed and the draw label
    char *sampled_digest; // in a replay, the same at the request's `sampled_temperature`; or NULL
    ModelRole role;       // whose model it goes to
    PricedModel *priced;
    char *pool_key; // where there is a pool
    WorstCase worst;
    bool admitted;       // it holds a reservation in the run's ledger
    GError *shortfall;   // set when the ledger admitted only some of its samples
    bool *accounted;     // for each sample, whether it is stored and its usage counted
    guint finishes_seen; // its counter in the runtime, when it last looked in the store
    Future *leader;      // whose identical request it waits for
    GSList *followers;

    Subprocess *command;
    char *reuse_key; // under --reuse-checks, where its result is kept for later runs
    QueuedCommand queued;
    SubprocessResult *result;

    json_t *value; // of a computation or a command, as it is journalled
};

typedef struct {
    NoticeTopic topic;
    char *text;
} Notice;

struct CallScheduler {
    Runtime *runtime;
    SchedulerSetup setup;
    Observer observer; // the caller's, made to respect the deadline
    Journal journal;

    // The problem's caps are kept twice. The ledger admits whole calls in logical order, whatever
    // becomes of them, so that a warm store or a retry changes no result. The guard is asked before
    // each attempt, and so binds only when retries or split requests would pass a cap.
    Budget ledger, guard;
    GError *ledger_closed;

    GPtrArray *futures;
    GHashTable *asked;   // digest to Future
    GQueue unadmitted;   // Future
    GQueue new_commands; // Future
    bool is_live;        // it has needed a reply that the store lacks
    bool is_cancelled;
    bool is_escalated;
    // What each role's server has said of itself, once it was asked.
    char *served[MODEL_ROLE_COUNT];
    ContextWindow windows[MODEL_ROLE_COUNT];
    bool has_window[MODEL_ROLE_COUNT];
    guint64 last_turns[MODEL_ROLE_COUNT];
    void *run_states[MODEL_ROLE_COUNT]; // see Call
    atomic_bool cancels_commands;
    guint64 last_command_turn;
    char *problem_digest;          // once needed
    GPtrArray *first_requests;     // of a dry run
    const Overflow *last_overflow; // see scheduler_last_overflow
    gint64 next_tick;
    TokenCounts counts;

    Monitor monitor;    // guards the rest, and each future's `ready`
    GQueue newly_ready; // Future
    GQueue unsent;      // Future: admitted, and not in the store
    guint under_way;    // with a back end, a worker or a leader
    guint64 changes;
    GError *stop; // why nothing new can be started
    GError *guard_closed;
    GError *store_error;
    Spending spending;
    gint64 began, ended; // as in CallProgress
    guint attempts;      // likewise
    GQueue notices;      // Notice
};

// The first role of the model that does that job now.
ModelRole scheduler_role_for(const CallScheduler *calls, ModelRole job);
PricedModel *scheduler_generator(const CallScheduler *calls);

// Takes `why`. The first reason stands.
void scheduler_stop(CallScheduler *calls, GError *why);

// A copy of the reason, or NULL.
GError *scheduler_stop_reason(CallScheduler *calls);

// Adds it to `queue` too, unless that is NULL.
Future *future_new(CallScheduler *calls, GQueue *queue);
// Makes the future ready. With `was_under_way`, the run may be freed as soon as this returns.
void future_complete(Future *future, bool was_under_way);
void future_set_under_way(Future *future);
// Journals its value, unless the store has just that.
void future_save_value(Future *future);

#define LOG_FUTURE(future, area, format, ...) \
    LOG(area, "run %s call %u: " format, (future)->calls->setup.id, (future)->number, __VA_ARGS__)

// Sets the key that the future's reply is stored under: a hash of its request and its model.
bool reply_key_choose(Future *future, GError **error);

// Admits waiting calls in order, as far as the ledger allows, and answers them from the store.
void model_calls_admit(CallScheduler *calls);
void model_calls_send(CallScheduler *calls);
void model_calls_cancel(CallScheduler *calls);

void command_futures_start(CallScheduler *calls);
void command_futures_cancel(CallScheduler *calls);
