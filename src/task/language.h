// A language whose answers Reckon can run itself, named by a task's `rules`.
#pragma once

#include "base/json.h"
#include "calls/scheduler.h"

typedef struct Problem Problem;
typedef struct Check Check;

typedef struct {
    const char *name;
    const char *proof; // the field that makes a pass a proof; NULL when none can
    const char *path;  // the field that names a file, or NULL
    bool is_sandboxed;
    // `probes` are further inputs that a model wrote, on which to tell answers apart; or NULL.
    void (*check)(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *probes);
    void (*grade)(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label);
    // Gives a row of a well-known data set the columns that the task has. `label` is its label's.
    void (*adapt_row)(json_t *row, const char *label, const char *folder);

    // The rest is optional.
    bool takes_probes;
    bool (*can_run)(GError **error);
    // What the model sees in place of the path; NULL, with the error, for a file that is of no use.
    char *(*describe_file)(const char *path, GError **error);
    bool (*check_label)(const Problem *problem, const char *label, GError **error);
} Language;

extern const Language python_language, sql_language;
