// One input to a task.
#pragma once

#include "base/json.h"
#include "task/task.h"

typedef struct {
    const Task *task;
    json_t *fields; // name to text
    char *text;     // what {{input}} stands for; set by problem_finish
    char *start;    // the rules' first state; likewise
} Problem;

Problem *problem_new(const Task *task);
void problem_free(Problem *problem);

// With `field` NULL, `text` is the whole input: a JSON object if the task has several fields.
bool problem_set(Problem *problem, const char *field, const char *text, GError **error);

// Checks that the input is complete and that the rules accept it.
bool problem_finish(Problem *problem, GError **error);

// The input as a check command gets it: a string, or an object of several. Borrowed.
json_t *problem_as_json(const Problem *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)
