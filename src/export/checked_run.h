// A stored run as export needs it.
#pragma once

#include "export/checked_thought.h"
#include "store/store.h"

typedef struct {
    Store *store;
    json_t *document;       // owns all that the thoughts point to
    const json_t *verified; // see solve/verified.h; NULL in a run of release 0.1 or 0.2
    json_t *own_contexts;   // of that, parsed; may be NULL
    CheckedThought *thoughts;
    guint count;
    bool answers_are_moves;
} CheckedRun;

// Takes the document, which is one of store_get_run's.
CheckedRun *checked_run_new(Store *store, json_t *document);
void checked_run_free(CheckedRun *run);

// What the model was asked, as {messages} with any {tools}: in that exchange, or with NULL for a
// chain that solves the whole problem. JSON null if the run did not keep that.
json_t *checked_run_prompt(const CheckedRun *run, const json_t *exchange, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckedRun, checked_run_free)
