// How a search ended: first as a struct, and from that as the JSON document that users read.
#pragma once

#include "base/json.h"
#include "read/answers/label.h"
#include "reckon.h"
#include "search/search.h"

typedef struct {
    const char *id;
    const char *models[MODEL_ROLE_COUNT]; // names; NULL for a role with no model of its own
    guint64 seed;
    bool has_prices;
    Spending spending;
    double seconds;
} RunFacts;

typedef struct {
    reckon_result result; // its lists are there once it is sealed
    reckon_usage usage;
    RunFacts facts;
    const Search *search;
    const Thought *answer; // may be NULL, like its check
    const Check *check;
    guint statuses[THOUGHT_STATUS_COUNT]; // how many thoughts have each
    GError *error;                        // why the run failed, or NULL
    GPtrArray *path, *warnings, *notes;   // texts
    guint kind_notes;                     // where those that the kind adds start among the notes
    json_t *kind_fields;                  // the members that the kind adds to the result
    ChatMessage *message;                 // for the client of a chat; else NULL

    Grade grade;
    // By thought id: the grades that are sure, and GRADE_NONE for any other. NULL with no grading.
    GradeVerdict *grades;
    bool any_correct;
    guint first_wrong_step; // 0 where the rules cannot tell

    char *strategy, *id;
    json_t *document; // once asked for
} Outcome;

extern const char *const status_names[]; // by reckon_status, then NULL
extern const char *const stop_names[];   // by reckon_stop, then NULL

// Stored replies included.
reckon_usage usage_so_far(const RunFacts *facts);

// The search must outlive it.
Outcome *outcome_new(const Search *search, const RunFacts *facts);
void outcome_free(Outcome *outcome);
// Takes the error, which may be NULL. The first stands.
void outcome_fail(Outcome *outcome, GError *error);
// It goes by the id of an equal run that is stored already. Takes the id.
void outcome_rename(Outcome *outcome, char *id);
// Adds what hindsight tells, in grading.c. Sets its grades, `any_correct` and `first_wrong_step`,
// or its error. Where the result is right, the other answers are graded only if the run
// `is_stored`.
void outcome_grade(Outcome *outcome, CallScheduler *calls, const Label *label, bool is_stored);
void outcome_seal(Outcome *outcome);

// Borrowed, until the outcome changes.
const json_t *outcome_document(Outcome *outcome);
// What is known before the end: the members that say what was asked, and the usage so far.
json_t *question_to_json(const Search *search, const RunFacts *facts);
json_t *spending_to_json(const RunFacts *facts);
json_t *models_to_json(const RunFacts *facts); // what each model spent
// The text of `document`, which may be NULL, with "graph", "exchanges" and any "fields" added. It
// is written a thought at a time, as a tree of JSON values would take several times the memory.
char *graph_to_text(const Search *search, const json_t *document);
