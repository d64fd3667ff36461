// What one run knows of a project: copies of its folder in which checks run, what a check may read
// beside them, and how the files fared as they are. It is the state of the run's problem.
#pragma once

#include "kinds/files/project.h"
#include "search/search.h"

typedef struct {
    Snapshot *snapshot;  // NULL once the run is over
    GPtrArray *readable; // paths, then NULL
    struct Toolchains *toolchains;
    GStrv variables;   // NAME=VALUE: the user's for the check, and the path for an editable install
    char *fingerprint; // of what the check may read beside the copy
    Check *start;      // of the files as they are; NULL until they have been checked
    double check_seconds;  // that the check took on them
    struct Repair *repair; // see survey.h; NULL once the run is over
} ProjectWorkspace;

// These are members of the kind's table, and task/kind.h describes them.
bool workspace_open(Problem *problem, const char *store, GError **error);
void workspace_close(Problem *problem);
void workspace_add_secrets(const Problem *problem, Secrets *secrets);
void workspace_adapt_command(const Problem *problem, const char *diff, Subprocess *command);
// In start_check.c: checks the files as they are.
bool files_begin_run(Search *search);
// In best_rewrite.c. No rewrite wins that does not beat the start, by more than the noise in a
// score.
void files_end_run(Search *search, CallScheduler *calls);
void files_verify(Search *search, Check *check, GError **error);

// In attempts.c: adds notes on what was tried where, and why it failed.
void attempts_tell(Search *search, const Check *start);
// The line of a check's output that says most about its failure, or else the first.
char *telling_line(const char *feedback);

// In false_passes.c. It may run the check again.
void fail_hollow_pass(Check *check, CallScheduler *calls, const Problem *problem, GError **error);
