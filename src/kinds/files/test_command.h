// Ways to run the check otherwise than the user wrote it. No such run passes a candidate.
#pragma once

#include "base/pattern.h"
#include "read/test_output/test_failures.h"
#include "search/search.h"

bool test_command_matches(const Task *task, Pattern *pattern);

// Puts words before the command's own, and others after them. Both lists end in NULL.
void test_command_surround(Subprocess *command, const char **before, const char **after);

// The scripts of tasks/base/watch that Python loads. Their own comments say what they do.
typedef enum { WATCH_LINES, WATCH_TRIALS } PythonWatcher;

void test_command_watch_python(Subprocess *command, PythonWatcher watcher,
                               const TestFailures *failures, guint seconds);

// A regular expression for the names of the first few failing tests.
char *failing_tests_pattern(const TestFailures *failures);

// Returns whether it knows how.
bool test_command_keep_to_failing(Subprocess *command, const Task *task,
                                  const TestFailures *failures);

// NULL if it did not finish, and the search then has the error.
const SubprocessResult *test_command_wait(Search *search, Future *future);
