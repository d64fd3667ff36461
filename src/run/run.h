// One problem's call path. A strategy starts work, gets futures, and waits in logical order.
//
// Nothing is sent until the strategy waits: calls started together then share a batch, and
// those of a search that settles first are never sent. One thread uses a run.
#pragma once

#include "model/model.h"
#include "run/command.h"
#include "run/workers.h"

typedef struct Run Run;
typedef struct Future Future; // lives as long as its run

typedef struct {
    Model *model;
    Workers *workers;
    guint64 seed;
    const atomic_bool *interrupted; // set from any thread or a signal handler
    const Observer *observer;
    void (*tick)(void *payload); // called while waiting, with the observer's payload
} RunSetup;

Run *run_new(const RunSetup *setup);

// Cancels what is still under way and waits for it to end.
void run_settle(Run *run);
void run_free(Run *run);

// Takes the request. The same request under another draw label gives fresh samples.
Future *run_ask(Run *run, Request *request, const char *draw);

// Takes the command.
Future *run_command(Run *run, Command *command);

// Waits until one of the two is ready, and returns it. Either may be NULL.
Future *run_wait_for_either(Run *run, Future *first, Future *second);
bool run_is_ready(Run *run, const Future *future);

// When `error` is set, the samples that did not arrive are FINISH_MISSING.
const Reply *run_wait_for_reply(Run *run, Future *future, GError **error);
const CommandResult *run_wait_for_command(Run *run, Future *future, GError **error);

const Request *future_request(const Future *future);
Usage run_usage(Run *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
