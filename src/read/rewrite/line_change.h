// A change to a few lines of code: reading one from a reply, measuring it, and telling a repair
// from a way round the test.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint first, end; // the old lines that go, from 0
    char *text;       // the whole lines that come, with Unix ends; NULL if the reply has none
} LineChange;

// What the reply puts in the place of line `at`. It gets that line's margin, and takes the place of
// those neighbours too that it repeats or rewrites.
LineChange line_change_read(char *const *lines, guint at, const char *reply);

// The old line with one token of the new one: the first in which they differ. NULL if those two
// tokens are not of one kind, or if the lines differ in nothing else.
char *line_with_first_difference(const char *file_name, const char *old, const char *new);

// How many tokens go or come between the two texts of a file.
guint change_token_count(const char *file_name, const char *before, const char *after);

// Why the change is no repair, whatever the check would say; or NULL. `test` is the code of the
// failing test. Code may go if the instruction speaks of that.
const char *change_objection(const char *file_name, const char *before, const char *after,
                             const char *test, const char *instruction);
