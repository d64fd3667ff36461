// A program to run by its argv, and what came of it.
#pragma once

#include "process/workcopy/working_copy.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

// Frozen: the values are hashed into store keys. Add new ones at the end.
typedef enum {
    CONFINEMENT_NONE,
    CONFINEMENT_ON,
    CONFINEMENT_LIFTED, // it keeps its scratch folder and its minimal environment
} Confinement;

typedef struct {
    int status; // the exit code, or minus the signal that ended it
    bool timed_out;
    char *output, *errors; // valid UTF-8; past the cap, their start and their end
    bool is_stored;        // it is that of an earlier run
    bool changed_a_file;   // of its working copy, for which it failed
} SubprocessResult;

typedef struct {
    GStrv argv;
    char *folder;
    char *input;    // its standard input
    char *question; // the part of that by which a result is stored
    double timeout;
    char *purpose; // tells it from the same argv in another task, wherever the task's folder is
    guint jobs;    // how many may run at once in its folder; 0 when the user has not said
    const char *hidden[3]; // variables to leave out of its environment, borrowed; or NULL
    Confinement confinement;
    bool stays_confined; // even under --no-sandbox
    bool is_recheck;     // no stored result of an earlier look stands for it
    bool is_built_in;    // so a replay can run it, where another release's gave the stored result
    json_t *edits;       // to the snapshot
    void (*condense)(SubprocessResult *result); // before it is stored; or NULL
    // The rest is borrowed, and only for a command that is confined.
    const char *program; // to run in place of argv[0]; or NULL
    bool may_read_folder;
    bool may_read_named_files; // those that its argv names by their full paths
    bool runs_as_for_user;     // with their variables, and a link to their .git in its copy
    const char *fingerprint;   // of what it may read beside its snapshot
    char **readable;           // further paths; or NULL
    Snapshot *snapshot;        // of its folder, in a copy of which it then runs; or NULL
    // These are for a command with a snapshot.
    const struct Toolchains *toolchains;
    char **variables;        // NAME=VALUE, which it gets too
    const WorkingCopy *copy; // that it runs in, which subprocess_run sets
} Subprocess;

// What stands for the middle of an output that passed the cap.
#define OUTPUT_GAP "\n[...]\n"
bool subprocess_output_is_cut(const char *output);

Subprocess *subprocess_new(char *const *argv, const char *folder, const char *input,
                           double timeout);
void subprocess_free(Subprocess *command);

void subprocess_result_free(SubprocessResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subprocess, subprocess_free)

// Runs a program on one input, with a time-out and a cap on what is kept of its output.
// It blocks. When it returns, the program and every process that it started are gone.
SubprocessResult *subprocess_run(const Subprocess *command, const atomic_bool *cancelled,
                                 GError **error);
