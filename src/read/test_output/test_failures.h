// What the output of a failing check says of the failure: which tests, where, and why.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A line of a file that a traceback, a compiler, a sanitizer or an assertion names.
typedef struct {
    char *path; // as it was printed
    guint line; // from 1
    bool is_compile_error;
} Mention;

typedef struct {
    guint count;      // of the failing tests that are named, with each case of one apart
    GPtrArray *names; // of their functions or programs, each once
    GPtrArray *files; // the base names of their files, where the runner gives those
    GArray *mentions; // Mention: of each traceback the innermost first, and no warning's
    char *message;    // a few lines that say what went wrong; may be empty
} TestFailures;

// `output` is valid UTF-8.
TestFailures test_failures_read(const char *output);
void test_failures_clear(TestFailures *failures);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestFailures, test_failures_clear)
