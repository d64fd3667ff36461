// A program that is running under its supervisor, and in the sandbox if it is to be confined.
#pragma once

#include "process/sandbox/sandbox.h"

#include <poll.h>

enum { CHILD_OUTPUT, CHILD_ERRORS, CHILD_LIFELINE, CHILD_FILE_CALLS, CHILD_STREAMS };
enum { CHILD_NAP_MS = 10 }; // the longest to wait between looks at its limits

typedef struct {
    struct pollfd streams[CHILD_STREAMS]; // for the owner to poll
    GPid supervisor;                      // 0 once it is gone
    Sandbox *sandbox;                     // may be NULL
    gint64 next_look;                     // at its limits; G_MAXINT64 when it has none
    gint64 next_count;                    // of its files
} ChildProcess;

// `what` names it in a message.
ChildProcess *child_start(const Subprocess *command, int input, const char *what, GError **error);
// Ends it, if need be.
void child_free(ChildProcess *child);

// Appends one block of a stream that is ready, or closes the stream at its end.
void child_read(ChildProcess *child, int stream, GString *text);
// Answers its call to the file broker, if the last poll found one.
void child_answer(ChildProcess *child);
// Keeps the start and the end of what is past the cap on output.
void child_trim_output(GString *text);

// As of the last poll.
bool child_has_ended(const ChildProcess *child);
// Which of the sandbox's limits it has passed, in words; or NULL.
char *child_passed_limit(ChildProcess *child);
// Ends all that is left of it, and waits for that. Returns whether its status is known: the exit
// code, or minus the signal that ended it.
bool child_end(ChildProcess *child, int *status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChildProcess, child_free)

// For a child between fork and exec. It returns in a new process, which is to become the program.
// The status is written to the lifeline as an int, as waitpid gives it.
void supervisor_start(int lifeline);
