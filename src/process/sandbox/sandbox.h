// Confines a command, with no need for root or user namespaces: Landlock decides which files it can
// reach, and seccomp which system calls it can make. Without Landlock, bubblewrap stands in for it.
#pragma once

#include "process/run/subprocess.h"
#include "process/sandbox/system_paths.h"

#include <glib.h>

// For all of a command's processes together.
typedef struct {
    guint threads;
    gint64 memory, one_file, all_files; // bytes
} SandboxLimits;

typedef struct {
    char *scratch; // the only folder that it can write to
    GStrv argv;    // to run in place of the command's
    GStrv environment;
    int ruleset;             // Landlock's, or -1
    int filter;              // for bubblewrap to read from descriptor SANDBOX_FILTER, or -1
    const WorkingCopy *copy; // whose root is the scratch folder, for a build; or NULL
    int broker[2];           // the sockets for file_broker.h, ours first; or -1
    SandboxLimits limits;
    bool has_network; // one of its own; see private_network.h
} Sandbox;

enum { SANDBOX_FILTER = 3 };

// Fails when this machine cannot confine.
bool sandbox_check(GError **error);

Sandbox *sandbox_new(const Subprocess *command, GError **error);
// Removes the scratch folder, unless it is a copy's.
void sandbox_free(Sandbox *sandbox);

// The folder that it starts in.
const char *sandbox_folder(const Sandbox *sandbox);

// In the new process, before it runs the program. It exits rather than go on unconfined.
void sandbox_enter(const Sandbox *sandbox);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)
