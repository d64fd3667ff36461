// Runs the programs of poppler-utils on a PDF, within limits of time, memory and output. Poppler is
// under the GPL, so it is never linked.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int descriptor; // of the PDF
    gint64 deadline;
} PopplerInput;

typedef enum {
    POPPLER_DONE,
    POPPLER_MISSING, // the program is not installed
    POPPLER_FAILED,
    POPPLER_TOO_SLOW,
    POPPLER_TOO_LARGE,
} PopplerOutcome;

// Takes from the output so far what it can use. Returns false where that is more than it may hold.
typedef bool PopplerReader(void *payload, GString *output);

// How a command names the PDF.
#define POPPLER_FILE "/dev/stdin"

// `errors`, which may be NULL, gets what the program printed to standard error.
PopplerOutcome poppler_run(const PopplerInput *input, const char *const *command,
                           PopplerReader *read, void *payload, char **errors);
