// Which files of a folder `improve` may change without their being named: source code, but no test
// and nothing that sets up the check.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool file_is_source(const char *name);
// By its path in the project, which may be a folder's with a slash at its end.
bool path_is_for_checking(const char *name);

// The command, and what it is known to run: the scripts that it names, a Makefile's rules for
// tests, and the test script of a package.json.
char *check_recipe_read(const char *folder, const char *command);
// By its text, or by the part that it has in that recipe.
bool text_is_for_checking(const char *name, const char *text, const char *recipe);
