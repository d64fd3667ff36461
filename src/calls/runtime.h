// What the runs of one command have in common: models, the store, the shared budget and checks.
#pragma once

#include "calls/budget.h"
#include "model/model.h"
#include "process/run/command_queue.h"
#include "store/store.h"

// A model as the call path sees it: with its price, and the identity of its stored replies.
typedef struct {
    Model *model;
    Price price;
    bool has_alias;
    _Atomic(char *) identity; // NULL until it is first needed
    _Atomic(char *) digest;   // likewise
} PricedModel;

// Takes the model. `alias`, if given, is the identity.
PricedModel *priced_model_new(Model *model, const Price *price, const char *alias);
void priced_model_free(PricedModel *priced);

// A server's address and model name, or a hash of a model's files. `store` remembers that hash,
// so that it is worked out once, and so that a replay needs no model file.
const char *priced_model_identity(PricedModel *priced, Store *store, bool replay,
                                  const Observer *observer, GError **error);

// That hash alone, of a model that has files.
const char *priced_model_digest(PricedModel *priced, Store *store, bool replay,
                                const Observer *observer, GError **error);

// The most that the request can cost, with that many tokens for each sample's reasoning.
WorstCase priced_model_worst(const PricedModel *priced, const Request *request, guint allowance);

// The last takes the generator's place for a problem that is escalated.
// Frozen: the values are hashed into store keys. Add new ones at the end.
typedef enum { ROLE_GENERATOR, ROLE_JUDGE, ROLE_ESCALATION, MODEL_ROLE_COUNT } ModelRole;

enum { FINISH_COUNTERS = 4096 };

typedef struct {
    PricedModel
        *models[MODEL_ROLE_COUNT]; // by role; one that no other model has is the generator's
    Store *store;                  // may be NULL
    bool replay;
    Budget *budget; // for new spend
    bool is_guest;  // the store, the budget and the commands are another's
    CommandQueue *commands;
    struct CoprocessPool *reviewers; // of tests; the host's too
    guint check_jobs;                // in place of the tasks' own; 0 when not given
    bool lifts_sandbox;
    bool reuses_checks, reuses_checks_of_copies; // the second unless the user says otherwise
    atomic_bool has_told_of_waiting, has_told_of_lifting;

    atomic_uint finishes[FINISH_COUNTERS]; // counts of finished requests, by a hash of their key

    Monitor monitor; // guards the rest, and every future's followers
    Usage sent;
    GHashTable *digests;   // of each check's folder, as it was when first needed
    GHashTable *in_flight; // key to the Future whose request is under way
} Runtime;

// Zeroed, but for what it needs to be cleared. It owns what is then put in it. With a `host`, it
// uses that one's budget and store.
void runtime_init(Runtime *runtime, const Amounts *command_caps, const Runtime *host);
void runtime_clear(Runtime *runtime);

// Whether the role has a model of its own.
bool runtime_has(const Runtime *runtime, ModelRole role);

// The new spend of all runs so far.
Usage runtime_sent(Runtime *runtime);
